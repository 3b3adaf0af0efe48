import { join } from "node:path";
import type { Edit, Finding } from "../contract/finding.js";
import type { AuditResult } from "../contract/result.js";
import type { Session } from "../jobs/session.js";
import { readStored, writeStored } from "../repo/stored.js";
import type { Baseline } from "./baseline.js";
import type { FixSettings } from "./options.js";
import type { Worktree } from "./worktree.js";

const version = 1;

/** How a finding ended. `waiting` was fixed by an earlier run; `left` keeps its status. */
export type Ending =
  | { kind: "fixed"; commit: string; cured?: true }
  | { kind: "waiting"; branch: string }
  | { kind: "quarantined" | "left" | "gone" | "doubted"; reason: string };

/** A finding on its way to an ending. */
export interface Task {
  finding: Finding;
  /** What it takes to be fixed: its frozen test turns green, its diagnostic goes, or only docs change. */
  goal: "test" | "diagnostic" | "docs";
  /** True once its test has been seen to fail on the commit where it was found. */
  isRed?: boolean;
  askedProver?: boolean;
  /** The next edits to try. With none, the fixer is asked. */
  edits?: Edit[];
  tiersUsed: number;
  failures: Failure[];
  ending?: Ending;
}

export interface Failure {
  edits: Edit[];
  reason: string;
  output?: string;
}

/** All that a run must know after a wait or a kill, apart from its commits. */
export interface Progress {
  base: string;
  /** The last commit. Only `--no-commit` relies on it; otherwise the branch says. */
  tip: string;
  branch: string;
  /** The user's uncommitted files when the run began. */
  uncommitted: string[];
  tasks: Task[];
  /** The audit that the run made itself, most recently. */
  audit?: Pick<AuditResult, "files" | "rejected" | "run">;
  baseline?: Baseline;
  round: number;
  /** Set between a round's fixes and the end of the next hunt. */
  isHunting?: boolean;
  /** The number of fixes at the end of each round. */
  fixesByRound: number[];
}

/** One invocation of `fix`, with its worktree open. */
export interface Run {
  session: Session;
  settings: FixSettings;
  progress: Progress;
  worktree: Worktree;
  /** Why a task was set aside by a limit or a failed job. It is not saved, so `resume` takes the task up again. */
  postponed: Map<Task, string>;
  /** How many tiers the fixer may use until a person allows more. A task that needs a further one is postponed. */
  tiersAllowed?: number;
  /** The gate that the run waits at. */
  gate?: string;
}

export function openTasks({ progress, postponed }: Run): Task[] {
  return progress.tasks.filter((task) => !task.ending && !postponed.has(task));
}

export function committedTasks({ tasks }: Progress): Task[] {
  return tasks.filter(({ ending }) => ending?.kind === "fixed" && !ending.cured);
}

/** Nothing comes back once HEAD has moved: that is a new run, on a new branch. */
export function loadProgress(session: Session): Progress | undefined {
  const progress = readStored<Progress>(pathOf(session), version);
  return progress?.base === session.snapshot.commit ? progress : undefined;
}

export function saveProgress({ session, progress }: Pick<Run, "session" | "progress">): void {
  writeStored(pathOf(session), version, progress);
}

function pathOf({ folders }: Session): string {
  return join(folders.cache, "run", "fix.json");
}
