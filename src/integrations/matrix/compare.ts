import { groupBy } from "../../contract/lists.js";
import { type Cell, failuresOf, type TestResult } from "./types.js";

/** The names of the tests that passed before, and do not now. */
export function lostTests(before: Cell, now: Cell | undefined): string[] {
  return notPassing(passesOf(before), passesOf(now));
}

/**
 * The names of the tests that passed or failed before, and do not pass now. Runners list a failed hook or import as a
 * test, so a failure that is no longer listed counts as mended where other tests have passed in its place.
 */
export function unmendedTests(before: Cell, now: Cell | undefined): string[] {
  const ran = [...passesOf(before), ...failuresOf(before)];
  const [ranBefore, listed] = [namesOf(ran), namesOf(now?.tests ?? [])];
  const isReplaced = passesOf(now).some(({ name }) => !ranBefore.has(name));
  const required = ran.filter(({ name, status }) => status === "pass" || listed.has(name) || !isReplaced);
  return notPassing(required, passesOf(now));
}

/** Names may repeat, so they are counted. */
function notPassing(required: TestResult[], passes: TestResult[]): string[] {
  const passing = groupBy(passes, ({ name }) => name);
  return [...groupBy(required, ({ name }) => name)].flatMap(([name, { length }]) =>
    (passing.get(name)?.length ?? 0) < length ? name : [],
  );
}

function passesOf(cell: Cell | undefined): TestResult[] {
  return cell?.tests.filter(({ status }) => status === "pass") ?? [];
}

function namesOf(tests: TestResult[]): Set<string> {
  return new Set(tests.map(({ name }) => name));
}
