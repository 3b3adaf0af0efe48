import { mkdirSync } from "node:fs";
import pLimit from "p-limit";
import { configSchema } from "../contract/config.js";
import { isDiskFull, messageOf, UsageError } from "../contract/errors.js";
import { hashOf } from "../contract/hash.js";
import { groupBy } from "../contract/lists.js";
import type { RunHooks } from "../contract/options.js";
import { count } from "../contract/words.js";
import { requireSandbox } from "../fix/fix.js";
import { apiUrl, connectGitHub } from "../github/client.js";
import { farmHome } from "../jobs/folders.js";
import { type Session, withSession } from "../jobs/session.js";
import type { Repository, Snapshot } from "../repo/types.js";
import { askPerson, blockedAt } from "./gates.js";
import { mendHistory, record } from "./history.js";
import { type FarmOptions, type FarmSettings, originOf, settingsOf } from "./options.js";
import { recon } from "./recon.js";
import { candidateLines, type FarmResult, resultOf } from "./result.js";
import {
  clearState,
  type Farm,
  type FarmState,
  loadState,
  type Outcome,
  type Pause,
  saveState,
  type Target,
} from "./state.js";
import { isPassing } from "./upstream.js";
import { workOn } from "./work.js";
import { clearWorktrees, lanesOf } from "./worktrees.js";

/** After this many stops, the same command searches afresh, so that one stuck target cannot hold up a schedule. */
const mostStops = 3;

/**
 * Finds open bugs on GitHub, fixes them with proof, and prepares draft pull requests, stopping at each gate.
 * Called again with the same options, it goes on where it stopped. Rejects with a `UsageError` for bad options or set-up.
 */
export async function farm({ onEvent, signal, confirm, ...options }: FarmOptions = {}): Promise<FarmResult> {
  return runFarm(settingsOf(options), { onEvent, signal, confirm }, "start");
}

export function runFarm(settings: FarmSettings, hooks: RunHooks, mode: "start" | "resume"): Promise<FarmResult> {
  // A bad address is refused before this command takes the place of an unfinished one.
  apiUrl();
  const repository = makeHome();
  const request = { workflow: "farm", repository, config: configSchema.parse({}), options: settings, hooks, mode };
  return withSession({ ...request, takeSnapshot: async () => emptySnapshot(repository) }, (session) =>
    workflow(session, { ...settings, agent: session.record.options.agent }, mode),
  );
}

async function workflow(session: Session, settings: FarmSettings, mode: "start" | "resume"): Promise<FarmResult> {
  const command = commandOf(settings);
  const saved = loadState(session);
  const goesOn =
    saved && (mode === "resume" || (saved.command === command && isUnfinished(saved) && saved.stops < mostStops));
  // Before anything can fail, or `resume` would apply this command's flags to the last one's targets.
  if (!goesOn) clearState(session);
  mendHistory();
  const github = await connectGitHub({ signal: session.signal, onEvent: session.emit });
  const empty = { candidates: [], dropped: [], notes: [], targets: [], decisions: {}, stops: 0 };
  const state: FarmState = { ...(goesOn ? saved : empty), command };
  const farm: Farm = { session, settings, github, state, askers: new Map() };
  if (!goesOn) {
    try {
      await begin(farm);
    } catch (error) {
      // A GitHub that does not answer the search at all is the set-up's fault.
      if (!isPassing(error) || error.status === undefined) throw error;
      record({ event: "paused", detail: error.problem });
      return { ...resultOf(farm, new Map()), status: "partial", stoppedBy: `${error.problem} ${error.remedy}` };
    }
  }

  const pauses = new Map<Target, Pause>();
  const gate = await workThrough(farm, pauses);
  for (const asker of farm.askers.values()) for (const job of asker.awaited) session.asker.awaited.add(job);
  const result = resultOf(farm, pauses, gate);
  if (result.status === "partial") state.stops += 1;
  saveState(farm);
  if (!isUnfinished(state)) await clearWorktrees(session);
  return result;
}

async function begin(farm: Farm): Promise<void> {
  const { session, settings, github, state } = farm;
  await clearWorktrees(session);
  session.emit({ type: "stage", stage: "recon" });
  if (!github.token) {
    const message = "There is no GitHub login, so the rate limit is low and nothing can be sent. Set GITHUB_TOKEN.";
    session.emit({ type: "notice", level: "warning", message });
  }
  record({ event: "started", detail: JSON.stringify(originOf(settings)) });
  Object.assign(state, await recon(github, settings));
  for (const { id, score, title } of state.candidates)
    record({ event: "candidate", target: id, detail: `score ${score}: ${title}` });
  for (const { id, reason } of state.dropped) record({ event: "dropped", target: id, detail: reason });
  saveState(farm);
}

/** Works until every target has ended or paused, and puts gates to a person one at a time. Returns the gate that waits. */
async function workThrough(farm: Farm, pauses: Map<Target, Pause>): Promise<string | undefined> {
  const { settings, state } = farm;
  while (isUnfinished(state)) {
    const question = "Clone those marked *, and triage them?";
    const blocked = blockedAt(farm, { name: "RECON", shown: candidateLines(state).join("\n"), question });
    const ready = state.targets.filter((target) => !target.ending && !pauses.has(target));
    if (blocked) for (const target of ready) settle(farm, target, blocked, pauses);
    else {
      if (settings.env !== "container") await requireSandbox("farm", settings.unsandboxed);
      await workOnAll(farm, ready, pauses);
    }

    const waits = state.targets.flatMap((target) => pauses.get(target) ?? []);
    const gate = waits.find((pause) => pause.waits === "gate")?.gate;
    if (!gate || waits.some((pause) => pause.waits === "host")) return undefined;
    if (!(await askPerson(farm, gate))) return gate.name;
    for (const [target, pause] of pauses) if (pause.waits === "gate") pauses.delete(target);
  }
  return undefined;
}

/** Targets in one repository take turns, since they share its clone and may share a bug. One that throws stops only itself. */
async function workOnAll(farm: Farm, targets: Target[], pauses: Map<Target, Pause>): Promise<void> {
  farm.session.emit({ type: "stage", stage: "farm", detail: count(targets.length, "target") });
  const limit = pLimit(lanesOf(farm));
  const faults: unknown[] = [];
  const pauseAt = (error: unknown): Pause => {
    farm.session.signal.throwIfAborted();
    if (isDiskFull(error)) throw error;
    if (!isPassing(error)) faults.push(error);
    return { waits: "retry", reason: messageOf(error) };
  };
  const lanes = [...groupBy(targets, ({ upstream }) => upstream.full_name).values()].map((lane) =>
    limit(async () => {
      for (const target of lane) {
        farm.session.signal.throwIfAborted();
        const step = workOn(farm, target).catch(pauseAt);
        settle(farm, target, await step.finally(() => saveState(farm)), pauses);
      }
    }),
  );
  await Promise.allSettled(lanes);
  await Promise.all(lanes);
  // What stops every target, such as an agent with no login, is the set-up's fault.
  if (faults.length === farm.state.targets.length && faults.every((fault) => fault instanceof UsageError)) {
    farm.state.stops += 1;
    saveState(farm);
    throw faults[0];
  }
}

function settle(farm: Farm, target: Target, step: Outcome | Pause, pauses: Map<Target, Pause>): void {
  if ("waits" in step) {
    if (step.waits === "retry") record({ event: "paused", target: target.id, detail: step.reason });
    pauses.set(target, step);
    return;
  }
  const { outcome, reason, url, file } = step;
  const findings = findingsSettled(target, step);
  record({ event: "ended", target: target.id, outcome, detail: file ? `${reason} (${file})` : reason, url, findings });
  target.ending = step;
  saveState(farm);
}

/** A draft settles only the bugs that it fixes. */
export function findingsSettled({ bugs, repair }: Target, { outcome }: Outcome): string[] | undefined {
  return (outcome === "draft" && repair && "fixed" in repair ? repair.fixed : bugs)?.map(({ id }) => id);
}

function isUnfinished({ targets }: FarmState): boolean {
  return targets.some(({ ending }) => !ending);
}

/** Leaves out the limits, so that a stopped run can go on with higher ones. */
export function commandOf(settings: FarmSettings): string {
  const { top, again, env, maxTier, auto, autoBypass, agent, model } = settings;
  return hashOf(
    apiUrl(),
    originOf(settings),
    top,
    again,
    env,
    maxTier,
    auto,
    autoBypass,
    agent,
    ...(model ? [model] : []),
  );
}

/** Private, because it holds advisories. */
function makeHome(): Repository {
  const { root } = farmHome();
  try {
    mkdirSync(root, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new UsageError(`Cannot make ${root}: ${messageOf(error)}`, "Set XDG_DATA_HOME to a folder of your own.");
  }
  return farmHome();
}

/** The farm's own session reads no code. Each target has a snapshot of its own. */
function emptySnapshot(repository: Repository): Snapshot {
  const nothing = { files: [], skipped: [], absent: [], commit: null, branch: null, dirty: false };
  return { id: "farm", dir: repository.root, repository, scope: "open bugs on GitHub", ...nothing };
}
