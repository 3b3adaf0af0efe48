import { notWorthReading } from "../repo/omissions.js";
import type { Repository } from "../repo/types.js";
import { listWorkTree } from "../repo/work-tree.js";
import { readSource, stampOf } from "./source.js";
import type { StoredFile } from "./store.js";
import type { Graph } from "./types.js";
import { type BuildOptions, type Tree, updateStore } from "./update.js";
import { viewOf } from "./view.js";

export interface BuildSummary {
  files: number;
  symbols: number;
  imports: number;
  calls: number;
  /** Files that this build had to parse, and to link. */
  parsed: number;
  relinked: number;
}

export type BuiltGraph = Graph & { summary: BuildSummary };

/** The graph of these files. `hash` is `hashContent` of a file's bytes. A `Snapshot` fits `source`. */
export function buildGraph(
  source: { dir: string; files: readonly { path: string; hash: string }[] },
  options: BuildOptions,
): Promise<BuiltGraph> {
  const hashes = new Map(source.files.map(({ path, hash }) => [path, hash]));
  const reuse = (file: StoredFile) => (hashes.get(file.path) === file.hash ? file : undefined);
  return graphOf({ dir: source.dir, paths: [...hashes.keys()], reuse }, options);
}

/** The graph of the working tree as it is now, read in place. Files whose size and times are unchanged are not read. */
export async function graphOfRepository(repository: Repository, options: BuildOptions): Promise<BuiltGraph> {
  const { entries } = await listWorkTree(repository, []);
  function reuse(file: StoredFile) {
    if (file.stamp !== undefined && file.stamp === stampOf(repository.root, file.path)) return file;
    const source = readSource(repository.root, file.path);
    if (!source.bytes || source.hash !== file.hash) return undefined;
    return source.stamp === undefined ? file : { ...file, stamp: source.stamp };
  }
  // Bundles and lock files, as far as their names tell.
  const paths = entries.map(({ path }) => path).filter((path) => !notWorthReading(path, "", 0, true));
  return graphOf({ dir: repository.root, paths, reuse }, options);
}

async function graphOf(tree: Tree, options: BuildOptions): Promise<BuiltGraph> {
  const { store, parsed, relinked } = await updateStore(tree, options);
  const summary = { files: 0, symbols: 0, imports: 0, calls: 0, parsed, relinked };
  for (const { counts, failure } of store.files.values()) {
    if (failure === undefined) summary.files++;
    summary.symbols += counts.symbols;
    summary.imports += counts.imports;
    summary.calls += counts.calls;
  }
  return { ...viewOf(store), summary };
}
