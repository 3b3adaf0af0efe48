import { existsSync, mkdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bounds } from "../contract/bounds.js";
import { hashContent } from "../contract/hash.js";
import { isInside } from "../sandbox/files.js";
import { isVisual } from "./error-text.js";
import { type Cell, failuresOf, keyOf, type TestResult } from "./matrix/types.js";
import type { Change } from "./pixels.js";
import type { Profile } from "./profile.js";

/** A golden and the screenshot that failed against it. The images are names in the album's folder. */
export interface Shot {
  before: string;
  after: string;
  /** Both are absent where the sizes differ. */
  diff?: string;
  change?: Change;
}

/** The screenshots of the red cells, by each cell's key. One whose images were not found is null. */
export type Shots = Record<string, (Shot | null)[]>;

/** `isExact` marks a path that the profile gave, which is relative to the repository. */
export type ReadFile = (path: string, isExact: boolean) => Promise<Buffer | undefined>;

type Pair = [golden: string, screenshot: string];

const longestPath = 4096;

/** Finds and compares the images of failed screenshots, and keeps them in a folder under their hashes. */
export class Album {
  readonly #compared = new Map<string, Shot | null>();

  constructor(
    readonly dir: string,
    private readonly profile: Profile | undefined,
  ) {}

  async collect(cells: Cell[], read: ReadFile): Promise<Shots> {
    const shots: Shots = {};
    for (const cell of cells) {
      const found: (Shot | null)[] = [];
      const failures = failuresOf(cell);
      for (const test of failures) {
        const visual = test.errors.filter(isVisual);
        const attached = attachedPairs(test);
        const isExact = attached.length === 0 && visual.length > 0;
        const pairs = isExact ? this.#profilePairs(cell, test, failures.length > 1) : attached;
        for (const [before, after] of pairs)
          found.push(await this.#compare(await read(before, isExact), await read(after, isExact)));
        for (const _unpaired of visual.slice(pairs.length)) found.push(null);
      }
      if (found.length > 0) shots[keyOf(cell)] = found;
    }
    return shots;
  }

  /** The places that the profile's patterns give, if they tell this test's images from the others'. */
  #profilePairs(cell: Cell, { name }: TestResult, hasOthers: boolean): Pair[] {
    if (!this.profile) return [];
    const patterns = [this.profile.goldens, this.profile.failureImages];
    const isAmbiguous = hasOthers && !patterns.every((pattern) => pattern.includes("{test}"));
    if (isAmbiguous || !patterns.every((pattern) => pattern.endsWith(".png"))) return [];
    const values = { host: cell.host, scenario: cell.scenario, test: name };
    const fill = (pattern: string) =>
      pattern.replace(/\{(host|scenario|test)\}/g, (_, key: keyof typeof values) => values[key]);
    return [[fill(this.profile.goldens), fill(this.profile.failureImages)]];
  }

  async #compare(before: Buffer | undefined, after: Buffer | undefined): Promise<Shot | null> {
    if (!before || !after) return null;
    const key = hashContent(before) + hashContent(after);
    const known = this.#compared.get(key);
    if (known !== undefined) return known;
    const comparison = (await import("./pixels.js")).compareImages(before, after);
    if (comparison.kind === "unreadable") return null;
    const shot: Shot = { before: this.#keep(before), after: this.#keep(after) };
    if (comparison.kind === "compared") {
      shot.diff = this.#keep(comparison.diff);
      shot.change = { changed: comparison.changed, concentration: comparison.concentration };
    }
    this.#compared.set(key, shot);
    return shot;
  }

  #keep(png: Buffer): string {
    const name = `${hashContent(png).slice(0, 20)}.png`;
    mkdirSync(this.dir, { recursive: true });
    writeFileSync(join(this.dir, name), png);
    return name;
  }
}

/** Playwright attaches the golden by its own path, just before the screenshot. */
function attachedPairs({ attachments = [] }: TestResult): Pair[] {
  const images = attachments.filter((path) => /(?<!-(diff|previous))\.png$/i.test(path));
  const listed = new Set(images);
  return images.flatMap((after, index): Pair[] => {
    if (!/-actual\.png$/i.test(after)) return [];
    const beside = after.replace(/-actual(?=\.png$)/i, "-expected");
    const before = listed.has(beside) ? beside : images[index - 1];
    return before && !/-actual\.png$/i.test(before) ? [[before, after]] : [];
  });
}

export function imagesOf({ before, after, diff }: Shot): string[] {
  return diff ? [before, after, diff] : [before, after];
}

/**
 * Reads a file that a report names, but only inside these folders. A report from another machine has that machine's
 * paths, so each is also tried without its leading folders, down to the last one.
 */
export function readerWithin(folders: string[]): ReadFile {
  const roots = folders.map((folder) => realpathSync(folder));
  return async (path, isExact) => {
    if (path.length > longestPath) return undefined;
    const parts = path.split(/[/\\]/);
    const starts = isExact ? 1 : Math.max(parts.length - 1, 1);
    const tails = parts.slice(0, starts).map((_, index) => parts.slice(index).join("/"));
    const found = tails
      .flatMap((tail) => roots.toReversed().map((root) => join(root, tail)))
      .filter((candidate) => existsSync(candidate))
      .map((candidate) => realpathSync(candidate))
      .find((real) => roots.some((root) => isInside(real, root)) && statSync(real).isFile());
    return found === undefined || statSync(found).size > bounds.dataBytes ? undefined : readFileSync(found);
  };
}
