import type { Patched } from "../audit/proof/admission.js";
import { UsageError } from "../contract/errors.js";
import type { Finding } from "../contract/finding.js";
import { count } from "../contract/words.js";
import { rank } from "../findings/rank.js";
import type { Graph } from "../graph/types.js";
import { passGate } from "../jobs/gates.js";
import { safeRelativePath } from "../repo/paths.js";
import { maskerFor } from "../report/secrets.js";
import { oneLine, placeOf } from "../report/text.js";
import { type Attempt, changeOf, judge, regressionsIn, timesReported, type Verdict } from "./attempt.js";
import type { Baseline } from "./baseline.js";
import { commitMessage, curingCommit, trailerId } from "./commits.js";
import { askFixer, filesOf } from "./fixer.js";
import { checkoutOf } from "./git-reads.js";
import { advanceBranch } from "./git-writes.js";
import { autonomousCaps } from "./options.js";
import { committedTasks, openTasks, type Run, saveProgress, type Task } from "./progress.js";
import { dropProof, screen, withFreePath } from "./screen.js";

const widestWave = 8;
export const rejectedByPerson = "A person rejected its patch";

interface Fix extends Attempt {
  files: Patched;
  edited: string[];
}

/** Takes every open task to an ending, a wave at a time. Returns early when the run must wait. */
export async function fixInWaves(run: Run, baseline: Baseline): Promise<void> {
  const { session, settings, worktree } = run;
  for (;;) {
    session.signal.throwIfAborted();
    const cap = capReached(run);
    if (cap) for (const task of openTasks(run)) run.postponed.set(task, cap);
    await screen(run);
    saveProgress(run);
    if (session.asker.isWaiting || openTasks(run).length === 0) return;

    const width = settings.approve ? 1 : Math.min(widestWave, fixesLeft(run));
    // Under a cap, a lesser bug in another file must not take the place of a worse one that has to wait a wave.
    const wave = apart(worktree.tip.graph, worstFirst(openTasks(run)).slice(0, fixesLeft(run)), width);
    session.emit({
      type: "stage",
      stage: "fix",
      detail: `${wave.length} of ${count(openTasks(run).length, "open finding")}`,
    });
    for (const task of wave.filter(({ goal }) => goal === "diagnostic")) await lookForDiagnostic(run, baseline, task);
    await askFixer(
      run,
      wave.filter(({ edits, ending }) => !edits && !ending),
    );
    saveProgress(run);
    if (session.asker.isWaiting) return;

    // The fixer may have strayed into another task's files.
    const ready = apart(
      worktree.tip.graph,
      wave.filter(({ edits, ending }) => edits && !ending),
      width,
    );
    const tried = ready.map((task) => tryEdits(run, baseline, task));
    await Promise.allSettled(tried);
    const fixes = await approved(run, (await Promise.all(tried)).flat());
    saveProgress(run);
    if (run.gate) return;
    await land(run, await soundTogether(run, baseline, fixes));
  }
}

function fixesLeft({ settings, progress }: Run): number {
  const most = settings.maxFixes ?? (settings.autonomous ? autonomousCaps.maxFixes : Number.POSITIVE_INFINITY);
  return most - committedTasks(progress).length;
}

export function capReached(run: Run): string | undefined {
  const { budget } = run.session;
  if (fixesLeft(run) <= 0) return `--max-fixes ${committedTasks(run.progress).length} was reached`;
  return (budget.room().maxMinutes ?? 1) <= 0 ? `--max-minutes ${budget.limits.maxMinutes} was reached` : undefined;
}

function worstFirst(tasks: Task[]): Task[] {
  const byId = new Map(tasks.map((task) => [task.finding.id, task]));
  return rank(tasks.map(({ finding }) => finding)).flatMap(({ id }) => byId.get(id) ?? []);
}

/** The first tasks that share no file, and none of whose files is in another's blast radius. */
export function apart(graph: Pick<Graph, "impact">, tasks: Task[], width: number): Task[] {
  const [taken, reached] = [new Set<string>(), new Set<string>()];
  const radii = new Map<string, string[]>();
  const radiusOf = (file: string): string[] => {
    if (!radii.has(file))
      radii.set(
        file,
        graph.impact([file]).map((dependent) => dependent.file),
      );
    return radii.get(file) ?? [];
  };
  const wave: Task[] = [];
  for (const task of tasks) {
    if (wave.length >= width) break;
    const named = [
      ...filesOf(task.finding),
      ...(task.edits ?? []).map(({ file }) => file),
      task.finding.proof?.test.path ?? [],
    ];
    const files = named.flat().map((file) => safeRelativePath(file) ?? file);
    if (files.some((file) => taken.has(file) || reached.has(file))) continue;
    const radius = files.flatMap(radiusOf);
    if (radius.some((file) => taken.has(file))) continue;
    for (const file of files) taken.add(file);
    for (const file of radius) reached.add(file);
    wave.push(task);
  }
  return wave;
}

/** A diagnostic must be there to be fixed. An earlier fix may have taken it away. */
async function lookForDiagnostic(run: Run, baseline: Baseline, task: Task): Promise<void> {
  const times = await timesReported(run.worktree.tip, baseline, task.finding);
  if (times === undefined) task.ending = { kind: "left", reason: "the tool that reported it gives no result here" };
  else if (times > 0) task.isRed = true;
  else if (task.isRed) task.ending = { kind: "fixed", commit: run.progress.tip, cured: true };
  else task.ending = { kind: "gone", reason: "Its diagnostic is no longer reported." };
}

async function tryEdits(run: Run, baseline: Baseline, task: Task): Promise<Fix[]> {
  const { finding, goal, edits = [] } = task;
  const test = goal === "test" && finding.proof ? withFreePath(run, finding, finding.proof.test) : undefined;
  const attempt = { task, edits, test };
  const verdict = await judge(run, baseline, attempt);
  if (verdict.kind !== "verified") {
    await takeSetback(run, attempt, verdict);
    return [];
  }
  const proof = verdict.proof && { ...verdict.proof, expectation: finding.proof?.expectation ?? "" };
  task.finding = { ...finding, proof, patch: { kind: goal === "docs" ? "docs" : "code", edits, diff: verdict.diff } };
  const change = await changeOf(run.worktree.tip, attempt);
  if (change.kind === "failed") throw new Error(`Verified edits no longer apply: ${change.reason}`);
  return [{ ...attempt, ...change }];
}

async function takeSetback(
  run: Run,
  { task, edits, test }: Attempt,
  verdict: Exclude<Verdict, { kind: "verified" }>,
): Promise<void> {
  task.edits = undefined;
  if (verdict.kind === "failed") task.failures.push({ edits, reason: verdict.reason, output: verdict.output });
  else if (verdict.kind === "quarantined") task.ending = verdict;
  else if (verdict.kind !== "needless") dropProof(run, task, verdict);
  else {
    const commit = test && (await curingCommit(run, test));
    task.ending = commit
      ? { kind: "fixed", commit, cured: true }
      : { kind: "doubted", reason: "its test passes and fails by chance" };
  }
}

async function approved(run: Run, fixes: Fix[]): Promise<Fix[]> {
  const [fix] = fixes;
  if (!run.settings.approve || !fix) return fixes;
  const { finding } = fix.task;
  const name = `fix-${trailerId(finding)}`;
  const decision = await passGate(run.session, { name, shown: showFix(finding), question: "Commit this fix?" });
  if (decision?.verdict === "approved") return fixes;
  if (decision) fix.task.ending = { kind: "quarantined", reason: `${rejectedByPerson} (by ${decision.via}).` };
  else run.gate = name;
  return [];
}

function showFix(finding: Finding): string {
  const test = finding.proof?.test;
  const added = test ? [`--- /dev/null\n+++ b/${test.path}`, test.source.trimEnd().replace(/^/gm, "+")] : [];
  const heading = oneLine(`[${finding.severity}] ${finding.title} (${placeOf(finding)})`);
  return maskerFor(finding)([heading, finding.patch?.diff.trimEnd(), ...added].join("\n"));
}

/** Each fix is sound alone. If they are not so together, the later ones wait for a wave on top of the earlier. */
async function soundTogether(run: Run, baseline: Baseline, fixes: Fix[]): Promise<Fix[]> {
  if (fixes.length <= 1) return fixes;
  const after = await run.worktree.preview(filesIn(fixes));
  const regressions = await regressionsIn(
    run,
    baseline,
    after,
    fixes.flatMap(({ edited }) => edited),
    fixes,
  );
  return regressions.length === 0 ? fixes : soundTogether(run, baseline, fixes.slice(0, fixes.length >> 1));
}

async function land(run: Run, fixes: Fix[]): Promise<void> {
  const { session, settings, progress, worktree } = run;
  if (fixes.length === 0) return;
  const { root } = session.repository;
  const checkout = settings.commit !== false && (await checkoutOf(root, progress.branch));
  if (checkout) {
    throw new UsageError(
      `${progress.branch} is checked out in ${checkout}, and fix would move it.`,
      "Switch that work tree to another branch, then run `redhanded resume`.",
    );
  }
  for (const { task, files } of fixes) {
    const commit = await worktree.commit(files, commitMessage(task));
    if (settings.commit !== false)
      await advanceBranch(root, progress.branch, commit, progress.tip === progress.base ? "" : progress.tip);
    progress.tip = commit;
    task.ending = { kind: "fixed", commit };
    saveProgress(run);
  }
  await worktree.refresh(filesIn(fixes));
}

function filesIn(fixes: Fix[]): Patched {
  return new Map(fixes.flatMap(({ files }) => [...files]));
}
