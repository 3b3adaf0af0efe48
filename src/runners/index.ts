import { posix } from "node:path";
import type { ProofTest } from "../contract/finding.js";
import type { Snapshot } from "../repo/types.js";
import { succeeded } from "../sandbox/output.js";
import type { Workspace } from "../sandbox/types.js";
import { cargo } from "./cargo.js";
import { go } from "./go.js";
import { jest } from "./jest.js";
import { junit } from "./junit.js";
import { mocha } from "./mocha.js";
import { nodeTest } from "./node-test.js";
import { foldersWith, projectOf } from "./project.js";
import { pytest } from "./pytest.js";
import { failedFile, runAndRead } from "./results.js";
import { script } from "./script.js";
import { tsc } from "./tsc.js";
import type { Runner, RunRequest, Suite, TestRun } from "./types.js";
import { unittest } from "./unittest.js";
import { vitest } from "./vitest.js";

export type { Cause, Coverage, Suite, TestResult, TestRun } from "./types.js";

const runners: Runner[] = [nodeTest, vitest, jest, mocha, pytest, unittest, go, cargo, junit, tsc];
const suiteRunners = [...runners, script];

export const runnerIds: string[] = runners.map(({ id }) => id);

export function runnerNamed(id: string): Runner | undefined {
  return runners.find((runner) => runner.id === id);
}

/** The runners that can test this source file, best first. */
export function runnersFor(snapshot: Snapshot, file: string): { id: string; guidance: string }[] {
  const project = projectOf(snapshot);
  const fits = runners
    .filter(({ extensions }) => extensions.test(file))
    .map((runner) => ({ runner, fit: runner.fit(project, project.packageOf(file, runner.manifests)) }));
  return (["own", "built-in", "spare"] as const)
    .flatMap((rank) => fits.filter(({ fit }) => fit === rank))
    .map(({ runner: { id, guidance } }) => ({ id, guidance }));
}

export interface TestFileOptions extends Pick<RunRequest, "only" | "coverage" | "signal"> {
  timeoutMs?: number;
}

/** Writes a test into the workspace and runs it, frozen. The caller resets the workspace. */
export async function runTestFile(
  workspace: Workspace,
  test: ProofTest,
  options: TestFileOptions = {},
): Promise<TestRun> {
  const runner = runnerNamed(test.runner);
  if (!runner) return { kind: "unavailable", reason: `there is no runner named "${test.runner}"`, output: "" };
  await workspace.write(test.path, test.source);
  const [dir = "."] = await foldersWith(workspace, posix.dirname(test.path), runner.manifests);
  // These may first have to build every dependency.
  const timeoutMs = options.timeoutMs ?? ([go, cargo, junit].includes(runner) ? 600_000 : 120_000);
  const except = options.only && [test.failing, test.control].find((name) => name !== options.only);
  return runner.run(workspace, { ...options, except, dir, files: [test.path], frozen: [test.path], timeoutMs });
}

/** The project's existing tests, one suite for each package and runner. */
export function detectSuites(snapshot: Snapshot): Suite[] {
  const project = projectOf(snapshot);
  return suiteRunners.flatMap(({ id: runner, suites }) =>
    suites(project).map((suite) => ({ id: `${suite.dir}: ${suite.command}`, runner, ...suite })),
  );
}

export interface SuiteOptions extends Pick<RunRequest, "files" | "signal"> {
  timeoutMs?: number;
}

/** A file that does not load is a failed entry, so this is never `did-not-load`. The caller resets the workspace. */
export async function runSuite(workspace: Workspace, suite: Suite, options: SuiteOptions = {}): Promise<TestRun> {
  const runner = suiteRunners.find(({ id }) => id === suite.runner);
  if (!runner) return { kind: "unavailable", reason: `there is no runner named "${suite.runner}"`, output: "" };
  const request = { ...options, dir: suite.dir, suite, timeoutMs: options.timeoutMs ?? 1_200_000 };
  for (const build of suite.invocation?.builds ?? []) {
    const built = await runAndRead(workspace, request, { argv: ["sh", "-c", build] }, (execution) => {
      const failed = !succeeded(execution);
      return {
        complete: true,
        tests: [
          failed
            ? failedFile(".", execution.stdout + execution.stderr)
            : { file: ".", names: [build], outcome: "passed" },
        ],
      };
    });
    if (built.kind !== "finished" || built.tests[0]?.outcome === "failed") return built;
  }
  return runner.run(workspace, request);
}
