// Shares and rates with 95% intervals.
import { sum } from "../../dist/contract/lists.js";

const z = 1.96;

/** The share of `items` that pass `test`, with Wilson's interval. Unequal weights widen it, by Kish's effective size. */
export function share(items, test, weightOf = () => 1) {
  const total = sum(items, weightOf);
  if (total === 0) return null;
  const value = sum(items.filter(test), weightOf) / total;
  const size = total ** 2 / sum(items, (item) => weightOf(item) ** 2);
  const middle = value + z ** 2 / (2 * size);
  const margin = z * Math.sqrt((value * (1 - value)) / size + z ** 2 / (4 * size ** 2));
  const scale = 1 + z ** 2 / size;
  const [low, high] = [middle - margin, middle + margin].map((end) => Math.min(1, Math.max(0, end / scale)));
  return { count: items.filter(test).length, of: items.length, value, low, high };
}

/** A cost for each real bug, of which there are `bugs` times the share `real`. The interval is that of the share. */
export function costPerBug(cost, bugs, real) {
  if (cost === null || !real?.value) return null;
  return { value: cost / (bugs * real.value), low: cost / (bugs * real.high), high: cost / (bugs * real.low) };
}
