import type { ProofTest } from "../../contract/finding.js";
import { runTestFile, type TestFileOptions, type TestResult, type TestRun } from "../../runners/index.js";
import { testsNamed } from "../../runners/names.js";
import type { Workspace } from "../../sandbox/types.js";
import type { Patched } from "./admission.js";

export type Trial = TestRun & { elapsedMs: number; failures(name: string): TestResult[] };

/** One run of a proof's file. The workspace is reset afterwards, so no run can leave a message for the next. */
export async function trial(
  workspace: Workspace,
  test: ProofTest,
  { patched, ...options }: TestFileOptions & { patched?: Patched },
): Promise<Trial> {
  try {
    for (const [file, content] of patched ?? []) await workspace.write(file, content);
    const started = performance.now();
    const run = await runTestFile(workspace, test, options);
    const tests = run.kind === "finished" ? run.tests : [];
    return {
      ...run,
      output: [run.output, endingOf(run)].filter(Boolean).join("\n"),
      elapsedMs: performance.now() - started,
      failures: (name) => testsNamed(tests, name).filter(({ outcome }) => outcome === "failed"),
    };
  } finally {
    await workspace.reset();
  }
}

/**
 * What became of one test. `died` is a run that hung or crashed; it is the test's doing only if that test ran alone
 * and the same file has been seen to load.
 */
export function verdictOn(run: TestRun, name: string): "passed" | "failed" | "died" | "absent" {
  if (run.kind === "unavailable") return "absent";
  if (run.kind !== "finished") return "died";
  const outcomes = testsNamed(run.tests, name).map(({ outcome }) => outcome);
  if (outcomes.includes("failed")) return "failed";
  return outcomes.includes("passed") ? "passed" : "absent";
}

function endingOf(run: TestRun): string | undefined {
  if (run.kind === "timed-out")
    return `The test did not end, and was stopped after ${Math.round(run.limitMs / 1000)} s.`;
  return run.kind === "crashed" ? `The run did not finish: ${run.reason}.` : undefined;
}
