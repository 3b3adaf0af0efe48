import { readdirSync, readFileSync } from "node:fs";
import { join, posix, relative } from "node:path";
import { hashContent } from "../contract/hash.js";
import { testData } from "../runners/project.js";

const sideShow = /(^|\/)(\.[^/]+|docs?|website|examples?|samples?|demos?|templates?|bench(marks?)?|third[_-]party)\//;

/** The files of a snapshot's folder. Unlike the snapshot's own list, it has the lock files. */
export class Tree {
  readonly #paths: Set<string>;

  constructor(private readonly dir: string) {
    const files = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    this.#paths = new Set(files.map(({ parentPath, name }) => relative(dir, join(parentPath, name))).sort());
  }

  has(folder: string, name: string): boolean {
    return this.#paths.has(posix.join(folder, name));
  }

  /** Empty when there is no such file. */
  text(folder: string, name: string): string {
    return this.has(folder, name) ? readFileSync(join(this.dir, folder, name), "utf8") : "";
  }

  matching(pattern: RegExp): string[] {
    return [...this.#paths].filter((path) => pattern.test(path));
  }

  /** The folders that hold such a file, shallowest first, without examples, docs and test data. */
  packages(manifest: RegExp, folderOf: (path: string) => string = posix.dirname): string[] {
    const own = this.matching(manifest).filter((path) => !testData.test(path) && !sideShow.test(path));
    const depth = (dir: string) => (dir === "." ? 0 : dir.split("/").length);
    return [...new Set(own.map((path) => folderOf(path)))].sort((a, b) => depth(a) - depth(b));
  }

  hashes(pattern: RegExp): [path: string, hash: string][] {
    return this.matching(pattern).map((path) => [path, hashContent(readFileSync(join(this.dir, path)))]);
  }
}
