import { activityInfo } from "@temporalio/activity";
import type { Agent, JobContext } from "../../agents/types.js";
import { auditRoles } from "../../audit/roles/index.js";
import { Source } from "../../audit/source.js";
import { experimentTool, graphTools, readingTools } from "../../audit/tools.js";
import { openWorkbench } from "../../audit/workbench.js";
import type { Job } from "../../contract/job.js";
import { settle } from "../../jobs/attempts.js";
import { type Folders, foldersOf } from "../../jobs/folders.js";
import { postedJob } from "../../jobs/host.js";
import { type Entry, Journal } from "../../jobs/journal.js";
import type { Role } from "../../jobs/role.js";
import { type JobOutcome, type JobRequest, refusalQuery } from "../messages.js";
import { patiently } from "../server.js";
import { crewOf } from "./crew.js";
import { keptSecrets } from "./replay.js";
import type { Round } from "./rounds.js";
import { safeReason, seal, unsealer } from "./seal.js";
import type { Site } from "./sites.js";
import { readyStaff, replayRound, requireCrew, type Station } from "./station.js";

/** Gets one job answered, unless it has been. A worker that lacks its prompt repeats the replay that posted it. */
export async function jobActivity(station: Station, request: JobRequest, signal: AbortSignal): Promise<JobOutcome> {
  const { rounds, sites } = station;
  const round = await rounds.round(request.round, signal);
  const staff = await readyStaff(station, round.settings);
  requireCrew(round, crewOf(staff));
  const entry = round.posted[request.index];
  const role = auditRoles.find(({ name }) => name === entry?.role);
  const agent = role && staff.agentFor(role.name);
  if (!entry || !role || !agent) throw new Error(`${request.round} has no job ${request.index}.`);

  return sites.use(round.address, round.pin, signal, async (site): Promise<JobOutcome> => {
    if (!site.replayed.has(request.round)) {
      await site.inTurn(async () => {
        if (!site.replayed.has(request.round)) await replayRound(station, site, round, signal);
        site.replayed.add(request.round);
      });
    }
    const folders = await foldersOf(site.repository);
    const kept = await rounds.answer(round.address, entry.id, signal);
    if (kept?.audit === round.audit) return outcomeOf(kept.entry);
    if (kept?.entry.state === "answered" && unsealer(keptSecrets(folders) ?? [])(kept).isWhole) {
      return { kind: "reused" };
    }
    const job = postedJob(folders, entry.id);
    if (!job || (await isRefused(station, request, signal))) return { kind: "not-asked" };
    return ask(station, { round, site, folders, entry, role, agent, job }, signal);
  });
}

interface Assignment {
  round: Round;
  site: Site;
  folders: Folders;
  entry: Entry;
  role: Role;
  agent: Agent;
  job: Job;
}

async function ask({ rounds, emit }: Station, assignment: Assignment, signal: AbortSignal): Promise<JobOutcome> {
  const { round, site, folders, entry, role, agent, job } = assignment;
  const secrets = keptSecrets(folders);
  if (!secrets) throw new Error("The worker's cache was cleared while it worked.");
  const started = performance.now();
  const settled = await withTools(assignment, signal, (context) =>
    settle(job, { agent, role, context, journal: new Journal(folders.cache), emit }),
  );
  const { spend } = settled;
  const message = `${site.repository.name}: ${role.name} job ${job.id}: ${settled.kind}`;
  emit({ type: "notice", level: "info", message });
  if (settled.kind === "exhausted") return { kind: "halted", reason: safeReason(settled.reason, secrets), spend };
  if (settled.kind === "misconfigured") {
    return { kind: "halted", reason: safeReason(`${settled.reason} ${settled.remedy}`, secrets), spend };
  }

  const cost = { ...entry, spend, durationMs: Math.round(performance.now() - started) };
  const finished: Entry =
    settled.kind === "answered"
      ? { ...cost, state: "answered", answer: seal(askedFor(role, settled.answer), secrets) }
      : { ...cost, state: "failed", reason: safeReason(settled.reason, secrets) };
  await rounds.keepAnswer(round.address, { audit: round.audit, entry: finished });
  return outcomeOf(finished);
}

function outcomeOf(entry: Entry): JobOutcome {
  const { spend } = entry;
  return entry.state === "failed" ? { kind: "failed", reason: entry.reason, spend } : { kind: "answered", spend };
}

/** Drops what an agent sent beside its answer, such as a copy of its job. */
function askedFor({ answer: { shape } }: Role, answer: unknown): unknown {
  return Object.fromEntries(Object.entries(answer as object).filter(([key]) => Object.hasOwn(shape, key)));
}

async function isRefused({ server }: Station, { reserve, round }: JobRequest, signal: AbortSignal): Promise<boolean> {
  const audit = server.client.workflow.getHandle(activityInfo().workflowExecution?.workflowId ?? "");
  return (await patiently(() => audit.query(refusalQuery, Date.now(), reserve, round), signal)) !== null;
}

async function withTools<T>(
  { site, agent }: Assignment,
  signal: AbortSignal,
  work: (context: JobContext) => Promise<T>,
): Promise<T> {
  if (!agent.takesTools) return work({ signal, tools: [] });
  const { snapshot, lab, graph, close } = await openWorkbench(site.repository, { preferRun: true });
  try {
    const tools = [
      ...readingTools(new Source(snapshot)),
      ...graphTools(() => graph(signal)),
      ...(lab ? [experimentTool(lab)] : []),
    ];
    return await work({ signal, tools, toolServer: site.toolServer });
  } finally {
    await close();
  }
}
