import { posix } from "node:path";
import { addTo, cached } from "../../collections.js";
import type { ResolvedModule } from "./dialect.js";

/** The folder of a path, with "" for the root. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** The file's folder and each one above it, ending with the root. */
export function foldersAbove(path: string): string[] {
  const folder = folderOf(path);
  return folder ? [folder, ...foldersAbove(folder)] : [""];
}

export function joinPath(...parts: string[]): string {
  return posix.join(".", ...parts).replace(/^\.$|^\.\/$|\/$/, "");
}

export function filesNamed(paths: Iterable<string>, name: string): string[] {
  return [...paths].filter((path) => posix.basename(path) === name);
}

/**
 * Finds a file on a search path that only the build knows. One that lies under a folder above the importer, or under
 * one of its `conventional` folders, is certain. The only file whose path ends that way is a guess.
 */
export function searchPath(paths: ReadonlySet<string>, conventional: string[]) {
  // By the file's name, and by that with its folder's, since thousands of files may share a name.
  const byEnding = new Map<string, string[]>();
  const endingOf = (path: string) => path.split("/").slice(-2).join("/");
  for (const path of paths)
    for (const key of new Set([posix.basename(path), endingOf(path)])) addTo(byEnding, key, path);
  const found = new Map<string, string[]>();
  return (wanted: string, importer: string): ResolvedModule | undefined => {
    for (const folder of foldersAbove(importer)) {
      const file = conventional.map((under) => joinPath(folder, under, wanted)).find((path) => paths.has(path));
      if (file) return { files: [file] };
    }
    const files = cached(found, wanted, () =>
      (byEnding.get(endingOf(wanted)) ?? []).filter((path) => `/${path}`.endsWith(`/${wanted}`)),
    );
    return files.length === 1 ? { files, guess: true } : undefined;
  };
}
