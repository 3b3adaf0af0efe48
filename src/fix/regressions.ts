import { posix } from "node:path";
import type { ProofTest } from "../contract/finding.js";
import { groupBy } from "../contract/lists.js";
import type { CheckRun } from "../contract/result.js";
import { runnerNamed, type Suite, type TestResult, type TestRun } from "../runners/index.js";
import { wholeFile } from "../runners/results.js";
import { type Baseline, commandIn, passedIn, resultOf, runOnce, staticsOf, testsOf } from "./baseline.js";
import { inFrozenTests } from "./frozen-tests.js";
import type { Stage } from "./worktree.js";

/** Something that held before a change and does not after it. */
export interface Regression {
  what: string;
  file?: string;
  output?: string;
}

export interface Change {
  before: Stage;
  after: Stage;
  baseline: Baseline;
  /** The edited files. */
  files: string[];
  /** Every regression test so far, the change's own included. */
  frozen: ProofTest[];
}

/** Compares test by test and diagnostic by diagnostic. It stops at the first kind of check that finds any. */
export async function regressionsOf(change: Change): Promise<Regression[]> {
  for (const find of [inBlastRadius, inSuites, inFrozenTests, inChecks]) {
    const found = await find(change);
    if (found.length > 0) return found;
  }
  return [];
}

/** The tests that reach the edited files, where they are few enough to fail sooner than their suite would. */
async function inBlastRadius({ before, after, baseline, files }: Change): Promise<Regression[]> {
  const nearest = before.graph.testsFor(files).map(({ file }) => file);
  for (const { suite, timeoutMs } of baseline.suites) {
    const passing = testsOf((await resultOf(before, suite)).run).filter(({ outcome }) => outcome === "passed");
    const homes = new Set(passing.map(({ file }) => file));
    const suits = runnerNamed(suite.runner)?.extensions;
    const chosen = nearest.filter((file) => suits?.test(file) && (homes.has(file) || homes.has(posix.dirname(file))));
    if (chosen.length === 0 || chosen.length > homes.size / 2) continue;

    const run = (stage: Stage): Promise<TestRun> => runOnce(stage, suite, { files: chosen, timeoutMs });
    let suspects = passing;
    for (let runs = 0; runs < 2 && suspects.length > 0; runs++) {
      const failed = testsOf(await run(after)).filter(({ outcome }) => outcome === "failed");
      const ids = new Set(suspects.map(({ id }) => id));
      suspects = failed.filter(({ id }) => ids.has(id));
    }
    if (suspects.length === 0) continue;
    const control = passedIn(await run(before));
    const broken = suspects.filter(({ id }) => control.has(id));
    if (broken.length > 0) return broken.map(failureOf);
  }
  return [];
}

async function inSuites(change: Change): Promise<Regression[]> {
  const found = change.baseline.suites.map(({ suite, timeoutMs }) => inSuite(change, suite, timeoutMs));
  return (await Promise.all(found)).flat();
}

async function inSuite({ before, after, frozen }: Change, suite: Suite, timeoutMs: number): Promise<Regression[]> {
  const earlier = (await resultOf(before, suite, { timeoutMs })).run;
  const expected = [...passedIn(earlier)];
  if (expected.length === 0) return [];
  const { run } = await resultOf(after, suite, { expected, timeoutMs });
  const passed = passedIn(run);
  const lost = expected.filter((id) => !passed.has(id));

  // A new regression test must not turn the suite red either, as it would if its runner were not the suite's.
  const added = new Set(frozen.map(({ path }) => path).filter((path) => !before.source.file(path)));
  const misfits = testsOf(run).filter(({ file, outcome }) => outcome === "failed" && added.has(file));
  if (lost.length === 0) return misfits.map(failureOf);

  // A test that does not pass again without the change is flaky, or has a new name each time.
  const control = passedIn(await runOnce(before, suite, { timeoutMs }));
  const broken = lost.filter((id) => control.has(id));
  if (broken.length === 0) return misfits.map(failureOf);
  if (run.kind !== "finished") return [{ what: `${commandIn(suite)} no longer finishes`, output: run.output }];
  const now = new Map(run.tests.map((test) => [test.id, test]));
  const unloaded = run.tests.filter(({ name }) => name === wholeFile);
  return broken.map((id) => {
    const test = now.get(id);
    if (test?.outcome === "failed") return failureOf(test);
    return { what: `the test "${id}" no longer runs`, output: unloaded[0]?.message };
  });
}

/** A check keeps this many diagnostics, so beyond it an old one can come into view. */
const mostDiagnostics = 200;

async function inChecks({ before, after, baseline, files, frozen }: Change): Promise<Regression[]> {
  const [earlier, now] = [await staticsOf(before, baseline), await staticsOf(after, baseline)];
  const tests = new Set(frozen.map(({ path }) => path));
  const fromTools = now.checks.flatMap((check): Regression[] => {
    const old = earlier.checks.find(
      ({ tool, dir, command }) => tool === check.tool && dir === check.dir && command === check.command,
    );
    if (!old || !gaveResult(old)) return [];
    if (!gaveResult(check)) {
      const isNamed = (file: string): boolean => check.output.includes(posix.basename(file));
      const file = files.some(isNamed) ? undefined : [...tests].findLast(isNamed);
      return [{ what: `${commandIn(check)} now fails`, file, output: check.output || check.reason }];
    }
    // A linter's taste in a frozen test is nothing that a fix could mend, but the project must still build.
    const excused = ["build", "typecheck"].includes(check.tool) ? new Set() : tests;
    const counted = check.diagnostics.filter(
      ({ kind, file }) => kind === "error" || (!excused.has(file) && old.diagnostics.length < mostDiagnostics),
    );
    return newAmong(counted, old.diagnostics, ({ file, code, message }) => [file, code, message]).map(
      ({ file, line, message }) => ({ what: `${check.tool} now reports ${file}:${line}: ${message}`, file }),
    );
  });
  const ofRules = ({ reports }: typeof now) =>
    reports
      .flat()
      .filter(({ source, category, file }) => source.startsWith("rule:") && category === "compile" && !tests.has(file));
  const fromRules = newAmong(ofRules(now), ofRules(earlier), ({ file, source, title }) => [file, source, title]);
  return [
    ...fromTools,
    ...fromRules.map(({ file, startLine, title }) => ({ what: `${file}:${startLine}: ${title}`, file })),
  ];
}

export function gaveResult({ outcome }: CheckRun): boolean {
  return outcome === "passed" || outcome === "found";
}

/** Each old item excuses one like it. Numbers are ignored, since messages cite lines and lines move. */
function newAmong<Item>(items: Item[], old: Item[], partsOf: (item: Item) => (string | undefined)[]): Item[] {
  const keyOf = (item: Item): string => {
    const [file, code, text] = partsOf(item);
    return JSON.stringify([file, code, text?.replace(/\b\d+\b/g, "0")]);
  };
  const excuses = groupBy(old, keyOf);
  return items.filter((item) => excuses.get(keyOf(item))?.pop() === undefined);
}

function failureOf({ id, file, message }: TestResult): Regression {
  return { what: `the test "${id}" fails`, file, output: message };
}
