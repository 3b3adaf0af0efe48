import { remember } from "../audit/memo.js";
import { admit, admitEdits, type Patched } from "../audit/proof/admission.js";
import { checkProof } from "../audit/proof/check.js";
import { docsOnlyDiff } from "../audit/proof/docs-only.js";
import type { Edit, Finding, Proof, ProofTest } from "../contract/finding.js";
import { groupBy, sum } from "../contract/lists.js";
import { count, listSome } from "../contract/words.js";
import { anchorQuote } from "../findings/anchor.js";
import { safeRelativePath, selfAndParents } from "../repo/paths.js";
import { type Baseline, staticsOf } from "./baseline.js";
import { contractChange, lostAlias } from "./contract.js";
import { committedTasks, type Run, type Task } from "./progress.js";
import { gaveResult, type Regression, regressionsOf } from "./regressions.js";
import { stateOf, type TestState } from "./screen.js";
import type { Stage } from "./worktree.js";

/** With no tests to catch a mistake, a fix must be small enough to check by eye. */
const local = { lines: 30, files: 2 };

export type Verdict =
  | { kind: "verified"; diff: string; proof?: Omit<Proof, "expectation"> }
  /** The test was green before the edits. */
  | { kind: "needless" }
  /** Other edits might do. */
  | { kind: "failed"; reason: string; output?: string }
  /** None would. */
  | { kind: "quarantined"; reason: string }
  | Extract<TestState, { reason: string }>;

/** One task's edits, and the test that they must turn green. */
export interface Attempt {
  task: Task;
  edits: Edit[];
  test?: ProofTest;
}

/** Judges an attempt on a copy of the tip. Nothing is written, so there is never anything to undo. */
export function judge(run: Run, baseline: Baseline, attempt: Attempt): Promise<Verdict> {
  const { task, edits, test } = attempt;
  const key = ["fix", task.finding.id, edits, test];
  return remember(
    run.worktree.tip,
    key,
    () => examine(run, baseline, attempt),
    () => false,
  );
}

async function examine(run: Run, baseline: Baseline, attempt: Attempt): Promise<Verdict> {
  const { worktree } = run;
  const { task, edits, test } = attempt;
  const before = worktree.tip;
  const proven = test && (await turnsGreen(before, task.finding, test, edits));
  if (proven && proven.kind !== "verified") return proven;
  const change = await changeOf(before, attempt);
  if (change.kind === "failed") return change;
  const { files, edited, diff } = change;

  const unwritable = await worktree.whyUnwritable([...files.keys()]);
  if (unwritable) return { kind: "quarantined", reason: unwritable };
  if (task.goal === "docs" && !(await docsOnlyDiff(before.source, edits)))
    return failed("The edits change more than docs and comments.");
  if (task.goal === "diagnostic" && edits.some(silences))
    return failed("The edits silence the diagnostic instead of fixing its cause.");
  const code = await codeChangedBy(before, edits, diff);
  if (!baseline.hasTests && (code.lines > local.lines || code.files > local.files)) {
    const size = `${count(code.lines, "line")} of code in ${count(code.files, "file")}`;
    return {
      kind: "quarantined",
      reason: `Its patch changes ${size}. With no tests to check it against, only a small, local fix is made.`,
    };
  }

  const after = await worktree.preview(files);
  const [unexported] = edited.flatMap((file) => {
    const alias = /\.[cm]?[jt]sx?$/.test(file) && lostAlias(before.source.text(file), after.source.text(file));
    return alias ? `It removes the export \`${alias}\` from ${file}.` : [];
  });
  const changed = contractChange(before.graph, after.graph, edited) ?? unexported;
  if (changed) return { kind: "quarantined", reason: `Its patch changes a public contract. ${changed}` };
  if (task.goal === "diagnostic" && !(await diagnosticWent(before, after, baseline, task.finding)))
    return failed("The diagnostic is still reported.");
  const regressions = await regressionsIn(run, baseline, after, edited, [attempt]);
  if (regressions.length === 0) return { ...proven, kind: "verified", diff };
  if (test && regressions.every(({ file }) => file === test.path))
    return {
      kind: "quarantined",
      reason: `Its regression test does not suit the project's own checks: ${regressions[0]?.what}.`,
    };
  return failedBy(regressions);
}

/** A patch's size, less the files in which it changes only docs and comments: those can break nothing. */
async function codeChangedBy(
  { source }: Stage,
  edits: Edit[],
  diff: string,
): Promise<{ lines: number; files: number }> {
  const byFile = [...groupBy(edits, ({ file }) => safeRelativePath(file)).values()];
  const docs = (await Promise.all(byFile.map((inFile) => docsOnlyDiff(source, inFile)))).flatMap((text) => text ?? []);
  return { files: byFile.length - docs.length, lines: linesChanged(diff) - sum(docs, linesChanged) };
}

/** The lines that a unified diff adds or removes. Each file's two header lines are marked like them. */
export function linesChanged(diff: string): number {
  const lines = diff.split("\n");
  const isHeader = (line: string, at: number): boolean =>
    line.startsWith("--- ") && /^\+\+\+ /.test(lines[at + 1] ?? "") && /^@@ /.test(lines[at + 2] ?? "");
  return lines.filter((line) => /^[-+]/.test(line)).length - 2 * lines.filter(isHeader).length;
}

async function turnsGreen(stage: Stage, finding: Finding, test: ProofTest, edits: Edit[]): Promise<Verdict> {
  const anchor = anchorQuote(stage.source.text(finding.file), finding.quote, finding.startLine);
  const place = { ...stage.source.whole(finding.file), ...anchor };
  const check = await stage.lab.use((workspace) => checkProof(workspace, { test, edits }, place, stage.session.signal));
  if (check.kind === "proven") return { kind: "verified", diff: check.diff, proof: check.proof };
  if (check.kind === "environment") return { kind: "environment", reason: `its test cannot run here. ${check.reason}` };
  const state = await stateOf(stage, test);
  if (state.kind === "green") return { kind: "needless" };
  if ("reason" in state) return state;
  if (check.kind === "passes-untouched") return { kind: "broken", reason: "its test passes and fails by chance" };
  return { kind: "failed", reason: check.reason, output: check.output };
}

/** The files that an attempt would commit. */
export async function changeOf({ lab }: Stage, { edits, test }: Attempt) {
  const admitted = await lab.use((workspace) => (test ? admit(workspace, test, edits) : admitEdits(workspace, edits)));
  if (admitted.kind === "refused") return failed(admitted.reason);
  const files: Patched = new Map(admitted.patched);
  if (test) files.set(test.path, Buffer.from(test.source));
  return { kind: "change" as const, files, edited: [...admitted.patched.keys()], diff: admitted.diff };
}

/** What these attempts break of all that holds on the tip, the regression tests of earlier waves included. */
export function regressionsIn(
  run: Run,
  baseline: Baseline,
  after: Stage,
  files: string[],
  attempts: Attempt[],
): Promise<Regression[]> {
  const earlier = committedTasks(run.progress).flatMap(
    ({ finding, goal }) => (goal === "test" && finding.proof?.test) || [],
  );
  const frozen = [...earlier, ...attempts.flatMap(({ test }) => test ?? [])];
  return regressionsOf({ before: run.worktree.tip, after, baseline, files, frozen });
}

/** How often a compiler or rule says what the finding says, in its file. Undefined if that tool gave no result. */
export async function timesReported(stage: Stage, baseline: Baseline, finding: Finding): Promise<number | undefined> {
  const { checks, reports } = await staticsOf(stage, baseline);
  const own = checks.filter(({ tool }) => `tool:${tool}` === finding.source);
  // A check further up may not look into this package at all.
  const [nearest] = [...selfAndParents(finding.file), "."].flatMap((folder) => own.filter(({ dir }) => dir === folder));
  if (finding.source.startsWith("rule:") ? !stage.stages.rules : !(nearest && gaveResult(nearest))) return undefined;
  return reports
    .flat()
    .filter(({ source, file, title }) => source === finding.source && file === finding.file && title === finding.title)
    .length;
}

async function diagnosticWent(before: Stage, after: Stage, baseline: Baseline, finding: Finding): Promise<boolean> {
  const [earlier = 0, now = earlier] = [
    await timesReported(before, baseline, finding),
    await timesReported(after, baseline, finding),
  ];
  return now < earlier;
}

function silences({ find, replace }: Edit): boolean {
  const pattern =
    /@ts-(ignore|nocheck|expect-error)|\b(type|pyright|mypy): *ignore|\bnoqa\b|\bnolint\b|go:build ignore|#!?\[allow\(/g;
  return (replace.match(pattern)?.length ?? 0) > (find.match(pattern)?.length ?? 0);
}

function failed(reason: string) {
  return { kind: "failed", reason } as const;
}

function failedBy(regressions: Regression[]): Verdict {
  const shown = regressions.slice(0, 5).map(({ what, output }) => [what, output].filter(Boolean).join("\n"));
  const reason = `It causes a regression: ${listSome(
    regressions.map(({ what }) => what),
    3,
  )}.`;
  return { kind: "failed", reason, output: shown.join("\n\n") };
}
