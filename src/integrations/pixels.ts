import pixelmatch from "pixelmatch";
import { PNG } from "pngjs";

/** A change of less than this is invisible: about five levels of grey. */
const threshold = 0.02;
const mostPixels = 50_000_000;

export interface Change {
  /** The share of all pixels that changed. */
  changed: number;
  /** The share of the changed pixels that the largest connected region holds. */
  concentration: number;
}

export type Comparison = ({ kind: "compared"; diff: Buffer } & Change) | { kind: "resized" } | { kind: "unreadable" };

export function compareImages(beforePng: Buffer, afterPng: Buffer): Comparison {
  const [before, after] = [decode(beforePng), decode(afterPng)];
  if (!before || !after) return { kind: "unreadable" };
  const { width, height } = before;
  if (after.width !== width || after.height !== height) return { kind: "resized" };

  const diff = new PNG({ width, height });
  const changed = pixelmatch(before.data, after.data, diff.data, width, height, { threshold, includeAA: true });
  // Changed pixels are drawn in red, over a copy in grey.
  const isChanged = new Uint8Array(width * height);
  for (let at = 0; at < isChanged.length; at++) isChanged[at] = Number(diff.data[at * 4] !== diff.data[at * 4 + 1]);
  return {
    kind: "compared",
    diff: PNG.sync.write(diff),
    changed: changed / (width * height),
    concentration: changed === 0 ? 0 : largestRegion(isChanged, width, changed) / changed,
  };
}

function decode(png: Buffer): PNG | undefined {
  try {
    const pixels = png.readUInt32BE(16) * png.readUInt32BE(20);
    return pixels > 0 && pixels <= mostPixels ? PNG.sync.read(png) : undefined;
  } catch {
    return undefined;
  }
}

/** Pixels that touch at a corner are connected. Clears `isChanged`. */
function largestRegion(isChanged: Uint8Array, width: number, total: number): number {
  const queue = new Int32Array(total);
  let largest = 0;
  for (let start = isChanged.indexOf(1); start >= 0; start = isChanged.indexOf(1, start)) {
    isChanged[start] = 0;
    queue[0] = start;
    let size = 1;
    for (let done = 0; done < size; done++) {
      const at = queue[done] as number;
      const [left, right] = [at % width > 0 ? -1 : 0, at % width < width - 1 ? 1 : 0];
      for (let row = at - width; row <= at + width; row += width) {
        for (let next = row + left; next <= row + right; next++) {
          if (!isChanged[next]) continue;
          isChanged[next] = 0;
          queue[size++] = next;
        }
      }
    }
    largest = Math.max(largest, size);
  }
  return largest;
}
