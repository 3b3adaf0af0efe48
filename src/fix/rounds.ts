import { historyOf } from "../audit/audit.js";
import { auditSnapshot } from "../audit/pipeline.js";
import { isUpheld } from "../contract/finding.js";
import { hashOf } from "../contract/hash.js";
import type { Baseline } from "./baseline.js";
import { tasksFor } from "./intake.js";
import { autonomousCaps } from "./options.js";
import { committedTasks, type Run, saveProgress } from "./progress.js";
import { capReached, fixInWaves } from "./waves.js";

/** One pass; or, with `--autonomous`, hunts and passes until a hunt finds nothing more to fix. Returns why it stopped short. */
export async function fixInRounds(run: Run, baseline: Baseline): Promise<string | undefined> {
  const { session, settings, progress } = run;
  for (;;) {
    if (progress.isHunting) {
      const { found, stoppedBy } = await huntAgain(run);
      if (session.asker.isWaiting) return undefined;
      if (found === 0) return stoppedBy;
    }
    await fixInWaves(run, baseline);
    if (session.asker.isWaiting || run.gate) return undefined;
    const [postponed] = run.postponed.values();
    if (postponed || !settings.autonomous) return postponed;

    progress.fixesByRound[progress.round] = committedTasks(progress).length;
    const cap = capReached(run) ?? roundCap(run);
    if (cap) return cap;
    progress.isHunting = true;
    saveProgress(run);
  }
}

function roundCap({ settings, progress: { round, fixesByRound } }: Run): string | undefined {
  const { maxRounds = autonomousCaps.maxRounds, maxIdleRounds = autonomousCaps.maxIdleRounds } = settings;
  if (round >= maxRounds) return `--max-rounds ${maxRounds} was reached`;
  const isIdle = round >= maxIdleRounds && fixesByRound[round] === fixesByRound[round - maxIdleRounds];
  return isIdle ? `--max-idle-rounds ${maxIdleRounds} was reached` : undefined;
}

/** Audits the branch as it now is. Unchanged files cost nothing, since their answers are in the journal. */
async function huntAgain(run: Run): Promise<{ found: number; stoppedBy?: string }> {
  const { session, settings, progress, worktree } = run;
  const taskOf = new Map(progress.tasks.map((task) => [task.finding.id, task]));
  const unfixed = progress.tasks.filter(({ ending }) => ending?.kind !== "fixed").map(({ finding }) => finding);
  const history = { ...historyOf(session), findings: unfixed };
  const audit = { env: settings.env, unsandboxed: settings.unsandboxed, sharedContext: settings.sharedContext };
  const { result } = await auditSnapshot(session, await worktree.snapshot(settings.paths), audit, history);
  if (result.status === "waiting") return { found: 0 };

  const fresh = result.findings.flatMap((finding) => {
    const known = taskOf.get(finding.id);
    const lackedProof = ["left", "doubted"].includes(known?.ending?.kind ?? "") && !known?.finding.proof;
    if (!known || (lackedProof && finding.proof)) return [finding];
    // The same lines can hold a second bug. A test that fails after the first one's fix shows that they do.
    const id = hashOf(finding.id, finding.proof?.test).slice(0, 8);
    return known.ending?.kind === "fixed" && finding.proof && !taskOf.has(id) ? [{ ...finding, id }] : [];
  });
  const tasks = await tasksFor(run, fresh);
  const found = tasks.filter(({ finding, ending }) => isUpheld(finding) && !ending).length;
  progress.tasks = [...new Map([...progress.tasks, ...tasks].map((task) => [task.finding.id, task])).values()];
  progress.audit = { files: result.files, rejected: result.rejected, run: result.run };
  if (found > 0) Object.assign(progress, { round: progress.round + 1, isHunting: false });
  saveProgress(run);
  return { found, stoppedBy: result.run.stoppedBy };
}
