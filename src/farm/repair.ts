import { tiers } from "../contract/job.js";
import type { Baseline } from "../fix/baseline.js";
import { tasksFor } from "../fix/intake.js";
import { committedTasks, loadProgress, type Run, type Task } from "../fix/progress.js";
import { fixInWaves } from "../fix/waves.js";
import { Worktree } from "../fix/worktree.js";
import type { Session } from "../jobs/session.js";
import { describeStaff } from "../jobs/staff.js";
import { git } from "../repo/git.js";
import { blockedAt } from "./gates.js";
import { record } from "./history.js";
import { saveFile } from "./outbox.js";
import type { Farm, Outcome, Pause, Repair, Target } from "./state.js";
import { sessionFor } from "./worktrees.js";

/** Fixes the target's bugs as `fix --no-commit` would, and stops at ESCALATE before each stronger model. */
export async function repair(
  farm: Farm,
  target: Target,
  base: string,
  baseline: Baseline,
): Promise<Repair | Outcome | Pause> {
  let isRefused = false;
  for (;;) {
    if (target.escalation !== undefined) {
      const blocked = blockedAt(farm, {
        name: "ESCALATE",
        target: target.id,
        shown: `${target.id}: the ${tiers[target.tiersAllowed - 1]} model did not fix it.\n${target.escalation}`,
        question: `Try the ${tiers[target.tiersAllowed]} model, once?`,
      });
      if (blocked && "waits" in blocked) return blocked;
      isRefused = blocked !== undefined;
      if (!isRefused) Object.assign(target, { tiersAllowed: target.tiersAllowed + 1, escalation: undefined });
    }
    const result = await attempt(farm, target, base, baseline, isRefused);
    if (result) return result;
  }
}

/** Undefined when a stronger model is wanted. */
async function attempt(
  farm: Farm,
  target: Target,
  base: string,
  baseline: Baseline,
  isLast: boolean,
): Promise<Repair | Outcome | Pause | undefined> {
  const session = await sessionFor(farm, target);
  const { env, unsandboxed, maxTier } = farm.settings;
  const settings = { env, unsandboxed, maxTier, commit: false };
  const fresh = { base, tip: base, branch: "", uncommitted: [], tasks: [], round: 1, fixesByRound: [0] };
  const progress = loadProgress(session) ?? fresh;
  return Worktree.at(session, progress.tip, async (worktree) => {
    const run: Run = { session, settings, progress, worktree, postponed: new Map(), tiersAllowed: target.tiersAllowed };
    if (progress.tasks.length === 0) progress.tasks = await tasksFor(run, target.bugs ?? []);
    await fixInWaves(run, baseline);
    if (session.asker.isWaiting) return { waits: "host" };

    const hasStronger = target.tiersAllowed <= tiers.indexOf(maxTier ?? "strong");
    const isHeld = ({ tiersUsed, edits }: Task): boolean => hasStronger && !edits && tiersUsed >= target.tiersAllowed;
    for (const [task, reason] of run.postponed) if (!isHeld(task)) return { waits: "retry", reason };
    if (run.postponed.size > 0 && !isLast) {
      target.escalation = [...run.postponed.keys()].map(describeSetback).join("\n");
      return undefined;
    }
    const fixed = committedTasks(progress).map(({ finding }) => finding);
    if (fixed.length === 0) return { outcome: "unfixed", ...(await handBack(target, run, "patch")) };
    record({ event: "fixed", target: target.id, detail: `${fixed.length} of ${progress.tasks.length} verified` });
    const diff = await git(worktree.dir, ["diff-tree", "-r", "-p", "--no-renames", base, progress.tip]);
    const { reason, file } = await handBack(target, run, "attempt");
    const leftOver = reason && `Not fixed: ${reason}${file ? ` The last patch that was tried is in ${file}.` : ""}`;
    return { tip: progress.tip, fixed, diff, writer: writerOf(session), ...(leftOver && { leftOver }) };
  });
}

export function writerOf({ staff }: Session): string {
  const { name, models } = describeStaff(staff);
  return `redhanded (${models.join(", ") || `${name} agent`})`;
}

/** Says why the unfixed bugs are so. The last patch that was tried goes to the user as a file, and into no commit. */
async function handBack(target: Target, { progress, worktree }: Run, kind: "patch" | "attempt") {
  const unfixed = progress.tasks.filter(({ ending }) => ending?.kind !== "fixed");
  const edits = lastEdits(unfixed);
  const patch = edits.length > 0 ? await worktree.tip.source.withEdits(edits) : undefined;
  return {
    reason: unfixed.map(describeSetback).join(" "),
    file: patch?.kind === "applied" ? saveFile(target, kind, patch.diff) : undefined,
  };
}

/** Those of the first task that has any. An attempt that sent none hides no earlier one. */
export function lastEdits(tasks: Task[]) {
  const tried = tasks.flatMap(({ failures, finding }) => [finding.patch, ...failures].reverse());
  return tried.find((each) => each?.edits?.length)?.edits ?? [];
}

function describeSetback({ finding, ending, failures }: Task): string {
  const why = ending && "reason" in ending ? ending.reason : (failures.at(-1)?.reason ?? "Its job failed.");
  return `${finding.title.replace(/\.$/, "")}: ${why.replace(/\.?$/, ".")}`;
}
