import { posix } from "node:path";
import { addTo } from "../../collections.js";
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
  const byName = new Map<string, string[]>();
  for (const path of paths) addTo(byName, posix.basename(path), path);
  return (wanted: string, importer: string): ResolvedModule | undefined => {
    for (const folder of foldersAbove(importer)) {
      const file = conventional.map((under) => joinPath(folder, under, wanted)).find((path) => paths.has(path));
      if (file) return { files: [file] };
    }
    const files = (byName.get(posix.basename(wanted)) ?? []).filter((path) => `/${path}`.endsWith(`/${wanted}`));
    return files.length === 1 ? { files, guess: true } : undefined;
  };
}
