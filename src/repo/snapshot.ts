import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { UsageError } from "../contract/errors.js";
import { hashContent, hashOf } from "../contract/hash.js";
import { listBranch } from "./branch.js";
import { type Inspected, inspect } from "./inspect.js";
import type { Listing } from "./listing.js";
import { excluded, largestCopied, ownOutputs, tooLarge, withheldByName } from "./omissions.js";
import { selfAndParents } from "./paths.js";
import { globMatcher, settleTiers } from "./tiers.js";
import type { Repository, Scope, Snapshot } from "./types.js";
import { listWorkTree } from "./work-tree.js";

/** Part of every id. Raise it when the same content would give a different copy. */
const formatVersion = 1;

/**
 * Copies the repository to `parentDir/<id>` and lists what is in it. The copy appears whole or not at all, and one that
 * is already there is reused. Every hash is of the bytes in the copy, even if the user saves a file meanwhile.
 */
export async function takeSnapshot(repository: Repository, scope: Scope, parentDir: string): Promise<Snapshot> {
  const listing = await list(repository, scope);
  mkdirSync(parentDir, { recursive: true });
  const store = relative(repository.root, realpathSync.native(parentDir)).split(sep).join("/");
  const isOutput = ownOutputs([...scope.outputs, store]);

  let contents = await inspectAll(listing, scope, isOutput);
  const dirFor = (files: Inspected[]) => join(parentDir, idOf(files, listing, scope));
  if (!isComplete(dirFor(contents), contents)) {
    const staging = mkdtempSync(join(parentDir, ".partial-"));
    try {
      contents = await copy(contents, listing, scope, staging);
      publish(staging, dirFor(contents), contents);
    } finally {
      rmSync(staging, { recursive: true, force: true });
    }
  }

  const dir = dirFor(contents);
  const { files, skipped } = sortOut(contents, listing, scope);
  settleTiers(files, dir, scope);
  return {
    id: idOf(contents, listing, scope),
    dir,
    repository,
    commit: listing.commit,
    branch: listing.branch,
    ...(listing.ref === undefined ? {} : { ref: listing.ref }),
    dirty: repository.isGit && listing.uncommitted.some((path) => !isOutput(path) && !withheldByName(path)),
    scope: scopeInWords(listing, scope, contents),
    files,
    skipped: skipped.filter(({ path }) => !isOutput(path)),
    absent: [...new Set(listing.absent)],
  };
}

async function list(repository: Repository, { branch, base, paths }: Scope): Promise<Listing> {
  if (branch === undefined) {
    if (base === undefined) return listWorkTree(repository, paths);
    throw new UsageError("--base says what a branch is compared with, and no branch was named.", "Add -b <branch>.");
  }
  const listing = await listBranch(repository, branch, base);
  const present = new Set([...listing.entries, ...listing.skipped].flatMap(({ path }) => selfAndParents(path)));
  const missing = paths.find((path) => !present.has(path));
  if (missing) throw new UsageError(`${missing} does not exist on ${branch}.`, "Name a path that the branch has.");
  return listing;
}

async function inspectAll(listing: Listing, scope: Scope, isOutput: (path: string) => boolean): Promise<Inspected[]> {
  const contents: Inspected[] = [];
  const toRead = [];
  for (const entry of listing.entries.filter(({ path }) => !isOutput(path))) {
    const reason = withheldByName(entry.path) ?? (entry.bytes > largestCopied ? tooLarge(entry.bytes) : undefined);
    if (reason) contents.push({ ...entry, fate: "left-out", reason });
    else toRead.push(entry);
  }
  const named = new Set(scope.paths);
  for await (const [entry, bytes] of listing.read(toRead)) contents.push(inspect(entry, bytes, named.has(entry.path)));
  return contents.sort(byPath);
}

/** Returns the contents as they were copied: a file that has changed since it was inspected is inspected again. */
async function copy(contents: Inspected[], listing: Listing, scope: Scope, dir: string): Promise<Inspected[]> {
  const copied = new Map(contents.map((file) => [file.path, file]));
  const hashes = new Map(kept(contents).map(({ path, hash }) => [path, hash]));
  const folders = new Set<string>();
  for await (const [entry, bytes] of listing.read(kept(contents))) {
    if (bytes instanceof Error || hashContent(bytes) !== hashes.get(entry.path)) {
      copied.set(entry.path, inspect(entry, bytes, scope.paths.includes(entry.path)));
    }
    if (bytes instanceof Error || copied.get(entry.path)?.fate === "left-out") continue;
    const target = join(dir, entry.path);
    if (!folders.has(dirname(target))) mkdirSync(dirname(target), { recursive: true });
    folders.add(dirname(target));
    writeFileSync(target, bytes, { mode: entry.executable ? 0o755 : 0o644 });
  }
  return [...copied.values()];
}

/** Another run may publish the same content at any moment; its copy is as good as ours. */
function publish(staging: string, dir: string, contents: Inspected[]) {
  if (existsSync(dir) && !isComplete(dir, contents)) rmSync(dir, { recursive: true, force: true });
  try {
    renameSync(staging, dir);
  } catch (error) {
    if (!isComplete(dir, contents)) throw error;
  }
}

/** A cache cleaner may have removed files from an old copy. */
function isComplete(dir: string, contents: Inspected[]): boolean {
  const sizeOf = (path: string) => lstatSync(join(dir, path), { throwIfNoEntry: false })?.size;
  return existsSync(dir) && kept(contents).every(({ path, bytes }) => sizeOf(path) === bytes);
}

function kept(contents: Inspected[]) {
  return contents.filter((file) => file.fate !== "left-out");
}

function idOf(contents: Inspected[], { changes }: Listing, { paths, exclude, tier1 }: Scope): string {
  const files = kept(contents).map(({ path, hash, executable }) => [path, hash, executable]);
  return hashOf(formatVersion, files, paths.toSorted(), exclude, tier1, changes && [...changes.paths]);
}

function sortOut(contents: Inspected[], listing: Listing, scope: Scope): Pick<Snapshot, "files" | "skipped"> {
  const isAsked = askedFor(listing, scope);
  const isExcluded = excludedBy(scope);
  const submodules = new Set(listing.submodules);
  const files: Snapshot["files"] = [];
  const reasons = new Map(listing.skipped.map(({ path, reason }) => [path, reason]));
  for (const path of submodules) reasons.set(path, "a submodule; audit it on its own");
  for (const file of contents) {
    const { path, bytes } = file;
    const isOurs = submodules.size === 0 || !selfAndParents(path).some((folder) => submodules.has(folder));
    const isWanted = !isExcluded(path);
    if (file.fate === "read") {
      files.push({ path, ...file.description, hash: file.hash, bytes, inScope: isOurs && isWanted && isAsked(path) });
    } else if (isOurs) reasons.set(path, file.reason);
    if (isOurs && !isWanted && file.fate !== "left-out") reasons.set(path, excluded);
  }
  const skipped = [...reasons].map(([path, reason]) => ({ path, reason })).filter(({ path }) => isAsked(path));
  return { files, skipped: skipped.sort(byPath) };
}

function askedFor({ changes }: Listing, { paths }: Scope): (path: string) => boolean {
  const named = new Set(paths);
  return (path) =>
    (changes?.paths.has(path) ?? true) && (named.size === 0 || selfAndParents(path).some((part) => named.has(part)));
}

/** Naming a path that the configuration excludes, as `vendor` or as `vendor/*`, overrules the configuration. */
function excludedBy({ exclude, paths }: Scope): (path: string) => boolean {
  const matches = globMatcher(exclude);
  const overruled = new Set(paths.filter((path) => matches(`${path}/*`)));
  return (path) => matches(path) && !selfAndParents(path).some((part) => overruled.has(part));
}

function scopeInWords(listing: Listing, scope: Scope, contents: Inspected[]): string {
  const files = new Set(contents.map(({ path }) => path));
  const paths = scope.paths.map((path) => (files.has(path) ? path : `${path}/`)).join(", ");
  if (!listing.changes) return paths || "the whole repository";
  const count = [...files].filter(askedFor(listing, scope)).length;
  const changed = `${count} ${count === 1 ? "file" : "files"} changed on ${listing.branch} since ${listing.changes.base}`;
  return paths ? `${changed}, in ${paths}` : changed;
}

function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : Number(a.path > b.path);
}
