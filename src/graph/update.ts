import { packagePath } from "../contract/package.js";
import type { ExtractTask } from "./child.js";
import { languageOf } from "./languages/index.js";
import { mapInChildren } from "./pool.js";
import { relink } from "./relink.js";
import { readSource } from "./source.js";
import { failedFile, readStore, type Store, type StoredFile, writeStore } from "./store.js";

export interface BuildOptions {
  cacheDir: string;
  signal?: AbortSignal;
}

export interface Tree {
  dir: string;
  paths: string[];
  /** Returns the stored file, restamped if need be, when its content is still the same. */
  reuse(file: StoredFile): StoredFile | undefined;
}

export interface Update {
  store: Store;
  parsed: number;
  relinked: number;
}

/** Brings the store in `cacheDir` up to date with the tree. */
export async function updateStore({ dir, paths, reuse }: Tree, { cacheDir, signal }: BuildOptions): Promise<Update> {
  signal?.throwIfAborted();
  const previous = readStore(cacheDir);
  const sorted = [...paths].sort();
  const codePaths = sorted.filter((path) => languageOf(path));
  const otherPaths = sorted.filter((path) => !languageOf(path));
  const kept = codePaths.map((path) => {
    const file = previous.files.get(path);
    return file && reuse(file);
  });
  const changedManifests = previous.manifests
    .filter(([path, hash]) => {
      const source = readSource(dir, path);
      return hash !== (source.bytes ? source.hash : "");
    })
    .map(([path]) => path);

  const unchanged =
    changedManifests.length === 0 &&
    kept.length === previous.files.size &&
    kept.every((file) => file && file === previous.files.get(file.path)) &&
    otherPaths.join("\0") === previous.otherPaths.join("\0");
  if (unchanged) return { store: previous, parsed: 0, relinked: 0 };

  const tasks = codePaths.filter((_, index) => !kept[index]).map((path) => ({ dir, path }));
  const extracted = await extractFiles(tasks, signal);
  const files = new Map(codePaths.map((path, index) => [path, (kept[index] ?? extracted.get(path)) as StoredFile]));
  const { store, relinked } = relink(previous, { dir, files, otherPaths, changedManifests });
  writeStore(cacheDir, store);
  return { store, parsed: tasks.length, relinked };
}

async function extractFiles(tasks: ExtractTask[], signal?: AbortSignal): Promise<Map<string, StoredFile>> {
  const outcomes = await mapInChildren<ExtractTask, StoredFile>(packagePath("dist/graph/child.js"), tasks, { signal });
  return new Map(
    outcomes.map((outcome, index) => {
      const { dir, path } = tasks[index] as ExtractTask;
      if (outcome.kind === "done") return [path, outcome.value];
      // A signal from outside says nothing about the file, so that failure is not remembered.
      const source = /SIG(KILL|TERM|INT|HUP)/.test(outcome.reason) ? { reason: outcome.reason } : readSource(dir, path);
      return [path, failedFile(path, source, `the parser crashed: ${outcome.reason}`)];
    }),
  );
}
