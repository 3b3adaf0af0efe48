import type { Patched } from "../audit/proof/admission.js";
import { listSome } from "../contract/words.js";
import { presentable } from "./ledger.js";
import { lostTests, unmendedTests } from "./matrix/compare.js";
import { type Cell, type CellId, failuresOf, keyOf, type Matrix, nameOf } from "./matrix/types.js";
import type { CellRun, Runner } from "./runner.js";

/** Why not every one of these cells is green when run alone with the patch. Undefined if all are. */
export async function whyStillRed(runner: Runner, cells: CellId[], patch: Patched): Promise<string | undefined> {
  for (const cell of cells) {
    const run = await runner.cell(cell, 1, patch);
    if (run.kind !== "green") return `With the patch, ${describe(cell, run)}`;
  }
  return undefined;
}

/**
 * Runs the full matrix with the patch, and compares it with the baseline test by test. The repaired cells must pass
 * every test that they ran before. A cell that got worse is forgiven only if it then passes twice alone.
 */
export async function whyMatrixWorse(
  runner: Runner,
  baseline: Matrix,
  repaired: CellId[],
  patch: Patched,
): Promise<string | undefined> {
  const run = await runner.full(patch);
  if (run.kind === "no-result") return `With the patch, the full run gave no matrix: ${run.reason}`;
  const after = new Map(run.matrix.cells.map((cell) => [keyOf(cell), cell]));
  const mustPass = new Set(repaired.map(keyOf));

  for (const before of baseline.cells) {
    const isRepaired = mustPass.has(keyOf(before));
    const now = after.get(keyOf(before));
    const lost = isRepaired ? unmendedTests(before, now) : lostTests(before, now);
    if (lost.length === 0 && (now?.status === "pass" || (before.status !== "pass" && !isRepaired))) continue;
    const name = nameOf(before);
    const failed = new Set(now ? failuresOf(now).map((test) => test.name) : []);
    const unrun = lost.filter((test) => !failed.has(test));
    // A runner may leave the rest of a group unrun after a failure, and that failure may be a flake.
    if (!now || (unrun.length > 0 && failed.size === 0))
      return `With the patch, ${name} no longer runs ${listSome(unrun) || "at all"}.`;
    if (isRepaired) return `With the patch, ${name} passes alone, but not in the full matrix.\n${errorsOf(now)}`;
    const fault = await whyWorseAlone(runner, before, patch);
    if (fault) return `The patch breaks another cell: ${fault}`;
  }
  return undefined;
}

async function whyWorseAlone(runner: Runner, before: Cell, patch: Patched): Promise<string | undefined> {
  for (const attempt of [1, 2]) {
    const alone = await runner.cell(before, attempt, patch);
    if (alone.kind === "no-result") return describe(before, alone);
    const lost = lostTests(before, alone.cell);
    if (alone.kind === "ran" && (before.status === "pass" || lost.length > 0)) return describe(before, alone);
    if (lost.length > 0) return `alone, ${nameOf(before)} does not run ${listSome(lost)}.`;
  }
  return undefined;
}

function describe(cell: CellId, run: Exclude<CellRun, { kind: "green" }>): string {
  return `${nameOf(cell)} is not green: ${run.reason}.\n${run.kind === "ran" ? errorsOf(run.cell) : ""}`.trim();
}

function errorsOf(cell: Cell): string {
  return presentable(failuresOf(cell).flatMap(({ errors }) => errors));
}
