// Every read and write of the installer. Content is Latin-1 text, which holds any bytes unchanged.
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { bounds, megabyte } from "../contract/bounds.js";
import { messageOf, UsageError } from "../contract/errors.js";
import { safeRelativePath } from "../repo/paths.js";
import type { Site } from "./places.js";

/** The real place of a path. Links are followed, but a project's never out of the project. */
export function locate({ root }: Site, path: string): string {
  const real = attempt(path, () => realPathOf(resolve(root ?? "", path)));
  if (root === undefined || safeRelativePath(relative(root, real))) return real;
  throw new UsageError(
    `${path} leads out of the project's files, to ${real}.`,
    "Remove the link, or use --global for your own folders.",
  );
}

export function read(site: Site, path: string): string | undefined {
  const real = locate(site, path);
  if (!existsSync(real)) return undefined;
  return attempt(path, () => {
    if (statSync(real).size <= bounds.settingsBytes) return readFileSync(real, "latin1");
    throw new Error(`it is larger than ${bounds.settingsBytes / megabyte} MB.`);
  });
}

export function isLink({ root }: Site, path: string): boolean {
  return lstatSync(resolve(root ?? "", path), { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
}

export function isExecutable(site: Site, path: string): boolean {
  return process.platform === "win32" || (statSync(locate(site, path)).mode & 0o100) !== 0;
}

/** Writes in place, so that the file keeps its owner, mode and links. */
export function write(site: Site, path: string, content: string, executable = false): void {
  const real = locate(site, path);
  attempt(path, () => {
    mkdirSync(dirname(real), { recursive: true });
    writeFileSync(real, content, "latin1");
    if (executable) chmodSync(real, 0o755);
  });
}

export function remove(site: Site, path: string): void {
  const real = locate(site, path);
  attempt(path, () => rmSync(real, { force: true }));
}

/** The folders that writing `path` would make. */
export function missingFolders(site: Site, path: string): string[] {
  const folder = dirname(path);
  return existsSync(resolve(site.root ?? "", folder)) ? [] : [folder, ...missingFolders(site, folder)];
}

export function removeIfEmpty(site: Site, folder: string): void {
  const real = locate(site, folder);
  if (existsSync(real) && !isLink(site, folder))
    attempt(folder, () => readdirSync(real).length === 0 && rmdirSync(real));
}

/** Throws for a link that leads nowhere. */
function realPathOf(path: string): string {
  if (lstatSync(path, { throwIfNoEntry: false })) return realpathSync.native(path);
  return join(realPathOf(dirname(path)), basename(path));
}

function attempt<Value>(path: string, action: () => Value): Value {
  try {
    return action();
  } catch (error) {
    throw new UsageError(
      `Cannot use ${path}: ${messageOf(error)}`,
      "Correct that path or its permissions, then run the same command again.",
    );
  }
}
