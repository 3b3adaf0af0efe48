import { existsSync, readdirSync } from "node:fs";
import { join, posix } from "node:path";
import ignore, { type Ignore } from "ignore";
import { addTo, cached, cachedBriefly } from "../../graph/collections.js";
import { selfAndParents } from "../../repo/paths.js";
import { readText } from "../../repo/text.js";
import type { Snapshot, SnapshotFile } from "../../repo/types.js";

/** Code there is often broken on purpose, or is someone else's. */
const notOwnCode =
  /(^|\/)(_*fixtures?_*|test[-_]?(data|fixtures|cases)|tests?\/(data|ui|resources)|vendor|third[-_]party|node_modules)\/|\{\{/i;

export function isOwnCode(path: string): boolean {
  return !notOwnCode.test(path);
}

/** Nearest first, ending with `.`. */
export function foldersAbove(path: string): string[] {
  return path === "." ? [] : [...selfAndParents(path).slice(1), "."];
}

/** A snapshot, indexed for the questions that toolchains ask of it. Paths are relative to the repository. */
export class Project {
  /** The files that checks report on: in scope, and neither fixtures nor vendored. */
  readonly subjects = new Map<string, SnapshotFile>();
  private readonly readable: Set<string>;
  private readonly names = new Map<string, string[]>();
  private readonly occupied = new Set<string>();
  private readonly rules = new Map<string, Ignore>();
  private readonly texts = new Map<string, string>();
  private readonly lines = new Map<string, string[]>();
  private readonly lacking = new Map<string, boolean>();

  constructor(readonly snapshot: Snapshot) {
    this.readable = new Set(snapshot.files.map(({ path }) => path));
    for (const file of snapshot.files) {
      addTo(this.names, posix.dirname(file.path), posix.basename(file.path));
      if (!file.inScope || !isOwnCode(file.path)) continue;
      this.subjects.set(file.path, file);
      for (const dir of foldersAbove(file.path)) this.occupied.add(dir);
    }
  }

  has(path: string): boolean {
    return this.readable.has(path);
  }

  /** Empty for a file that is not there. */
  text(dir: string, name = ""): string {
    const path = posix.join(dir, name);
    return this.readable.has(path) ? cachedBriefly(this.texts, path, () => readText(this.snapshot, path)) : "";
  }

  line(file: string, line: number): string {
    return cachedBriefly(this.lines, file, () => this.text(file).split("\n"))[line - 1] ?? "";
  }

  namesIn(dir: string, pattern: RegExp): string[] {
    return (this.names.get(dir) ?? []).filter((name) => pattern.test(name));
  }

  foldersNamed(name: string): string[] {
    return [...this.names.keys()].filter((dir) => posix.basename(dir) === name);
  }

  isWorthChecking(dir: string): boolean {
    return this.occupied.has(dir);
  }

  /** Groups the subjects whose path matches `source` by the nearest folder with a `manifest`, or else under `orElse`. */
  packages(source: RegExp, manifest: RegExp, orElse?: string): [dir: string, files: SnapshotFile[]][] {
    const homes = new Set([...this.names.keys()].filter((dir) => this.namesIn(dir, manifest).length > 0));
    const groups = new Map<string, SnapshotFile[]>();
    for (const file of this.subjects.values()) {
      const home = source.test(file.path) && (foldersAbove(file.path).find((dir) => homes.has(dir)) ?? orElse);
      if (home) addTo(groups, home, file);
    }
    return [...groups].sort(([a], [b]) => (a < b ? -1 : 1));
  }

  /** Whether the copy may lack a path that a working checkout has: ignored, withheld, or in an absent submodule. */
  mayLack(path: string): boolean {
    if (this.readable.has(path)) return false;
    if (/^(\/|\.\.(\/|$))/.test(path)) return true;
    if (selfAndParents(path).some((part) => this.snapshot.absent.includes(part))) return true;
    if (existsSync(join(this.snapshot.repository.root, path))) return !existsSync(join(this.snapshot.dir, path));
    return foldersAbove(path).some((dir) => this.rulesIn(dir).ignores(posix.relative(dir, path)));
  }

  /** Whether a working checkout may have source with this ending, in or below `dir`, that the copy does not. */
  mayLackSource(dir: string, ending: string): boolean {
    return cached(this.lacking, `${ending} ${dir}`, () => this.findLackingSource(dir, ending));
  }

  private findLackingSource(dir: string, ending: string): boolean {
    if (this.snapshot.absent.some((path) => foldersAbove(path).includes(dir))) return true;
    const rules = [dir, ...foldersAbove(dir)].flatMap((folder) => this.text(folder, ".gitignore").split("\n"));
    const isGenerated = (rule: string) => rule.trim().endsWith(ending) || /(^|\/)_*gen(erated)?_*\/?$/.test(rule);
    if (rules.some((rule) => !/^([#!]|_cgo|_testmain)/.test(rule) && isGenerated(rule))) return true;
    const origin = join(this.snapshot.repository.root, dir);
    const names = existsSync(`${origin}/.`) ? readdirSync(origin) : [];
    return names.some((name) => name.endsWith(ending) && this.mayLack(posix.join(dir, name)));
  }

  private rulesIn(dir: string): Ignore {
    const rules = this.rules.get(dir) ?? ignore({ allowRelativePaths: true }).add(this.text(dir, ".gitignore"));
    this.rules.set(dir, rules);
    return rules;
  }
}
