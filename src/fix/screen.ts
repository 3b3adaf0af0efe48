import { posix } from "node:path";
import { remember } from "../audit/memo.js";
import type { Patched } from "../audit/proof/admission.js";
import { prove } from "../audit/proof/prove.js";
import { trial, verdictOn } from "../audit/proof/trial.js";
import type { Finding, ProofTest } from "../contract/finding.js";
import { hashOf } from "../contract/hash.js";
import { anchorQuote } from "../findings/anchor.js";
import { safeRelativePath } from "../repo/paths.js";
import { openTasks, type Run, type Task } from "./progress.js";
import type { Stage } from "./worktree.js";

export type TestState = { kind: "red" | "green" } | { kind: "broken" | "environment"; reason: string };

/** No red test, no edit: sees each open task's test fail on the tip, and asks the prover where there is none that does. */
export async function screen(run: Run): Promise<void> {
  const unseen = (): Task[] => openTasks(run).filter(({ goal, isRed }) => goal === "test" && !isRed);
  const proven = unseen().filter(({ finding }) => finding.proof);
  await Promise.all(proven.map((task) => rerun(run, task)));
  await obtainProofs(run, unseen());
}

async function rerun(run: Run, task: Task): Promise<void> {
  const test = task.finding.proof?.test;
  if (!test) return;
  const state = await stateOf(run.worktree.tip, test);
  if (state.kind === "red") task.isRed = true;
  else if (state.kind === "green") {
    const wasFixed = run.worktree.tip.source.text(test.path) === test.source.replaceAll("\r\n", "\n");
    task.ending = wasFixed
      ? { kind: "gone", reason: "Already fixed: its regression test is in HEAD, and passes." }
      : { kind: "doubted", reason: "its test passes on the untouched code" };
  } else if ("reason" in state) dropProof(run, task, state);
}

/** A test that is at fault earns one more from the prover. */
export function dropProof(
  { session }: Run,
  task: Task,
  { kind, reason }: Extract<TestState, { reason: string }>,
): void {
  if (kind === "broken") task.finding = { ...task.finding, status: "confirmed", proof: undefined, patch: undefined };
  [task.isRed, task.edits] = [false, undefined];
  if (kind === "environment" || task.askedProver || session.staff.agents.length === 0)
    task.ending = { kind: "left", reason };
}

async function obtainProofs(run: Run, tasks: Task[]): Promise<void> {
  const { session, worktree, postponed } = run;
  if (tasks.length === 0) return;
  if (session.staff.agents.length === 0) {
    for (const task of tasks)
      task.ending = { kind: "left", reason: "it has no test, and no agent was chosen to write one" };
    return;
  }
  const { shortfalls } = worktree.tip.record;
  const asked = tasks.map(({ finding }) => ({ ...placed(worktree.tip, finding), reason: undefined }));
  const { answer } = await worktree.lend((stage) => prove(stage, stage.lab, asked));
  if (session.asker.isWaiting) return;

  const results = new Map(answer.map((finding) => [finding.id, finding]));
  for (const task of tasks) {
    const { proof, patch, status, reason = "the prover sent no proof" } = results.get(task.finding.id) ?? task.finding;
    const shortfall = [...shortfalls].find((each) => reason.includes(each.replace(/^a job|\.$/g, "")));
    if (patch) {
      const finding = { ...task.finding, status, proof, patch };
      Object.assign(task, {
        finding,
        goal: proof ? "test" : "docs",
        isRed: true,
        askedProver: true,
        edits: patch.edits,
      });
      if (patch.kind === "breaking") task.ending = breaking;
    } else if (status === "possible")
      task.ending = { kind: "doubted", reason: "its test passes on the untouched code" };
    else if (shortfall) postponed.set(task, shortfall);
    else task.ending = { kind: "left", reason: `it has no failing test. ${reason}` };
  }
}

export const breaking = {
  kind: "quarantined",
  reason: "Its patch is a breaking change: correct callers would have to change, or a test pins the old behaviour.",
} as const;

/** What a test says about the code, with no patch of its own. `older` puts earlier content in place first. */
export function stateOf(stage: Stage, test: ProofTest, older?: { commit: string; files: Patched }): Promise<TestState> {
  const path = safeRelativePath(test.path);
  const probe = () =>
    stage.lab.use(async (workspace): Promise<TestState> => {
      if (path === undefined || /(^|\/)(node_modules|\.?venv|vendor)\//.test(path))
        return { kind: "broken", reason: "its test is not inside the repository's own code" };
      const options = { patched: older?.files, signal: stage.session.signal };
      const control = await trial(workspace, { ...test, path }, { ...options, only: test.control });
      if (control.kind === "unavailable")
        return { kind: "environment", reason: `its test cannot run here: ${control.reason}` };
      if (verdictOn(control, test.control) !== "passed") {
        const cause = control.kind === "did-not-load" ? control.cause : control.failures(test.control)[0]?.cause;
        return cause === "environment"
          ? { kind: "environment", reason: "its test needs a tool or dependency that this machine lacks" }
          : { kind: "broken", reason: "its test does not load, or its control does not pass" };
      }
      const timeoutMs = Math.round(10_000 + 4 * control.elapsedMs);
      const failing = await trial(workspace, { ...test, path }, { ...options, only: test.failing, timeoutMs });
      const verdict = verdictOn(failing, test.failing);
      if (verdict === "absent") return { kind: "broken", reason: "its failing test does not run" };
      return { kind: verdict === "passed" ? "green" : "red" };
    });
  return remember(stage, ["state", test, older?.commit], probe, () => false);
}

/** Where the finding is now, if its quote is still there. */
export function placed({ source }: Stage, finding: Finding): Finding {
  return { ...finding, ...anchorQuote(source.text(finding.file), finding.quote, finding.startLine) };
}

/** The test, under a name beside its own if that is taken: provers that work apart may choose the same one. */
export function withFreePath({ worktree }: Run, { id }: Finding, test: ProofTest): ProofTest {
  const path = safeRelativePath(test.path) ?? test.path;
  if (!worktree.has(path)) return { ...test, path };
  const { dir, name, base, ext } = posix.parse(path);
  const suffix = `_${hashOf(id).slice(0, 6)}`;
  if (![".java", ".kt"].includes(ext))
    return { ...test, path: posix.join(dir, base.replace(/(_test)?\.|$/, `${suffix}$&`)) };
  // A class is named as its file is, and is run only if that name still ends in `Test`.
  const renamed = name.replace(/(Tests?|TestCase)?$/, `${suffix}$&`);
  const rename = (text: string): string => text.replace(/[\w$]+/g, (word) => (word === name ? renamed : word));
  const [source, failing, control] = [rename(test.source), rename(test.failing), rename(test.control)];
  return { ...test, path: posix.join(dir, renamed + ext), source, failing, control };
}
