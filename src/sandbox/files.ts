import { spawnSync } from "node:child_process";
import { accessSync, constants, lstatSync, readdirSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { bounds } from "../contract/bounds.js";

export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** Undefined when the path leads nowhere. */
export function realPath(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** Empty when the folder cannot be read. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** The text of a settings file. Empty when it cannot be read, is no plain file, or is too large to be one. */
export function textAt(path: string | undefined): string {
  if (!path) return "";
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= bounds.settingsBytes ? readFileSync(path, "utf8") : "";
  } catch {
    return "";
  }
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function findProgram(name: string, folders: string[]): string | undefined {
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

/** The first step from `folder` down to `path` that is a symbolic link. */
export function firstLink(folder: string, path: string): string | undefined {
  let current = folder;
  for (const name of relative(folder, path).split(sep)) {
    current = join(current, name);
    const stats = lstatSync(current, { throwIfNoEntry: false });
    if (stats?.isSymbolicLink()) return current;
    if (!stats?.isDirectory()) return undefined;
  }
  return undefined;
}

/** Also removes what a command made read-only, as Go does to its caches, or nested past the longest path. */
export function remove(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    // These descend folder by folder, which Node cannot, and follow no link below `path`.
    if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) spawnSync("/bin/chmod", ["-R", "u+rwX", path]);
    spawnSync("/bin/rm", ["-rf", "--", path]);
    rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  }
}
