import { randomUUID } from "node:crypto";
import { ApplicationFailure } from "@temporalio/activity";
import pLimit from "p-limit";
import { UsageError } from "../../contract/errors.js";
import type { Reserve } from "../../jobs/budget.js";
import type { Entry } from "../../jobs/journal.js";
import { checkMeasurable } from "../../jobs/staff.js";
import { pinRemote, remoteAddress } from "../../repo/remote.js";
import { agentFailure, type ReplayOutcome, type ReplayRequest, type Stage } from "../messages.js";
import { crewOf } from "./crew.js";
import type { Round } from "./rounds.js";
import { safeReason } from "./seal.js";
import { readyStaff, replayRound, requireCrew, type Station } from "./station.js";

const readsAtOnce = 16;

/** Takes a repository's audit as far as its answers go. Returns the jobs that it waits for, or its result. */
export async function replayActivity(
  station: Station,
  request: ReplayRequest,
  signal: AbortSignal,
): Promise<ReplayOutcome> {
  const { rounds, sites, parcels } = station;
  const crew = await readyCrew(station, request);
  const round = request.round
    ? await nextRound(station, request, request.round, signal)
    : await firstRound(station, request, crew, signal);
  requireCrew(round, crew);
  const { address, pin } = round;

  return sites.use(address, pin, signal, async (site): Promise<ReplayOutcome> => {
    const replayed = await site.inTurn(() => replayRound(station, site, round, signal));
    if (replayed.kind === "waiting") {
      const key = await rounds.addRound({ ...round, posted: replayed.posted.map(({ entry }) => entry) });
      site.replayed.add(key);
      return { kind: "waiting", commit: pin.commit, round: key, stages: stagesOf(replayed.posted) };
    }
    const { status, run, usage } = replayed.result;
    const result = `result/${randomUUID()}`;
    await parcels.put(result, replayed.result);
    await rounds.keepMemory(address, replayed.memory);
    return {
      kind: status === "complete" ? "complete" : "partial",
      commit: pin.commit,
      result,
      reason: run.stoppedBy && safeReason(run.stoppedBy),
      cachedJobs: usage.cachedJobs,
    };
  });
}

/** Checked before anything is fetched. */
async function readyCrew(station: Station, { settings, allowance }: ReplayRequest): Promise<string> {
  const staff = await readyStaff(station, settings);
  try {
    checkMeasurable(staff, allowance.limits);
    return crewOf(staff);
  } catch (error) {
    throw error instanceof UsageError ? ApplicationFailure.nonRetryable(error.message, agentFailure) : error;
  }
}

async function firstRound(
  { rounds }: Station,
  { audit, address, settings, allowance }: ReplayRequest,
  crew: string,
  signal: AbortSignal,
): Promise<Round> {
  const pin = await pinRemote(remoteAddress(address, "/"), "HEAD", signal);
  const { run, entries, history } = await rounds.memory(address, signal);
  const startedAt = new Date().toISOString();
  return { audit, address, pin, crew, startedAt, settings, allowance, run: run + 1, entries, history, posted: [] };
}

async function nextRound(
  { rounds }: Station,
  { allowance, lost }: ReplayRequest,
  previous: string,
  signal: AbortSignal,
): Promise<Round> {
  const last = await rounds.round(previous, signal);
  const limit = pLimit(readsAtOnce);
  const finished = async (posted: Entry, index: number): Promise<Entry[]> => {
    const answer = await limit(() => rounds.answer(last.address, posted.id, signal));
    if (answer && (answer.audit === last.audit || answer.entry.state === "answered")) {
      return [{ ...answer.entry, run: last.run }];
    }
    const reason = lost[index];
    return reason ? [{ ...posted, state: "failed", reason }] : [];
  };
  const entries = (await Promise.all(last.posted.map(finished))).flat();
  return { ...last, previous, allowance, entries, history: undefined, posted: [] };
}

function stagesOf(posted: { reserve?: Reserve }[]): Stage[] {
  const stages: Stage[] = [];
  for (const { reserve } of posted) {
    const last = stages.at(-1);
    if (last && JSON.stringify(last.reserve) === JSON.stringify(reserve)) last.jobs += 1;
    else stages.push({ jobs: 1, reserve });
  }
  return stages;
}
