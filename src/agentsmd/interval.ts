import { groupBy, sum } from "../contract/lists.js";
import type { Coverage, Difference } from "./result.js";

/** Comments on one pull request share an author and a subject, so they are not independent trials. */
interface Clustered {
  pullRequest: number;
}

/**
 * The share of `items` that are covered, with a Wilson interval at the effective sample size: the number of independent
 * items that would give the variance seen between pull requests. Where none can be seen, each counts as one item.
 */
export function coverageOf<Item extends Clustered>(items: Item[], isCovered: (item: Item) => boolean): Coverage {
  const covered = items.filter(isCovered).length;
  const share = items.length === 0 ? 0 : covered / items.length;
  const shifts = shiftsOf(items, isCovered);
  const clusters = shifts.length;
  if (clusters < 2) return { covered, coverage: rounded(share), interval: [0, 1] };

  const variance = (dot(shifts, shifts) * (clusters - 1)) / clusters;
  const size = variance > 1e-12 ? Math.min((share * (1 - share)) / variance, items.length) : clusters;
  const pull = studentQuantile(clusters - 1) ** 2 / size;
  const middle = (share + pull / 2) / (1 + pull);
  const reach = Math.sqrt(pull * share * (1 - share) + pull ** 2 / 4) / (1 + pull);
  return { covered, coverage: rounded(share), interval: [rounded(middle - reach), rounded(middle + reach)] };
}

/** How much more `first` covers than `second`, by Newcombe's method for paired shares. */
export function differenceOf<Item extends Clustered>(
  items: Item[],
  first: (item: Item) => boolean,
  second: (item: Item) => boolean,
): Difference {
  const [a, b] = [coverageOf(items, first), coverageOf(items, second)];
  const [ofA, ofB] = [shiftsOf(items, first), shiftsOf(items, second)];
  const spread = Math.sqrt(dot(ofA, ofA) * dot(ofB, ofB));
  // Shrunk, since a few pull requests agree perfectly by chance, and the interval would then have no width.
  const correlation = spread > 1e-12 ? (dot(ofA, ofB) / spread) * (1 - 2 / ofA.length) : 0;
  const reach = (x: number, y: number): number => Math.sqrt(x ** 2 + y ** 2 - 2 * correlation * x * y);
  const difference = a.coverage - b.coverage;
  const low = difference - reach(a.coverage - a.interval[0], b.interval[1] - b.coverage);
  const high = difference + reach(a.interval[1] - a.coverage, b.coverage - b.interval[0]);
  return { difference: rounded(difference), interval: [rounded(Math.max(low, -1)), rounded(Math.min(high, 1))] };
}

/** The jackknife: for each pull request, how far the share would fall if it were left out. */
function shiftsOf<Item extends Clustered>(items: Item[], isCovered: (item: Item) => boolean): number[] {
  const share = items.filter(isCovered).length / items.length;
  const clusters = [...groupBy(items, ({ pullRequest }) => pullRequest).values()];
  return clusters.map(
    (cluster) => (cluster.filter(isCovered).length - share * cluster.length) / (items.length - cluster.length || 1),
  );
}

function dot(a: number[], b: number[]): number {
  return sum([...a.entries()], ([index, value]) => value * (b[index] ?? 0));
}

/** The 97.5th percentile of Student's t: from the table for few degrees of freedom, then by Fisher's expansion. */
function studentQuantile(freedom: number): number {
  return (
    [12.706, 4.303, 3.182, 2.776][freedom - 1] ?? 1.96 + 2.372 / freedom + 2.823 / freedom ** 2 + 2.556 / freedom ** 3
  );
}

function rounded(share: number): number {
  return Math.round(share * 10_000) / 10_000 + 0;
}
