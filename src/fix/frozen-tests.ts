import { posix } from "node:path";
import { remember } from "../audit/memo.js";
import { trial, verdictOn } from "../audit/proof/trial.js";
import type { ProofTest } from "../contract/finding.js";
import { chunk, groupBy } from "../contract/lists.js";
import { selfAndParents } from "../repo/paths.js";
import { runnerNamed, type TestResult } from "../runners/index.js";
import { testsNamed } from "../runners/names.js";
import { foldersWith } from "../runners/project.js";
import { resultOf, testsOf } from "./baseline.js";
import type { Change, Regression } from "./regressions.js";
import type { Stage } from "./worktree.js";

/** Keeps a command line short on every system. */
const pathCharactersInARun = 6000;
const runTimeoutMs = 600_000;

/** Regression tests that no suite has just run are run together. Only one that does not pass then is run alone. */
export async function inFrozenTests({ after, baseline, frozen }: Change): Promise<Regression[]> {
  const runs = await Promise.all(baseline.suites.map(({ suite, timeoutMs }) => resultOf(after, suite, { timeoutMs })));
  const unseen = notPassedIn(
    runs.flatMap(({ run }) => testsOf(run)),
    frozen,
  );
  const suspects = unseen.length > 1 ? notPassedIn(await runTogether(after, unseen), unseen) : unseen;
  return (await Promise.all(suspects.map((test) => runAlone(after, test)))).flat();
}

function notPassedIn(results: TestResult[], tests: ProofTest[]): ProofTest[] {
  const byFile = groupBy(results, ({ file }) => file);
  // Go files a result under its folder. Maven files it under the build's, and names its class.
  const resultsOf = (path: string): TestResult[] =>
    byFile.get(path) ??
    (path.endsWith(".go") ? byFile.get(posix.dirname(path)) : undefined) ??
    [...selfAndParents(path), "."]
      .flatMap((folder) => byFile.get(folder) ?? [])
      .filter(({ name }) => name.split(" > ").includes(posix.parse(path).name));
  return tests.filter(({ path, failing, control }) =>
    [failing, control].some((name) => {
      const seen = testsNamed(resultsOf(path), name);
      return seen.length === 0 || seen.some(({ outcome }) => outcome !== "passed");
    }),
  );
}

/** One run for each runner and package. */
function runTogether(stage: Stage, tests: ProofTest[]): Promise<TestResult[]> {
  const work = () =>
    stage.lab.use(async (workspace) => {
      const results: TestResult[][] = [];
      for (const [id, ofRunner] of groupBy(tests, ({ runner }) => runner)) {
        const runner = runnerNamed(id);
        if (!runner) continue;
        const packages = new Map<ProofTest, string | undefined>();
        for (const test of ofRunner) {
          await workspace.write(test.path, test.source);
          packages.set(test, (await foldersWith(workspace, posix.dirname(test.path), runner.manifests))[0]);
        }
        for (const [dir, inPackage] of groupBy(ofRunner, (test) => packages.get(test) ?? ".")) {
          const paths = inPackage.map(({ path }) => path);
          for (const files of chunk(paths, pathCharactersInARun, ({ length }) => length)) {
            const request = { dir, files, frozen: files, timeoutMs: runTimeoutMs, signal: stage.session.signal };
            results.push(testsOf(await runner.run(workspace, request)));
          }
        }
      }
      return results.flat();
    });
  return remember(stage, ["together", tests], work, () => false);
}

function runAlone(stage: Stage, test: ProofTest): Promise<Regression[]> {
  const check = async (): Promise<Regression[]> => {
    const run = await stage.lab.use((workspace) => trial(workspace, test, { signal: stage.session.signal }));
    const name = [test.failing, test.control].find((each) => verdictOn(run, each) !== "passed");
    return name ? [{ what: `the regression test "${name}" in ${test.path} fails`, output: run.output }] : [];
  };
  const twice = async () => ((await check()).length > 0 ? check() : []);
  return remember(stage, ["frozen", test], twice, () => false);
}
