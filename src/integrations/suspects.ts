import { count, listSome } from "../contract/words.js";
import { maskSecrets } from "../report/secrets.js";
import { isVisual } from "./error-text.js";
import { unmendedTests } from "./matrix/compare.js";
import { type Cell, failuresOf, isRed, keyOf } from "./matrix/types.js";
import { excuseFor, type Profile } from "./profile.js";
import type { CellRun, Results, Runner } from "./runner.js";
import type { Shot } from "./shots.js";
import { signatureOf } from "./signature.js";

export const clusterClasses = ["regression", "drift", "under-dev", "flake"] as const;
export type ClusterClass = (typeof clusterClasses)[number];

export interface Ruling {
  class: ClusterClass;
  reason: string;
  /** What the pixels showed. It starts the signature, since a runner words all failed screenshots alike. */
  mark?: string;
}

/** A red cell on its way to a class. */
export interface Suspect {
  cell: Cell;
  signature: string;
  shots: (Shot | null)[];
  /** How its retry ended. Absent where there was none. */
  retry?: "failed" | "failed-otherwise" | "no-result";
  ruling?: Ruling;
}

const mostChanged = 0.1;
const mostConcentrated = 0.3;
/** After so many cells of one signature in a row have failed again, the rest are taken to. */
const enoughRepeats = 10;
/** A retry with no result may have taken its whole time limit, so these end too. */
const enoughBlanks = 20;

export function suspectsOf({ matrix, shots }: Results, profile: Profile | undefined): Suspect[] {
  return matrix.cells.filter(isRed).map((cell) => {
    const reason = excuseFor(profile, cell);
    const ruling = reason ? ({ class: "under-dev", reason } as const) : undefined;
    return { cell, signature: maskedSignatureOf(cell), shots: shots[keyOf(cell)] ?? [], ruling };
  });
}

/** Secrets are masked first, since a normalised one no longer looks like a secret. */
function maskedSignatureOf(cell: Cell): string {
  return signatureOf({ ...cell, tests: cell.tests.map((test) => ({ ...test, errors: test.errors.map(maskSecrets) })) });
}

/** Reruns each cell alone, one after another. One that passes twice is a flake. Returns what it could not do. */
export async function retry(runner: Runner, suspects: Suspect[], onCell: (cell: Cell) => void): Promise<string[]> {
  const repeats = new Map<string, number>();
  const blanks = new Map<string, number>();
  const faults: string[] = [];
  let spared = 0;
  let givenUp = 0;
  for (const suspect of suspects.filter(({ ruling }) => !ruling)) {
    const { cell, signature } = suspect;
    const inARow = repeats.get(signature) ?? 0;
    if (inARow >= enoughRepeats) {
      spared += 1;
      continue;
    }
    if ((blanks.get(signature) ?? 0) >= enoughBlanks) {
      givenUp += 1;
      continue;
    }
    onCell(cell);
    const first = await rerun(runner, cell, 1);
    const run = first.kind === "green" ? await rerun(runner, cell, 2) : first;
    if (run.kind === "green") repeats.delete(signature);
    else if (run.kind === "ran" && isRed(run.cell)) repeats.set(signature, inARow + 1);

    if (run.kind === "green") suspect.ruling = { class: "flake", reason: "It passed twice when run alone." };
    else if (run.kind === "no-result" || !isRed(run.cell)) {
      suspect.retry = "no-result";
      faults.push(run.reason);
    } else if (maskedSignatureOf(run.cell) === signature) {
      suspect.retry = "failed";
      if (suspect.shots.includes(null)) suspect.shots = run.shots[keyOf(cell)] ?? suspect.shots;
    } else suspect.retry = "failed-otherwise";
    blanks.set(signature, suspect.retry === "no-result" ? (blanks.get(signature) ?? 0) + 1 : 0);
  }
  return [
    faults.length > 0 && `The retry of ${count(faults.length, "cell")} gave no result, the first because ${faults[0]}`,
    spared > 0 &&
      `Not retried: ${count(spared, "cell")}, after ${enoughRepeats} in a row with the same signature failed again.`,
    givenUp > 0 &&
      `Not retried: ${count(givenUp, "cell")}, after ${enoughBlanks} in a row with the same signature gave no result.`,
  ].filter((note) => note !== false);
}

/** A rerun in which a test that had failed was skipped shows nothing, however green the rest are. */
async function rerun(runner: Runner, cell: Cell, attempt: number): Promise<CellRun> {
  const run = await runner.cell(cell, attempt);
  if (run.kind !== "green") return run;
  const failed = new Set(failuresOf(cell).map(({ name }) => name));
  const unrun = unmendedTests(cell, run.cell).filter((name) => failed.has(name));
  return unrun.length > 0 ? { kind: "no-result", reason: `it did not run ${listSome(unrun)}` } : run;
}

/** Rules on all that code can. What is left has only screenshots whose pixels do not convict it. */
export function ruleByCode(suspect: Suspect): Ruling | undefined {
  const { cell, shots, retry } = suspect;
  const regression = (reason: string, mark?: string): Ruling => ({ class: "regression", reason, mark });
  const conviction = shots.map((shot) => shot && convict(shot)).find(Boolean);
  if (conviction) return regression(conviction.reason, conviction.mark);
  const onlyScreenshots =
    shots.length > 0 && failuresOf(cell).every(({ errors }) => errors.length > 0 && errors.every(isVisual));
  if (!onlyScreenshots) return regression("It fails, and nothing shows that the failure is harmless.");
  if (retry === "failed-otherwise") return regression("It failed in another way when run alone.");
  return shots.includes(null) ? regression("A screenshot differs, and its images were not found.") : undefined;
}

function convict({ change }: Shot): Omit<Ruling, "class"> | undefined {
  if (!change) return { mark: "resized", reason: "The screenshot is not the size of its golden." };
  if (change.changed > mostChanged)
    return { mark: "large change", reason: `${percent(change.changed)} of the pixels changed.` };
  if (change.changed === 0) return { mark: "no change", reason: "The images do not show why the test failed." };
  if (change.concentration <= mostConcentrated) return undefined;
  return {
    mark: "concentrated change",
    reason: `One region holds ${percent(change.concentration)} of the changed pixels.`,
  };
}

function percent(share: number): string {
  return `${Number((share * 100).toPrecision(3))}%`;
}
