import {
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  type Stats,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { remove } from "./files.js";

/** What a copy should hold. */
export type Entry =
  Folder | { kind: "file"; from: string; stamp?: string } | { kind: "link"; to: string; stamp?: string };

export interface Folder {
  kind: "folder";
  entries: Map<string, Entry>;
}

export function emptyFolder(): Folder {
  return { kind: "folder", entries: new Map() };
}

/** Lists `dir` without its `.git`. `amend` may add entries to each folder, and those replace the real ones. */
export function listFolder(
  dir: string,
  amend: (path: string, names: string[]) => Map<string, Entry>,
  path = ".",
): Folder {
  const children = readdirSync(join(dir, path), { withFileTypes: true });
  const entries = amend(
    path,
    children.map((child) => child.name),
  );
  for (const child of children) {
    if (child.name === ".git" || entries.has(child.name)) continue;
    const from = join(dir, path, child.name);
    if (child.isDirectory()) entries.set(child.name, listFolder(dir, amend, join(path, child.name)));
    else if (child.isSymbolicLink()) entries.set(child.name, { kind: "link", to: readlinkSync(from) });
    else if (child.isFile()) entries.set(child.name, { kind: "file", from });
  }
  return { kind: "folder", entries };
}

/**
 * Makes `path` hold exactly `entry`. This both makes the copy and resets it: a file is copied again only when its
 * stamp differs. A restored file gets a new modification time, so build tools see that it changed.
 */
export function restore(path: string, entry: Entry): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (entry.kind === "folder") {
    restoreFolder(path, entry, stats);
    return;
  }
  if (stats && stampOf(stats) === entry.stamp) return;
  if (stats) remove(path);
  if (entry.kind === "link") symlinkSync(entry.to, path);
  else copyFileSync(entry.from, path, constants.COPYFILE_FICLONE);
  const made = lstatSync(path);
  const readOnly = (made.mode & 0o200) === 0;
  if (readOnly) chmodSync(path, made.mode | 0o200);
  entry.stamp = stampOf(readOnly ? lstatSync(path) : made);
}

function restoreFolder(path: string, { entries }: Folder, stats: Stats | undefined): void {
  if (stats?.isDirectory()) {
    if ((stats.mode & 0o700) !== 0o700) chmodSync(path, 0o755);
    for (const name of readdirSync(path)) if (!entries.has(name)) remove(join(path, name));
  } else {
    if (stats) remove(path);
    mkdirSync(path);
  }
  for (const [name, child] of entries) restore(`${path}/${name}`, child);
}

/** Makes the next `restore` copy this file again, even if it changed within one tick of the file system's clock. */
export function forget(root: Folder, path: string): void {
  let entry: Entry | undefined = root;
  for (const name of path.split("/")) entry = entry?.kind === "folder" ? entry.entries.get(name) : undefined;
  if (entry && entry.kind !== "folder") entry.stamp = undefined;
}

/** A command can set a file's modification time, but not its change time. */
function stampOf({ ino, size, ctimeMs }: Stats): string {
  return `${ino} ${size} ${ctimeMs}`;
}
