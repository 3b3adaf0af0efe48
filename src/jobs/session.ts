import { setMaxListeners } from "node:events";
import { join } from "node:path";
import type { Config } from "../contract/config.js";
import { UsageError } from "../contract/errors.js";
import type { Emit } from "../contract/events.js";
import { hashOf } from "../contract/hash.js";
import type { Limits } from "../contract/job.js";
import { defined, type RunHooks, type RunOptions } from "../contract/options.js";
import type { RunStatus } from "../contract/result.js";
import { clearDeadDrafts } from "../repo/stored.js";
import type { Repository, Snapshot } from "../repo/types.js";
import { Asker } from "./asker.js";
import { Budget, limitNames, nothingSpent } from "./budget.js";
import { type Folders, foldersOf, prepareState } from "./folders.js";
import { isPosted, postJob } from "./host.js";
import { Journal } from "./journal.js";
import { acquireLock } from "./lock.js";
import {
  clearRun,
  isWhole,
  lastRunNumber,
  loadRecord,
  loadSnapshot,
  type RunRecord,
  saveRecord,
  saveRunNumber,
  saveSnapshot,
  snapshotsDir,
} from "./run-record.js";
import { checkMeasurable, chosenAgent, hireStaff, type Staff } from "./staff.js";
import { loadUserConfig, type UserConfig } from "./user-config.js";

const defaultConcurrency = 4;

export interface SessionRequest {
  workflow: string;
  repository: Repository;
  config: Config;
  /** Saved whole, the workflow's own options included, and handed back to it by `resume`. */
  options: RunOptions;
  hooks: RunHooks;
  /** `resume` goes on with the saved run and its snapshot. `dry-run` asks nothing and saves nothing. */
  mode: "start" | "resume" | "dry-run";
  takeSnapshot(parentDir: string): Promise<Snapshot>;
}

/** One invocation of a workflow, holding the repository's lock. */
export interface Session {
  repository: Repository;
  folders: Folders;
  config: Config;
  user: UserConfig;
  record: RunRecord;
  snapshot: Snapshot;
  staff: Staff;
  journal: Journal;
  budget: Budget;
  concurrency: number;
  asker: Asker;
  emit: Emit;
  signal: AbortSignal;
  confirm?: RunHooks["confirm"];
  save(): void;
}

/** Runs a workflow, as a new run or as the next step of an unfinished one, and records how it ended. */
export async function withSession<Result extends { status: RunStatus; gate?: string }>(
  request: SessionRequest,
  workflow: (session: Session) => Promise<Result>,
): Promise<Result> {
  const { repository, config, hooks, mode } = request;
  const emit: Emit = hooks.onEvent ?? (() => {});
  const user = loadUserConfig();
  const options = { ...request.options, agent: chosenAgent(request.options, user) };
  const limits = limitsOf(options, user.limits, config.limits);
  const staff = await hireStaff(mode === "dry-run" ? await affordable(options, user) : options, user);
  checkMeasurable(staff, limits);

  const folders = await foldersOf(repository);
  if (folders.distrust) {
    const message = `.bugaudit ${folders.distrust}, so it is not trusted or changed. State is kept in ${folders.state}.`;
    emit({ type: "notice", level: "warning", message });
  }
  const release = acquireLock(join(folders.cache, "lock"));
  try {
    const journal = new Journal(folders.state);
    emit({ type: "stage", stage: "inventory" });
    const { record, snapshot } = await openRun({ ...request, options }, folders, journal);
    const budget = new Budget(limits, record.spent);
    const save = (): void => {
      if (mode !== "dry-run") saveRecord(folders, { ...record, spent: budget.spent });
    };
    const signal = AbortSignal.any(hooks.signal ? [hooks.signal] : []);
    setMaxListeners(0, signal);
    const concurrency = options.concurrency ?? user.concurrency ?? defaultConcurrency;
    const shared = { staff, journal, budget, concurrency, emit, signal, save };
    const asker = new Asker({
      ...shared,
      run: record.number,
      dryRun: mode === "dry-run",
      post: (job) => postJob(folders, job),
    });
    const { confirm } = hooks;
    const confirmPaused = confirm && ((question: string) => budget.pausedFor(() => confirm(question)));

    save();
    let result: Result;
    try {
      result = await workflow({
        ...shared,
        repository,
        folders,
        config,
        user,
        record,
        snapshot,
        asker,
        confirm: confirmPaused,
      });
      record.status = result.status;
      record.awaited = [...asker.awaited];
      record.gate = result.gate;
    } finally {
      save();
    }
    // Only once the record says so, or a kill here would leave a run that is unfinished and has lost its notes.
    if (mode !== "dry-run" && result.status === "complete") clearRun(folders);
    return result;
  } finally {
    release();
  }
}

/** A dry run shows its plan even where the agent is not set up yet. */
async function affordable(options: RunOptions, user: UserConfig): Promise<RunOptions> {
  try {
    await hireStaff(options, user);
    return options;
  } catch (error) {
    if (error instanceof UsageError) return { ...options, agent: "none" };
    throw error;
  }
}

async function openRun(
  request: SessionRequest,
  folders: Folders,
  journal: Journal,
): Promise<{ record: RunRecord; snapshot: Snapshot }> {
  const { workflow, options, mode } = request;
  const last = loadRecord(folders);
  // A kill may have left the report's draft, which is no part of the repository.
  if (mode !== "dry-run") clearDeadDrafts(request.repository.root);
  const snapshot =
    mode === "resume" && last
      ? await snapshotToResume(request, folders, last.snapshot)
      : await request.takeSnapshot(snapshotsDir(folders));

  const lastNumber = journal.entries().reduce((highest, { run }) => Math.max(highest, run), lastRunNumber(folders));
  const record: RunRecord = {
    number: lastNumber + 1,
    workflow,
    options,
    status: "running",
    startedAt: new Date().toISOString(),
    snapshot: snapshot.id,
    desk: snapshot.id,
    spent: nothingSpent,
  };
  if (mode === "dry-run") return { record, snapshot };

  prepareState(request.repository, folders);
  const continues = last?.number === lastNumber && (mode === "resume" || isUnfinishedSame(last, record));
  if (!continues && mode === "start" && last?.status === "waiting") {
    const awaited = last.gate ? `at the gate ${last.gate}` : "for the host";
    const message = `This run replaces the ${last.workflow} run that was waiting ${awaited}. Its jobs' answers are kept.`;
    request.hooks.onEvent?.({ type: "notice", level: "warning", message });
  }
  if (!continues) clearRun(folders, snapshot);
  saveSnapshot(folders, snapshot);
  const current = continues ? { ...last, options, status: record.status } : record;
  saveRunNumber(folders, current.number);

  // Failed jobs are tried again, except between a host's rounds, which would then never end.
  // A job of the run before stays open, since a host may still be working on it.
  for (const entry of journal.entries()) {
    const isCurrent = entry.run === current.number;
    const isRetried = entry.state === "failed" && !(isCurrent && last?.status === "waiting");
    const isAbandoned =
      entry.state === "pending" && (isCurrent ? !isPosted(folders, entry.id) : entry.run < current.number - 1);
    if (isRetried || isAbandoned) journal.remove(entry);
  }
  return { record: current, snapshot };
}

/** One that the cache has lost is taken again, if the repository still has the same content. */
async function snapshotToResume(request: SessionRequest, folders: Folders, id: string): Promise<Snapshot> {
  const saved = loadSnapshot(folders, id);
  const snapshot = saved && isWhole(saved) ? saved : await request.takeSnapshot(snapshotsDir(folders));
  if (snapshot.id === id) return snapshot;
  throw new UsageError(
    "The run's snapshot is gone from the cache, or damaged, and the repository has changed since.",
    `Run \`redhanded ${request.workflow}\` again; its answers are kept.`,
  );
}

/** A run that a limit stopped has ended: the same command then gets a new budget, and reuses its answers. */
function isUnfinishedSame(last: RunRecord, next: RunRecord): boolean {
  const identity = ({ workflow, snapshot, options }: RunRecord): string => {
    const ignored: string[] = [...limitNames, "concurrency"];
    const entries = Object.entries(defined(options)).filter(([key]) => !ignored.includes(key));
    return hashOf(
      workflow,
      snapshot,
      entries.sort(([a], [b]) => a.localeCompare(b)),
    );
  };
  return (last.status === "running" || last.status === "waiting") && identity(last) === identity(next);
}

/** A flag wins. Otherwise the lower limit does, so that a repository cannot raise its user's. */
export function limitsOf(flags: Limits, ...configs: Limits[]): Limits {
  const limits: Limits = {};
  for (const name of limitNames) {
    const configured = configs.flatMap((config) => config[name] ?? []);
    limits[name] = flags[name] ?? (configured.length > 0 ? Math.min(...configured) : undefined);
  }
  return defined(limits);
}
