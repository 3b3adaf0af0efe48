import { constants, existsSync, lstatSync, readFileSync, realpathSync } from "node:fs";
import { join, posix } from "node:path";
import { setImmediate } from "node:timers/promises";
import { codeOf } from "../contract/errors.js";
import { unique } from "../contract/lists.js";
import { git, records, tryGit } from "./git.js";
import { type Entry, type Listing, submoduleMode, symbolicLink } from "./listing.js";
import { beyondBounds, checkFileCount, foreignFolder, notUtf8 } from "./omissions.js";
import { selfAndParents } from "./paths.js";
import { resolveCommit } from "./refs.js";
import type { Repository } from "./types.js";
import { type Found, unreadable, walk } from "./walk.js";

/** More are listed by their folders. */
const mostSparseFilesListed = 10_000;

type Listed = Found & Omit<Listing, "entries" | "read">;

/** The files on disk that are tracked or not ignored, and those that the user `named` even if they are ignored. */
export async function listWorkTree({ root, isGit }: Repository, named: string[]): Promise<Listing> {
  const listed: Listed = isGit
    ? await listWithGit(root)
    : { ...walk(root, ""), commit: null, branch: null, absent: [], uncommitted: [], submodules: [] };
  await addIgnored({ root, isGit }, named, listed);
  const { paths, ...listing } = listed;
  const isReachedDirectly = memoised((folder) => realpathSync.native(join(root, folder)) === join(root, folder));
  const entries: Entry[] = [];
  const distinct = new Set(paths);
  checkFileCount(distinct.size, root);
  for (const path of distinct) {
    const reason = beyondBounds(path);
    if (reason) {
      listing.skipped.push({ path, reason });
      continue;
    }
    try {
      const stats = lstatSync(join(root, path));
      const isLink = stats.isSymbolicLink() || (isGit && !isReachedDirectly(posix.dirname(path)));
      if (isLink) listing.skipped.push({ path, reason: symbolicLink });
      else if (stats.isFile()) entries.push({ path, bytes: stats.size, executable: (stats.mode & 0o100) !== 0 });
      else if (!stats.isDirectory()) listing.skipped.push({ path, reason: "not a regular file" });
    } catch (error) {
      const wasDeleted = codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR";
      if (path.includes("\uFFFD")) listing.skipped.push({ path, reason: notUtf8 });
      else if (!wasDeleted) listing.skipped.push({ path, reason: unreadable(error) });
    }
  }
  return { ...listing, entries, read: (wanted) => readFromDisk(root, wanted) };
}

/** Synchronous reads are several times faster for small files; the pauses let signals and progress through. */
export async function* readFromDisk<File extends { path: string }>(
  root: string,
  files: File[],
): AsyncIterable<[File, Buffer | Error]> {
  for (const [index, file] of files.entries()) {
    if (index % 256 === 255) await setImmediate();
    yield [file, readRegularFile(join(root, file.path))];
  }
}

function readRegularFile(path: string): Buffer | Error {
  try {
    const flag = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
    return readFileSync(path, { flag: flag as unknown as string });
  } catch (error) {
    return error as Error;
  }
}

async function listWithGit(root: string): Promise<Listed> {
  const [index, status, commit, branch] = await Promise.all([
    git(root, ["ls-files", "-z", "--stage", "-t"]),
    git(root, ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]),
    resolveCommit(root, "HEAD"),
    tryGit(root, ["symbolic-ref", "--quiet", "HEAD"]),
  ]);
  const listed: Listed = {
    commit: commit ?? null,
    branch: branch?.trim().replace(/^refs\/heads\//, "") ?? null,
    paths: [],
    skipped: [],
    absent: [],
    uncommitted: [],
    submodules: [],
  };
  const sparse: string[] = [];
  for (const record of records(index)) {
    const [tag, mode] = record.split(" ", 2);
    const path = record.slice(record.indexOf("\t") + 1);
    if (mode === submoduleMode) addSubmodule(root, path, listed);
    else if (tag === "S" && !existsSync(join(root, path))) sparse.push(path);
    else listed.paths.push(path);
  }
  const trackedFolders = new Set(unique(listed.paths.map(posix.dirname)).flatMap(selfAndParents));
  const outermost = (path: string) => selfAndParents(path).findLast((part) => !trackedFolders.has(part)) ?? path;
  for (const path of sparse.length > mostSparseFilesListed ? unique(sparse.map(outermost)) : sparse) {
    listed.skipped.push({ path, reason: "outside the sparse checkout" });
  }
  const reasonFor = memoised((folder) => (trackedFolders.has(folder) ? undefined : foreignFolder(root, folder)));
  for (const record of records(status)) {
    const path = record.slice(3);
    if (record.startsWith("??")) {
      // Git lists a nested repository as its folder, with a final slash.
      const foreign = selfAndParents(path).slice(1).findLast(reasonFor);
      if (foreign) {
        listed.skipped.push({ path: foreign, reason: reasonFor(foreign) ?? "" });
        continue;
      }
      listed.paths.push(path);
    }
    listed.uncommitted.push(path);
  }
  return listed;
}

function addSubmodule(root: string, path: string, listed: Listed) {
  if (!existsSync(join(root, path, ".git")) || !lstatSync(join(root, path)).isDirectory()) {
    listed.absent.push(path);
    return;
  }
  listed.submodules.push(path);
  for (const file of walk(root, path).paths) listed.paths.push(file);
}

/** Naming `dist` brings in its ignored files. Naming `src` does not bring in the ignored files inside it. */
async function addIgnored({ root, isGit }: Omit<Repository, "name">, named: string[], listed: Listed) {
  if (named.length === 0) return;
  const isContent = (path: string) => !/(^|\/)\.(gitignore|gitkeep|keep)$/.test(path);
  const present = new Set(listed.paths.filter(isContent).flatMap(selfAndParents));
  const input = named.map((path) => `./${path}\0`).join("");
  const answer = isGit ? await tryGit(root, ["check-ignore", "--no-index", "--stdin", "-z"], { input }) : undefined;
  const ignored = new Set(records(answer ?? ""));
  for (const path of named.filter((path) => !present.has(path) || ignored.has(`./${path}`))) {
    const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
    if (!stats) continue;
    let found = stats.isDirectory() ? walk(root, path) : { paths: [path], skipped: [] };
    if (!found.paths.some(isContent) && stats.isDirectory()) found = walk(root, path, { honourIgnores: false });
    listed.paths = listed.paths.concat(found.paths);
    listed.uncommitted = listed.uncommitted.concat(found.paths.filter((file) => isContent(file) && !present.has(file)));
    listed.skipped = listed.skipped.filter((skip) => skip.path !== path).concat(found.skipped);
  }
}

function memoised<Value>(compute: (folder: string) => Value): (folder: string) => Value {
  const known = new Map<string, Value>();
  return (folder) => {
    if (!known.has(folder)) known.set(folder, compute(folder));
    return known.get(folder) as Value;
  };
}
