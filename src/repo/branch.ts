import { UsageError } from "../contract/errors.js";
import { git, gitBytes, records, tryGit } from "./git.js";
import { type Entry, type Listing, submoduleMode, symbolicLink } from "./listing.js";
import { safeRelativePath } from "./paths.js";
import { pathsChanged, resolveCommit } from "./refs.js";
import type { Repository } from "./types.js";

const batchBytes = 32 * 1024 * 1024;

/** The content of a branch, from git's objects, whatever is checked out. */
export async function listBranch({ root, isGit }: Repository, branch: string, baseName?: string): Promise<Listing> {
  if (!isGit) {
    throw new UsageError(
      `-b needs git, and ${root} is not a git repository or git is not installed.`,
      "Leave out -b to audit the folder as it is.",
    );
  }
  const tip = await findNamed(root, branch);
  const base = baseName === undefined ? await findDefaultBase(root) : await findNamed(root, baseName);
  const fork = (await tryGit(root, ["merge-base", base.commit, tip.commit]))?.trim();
  if (!fork) {
    throw new UsageError(
      `${branch} and ${base.ref} have no commit in common.`,
      "Name another --base, or run `git fetch --unshallow` if this is a shallow clone.",
    );
  }
  const objects = new Map<string, string>();
  const listing: Listing = {
    ...tip,
    branch,
    changes: { paths: new Set(await pathsChanged(root, fork, tip.commit)), base: base.ref },
    entries: [],
    skipped: [],
    absent: [],
    uncommitted: [],
    submodules: [],
    read: (entries) => readBlobs(root, entries, objects),
  };
  for (const record of records(await git(root, ["ls-tree", "-r", "-z", "--long", tip.commit]))) {
    const [mode, , object = "", size] = record.split(/\s+/, 4);
    const path = record.slice(record.indexOf("\t") + 1);
    if (mode === submoduleMode) listing.absent.push(path);
    else if (mode === "120000") listing.skipped.push({ path, reason: symbolicLink });
    else if (safeRelativePath(path) !== path) listing.skipped.push({ path, reason: "unsafe file name" });
    else {
      objects.set(path, object);
      listing.entries.push({ path, bytes: Number(size), executable: mode === "100755" });
    }
  }
  return listing;
}

async function findFirst(root: string, refs: string[]) {
  for (const ref of refs) {
    const commit = await resolveCommit(root, ref);
    if (commit) return { ref, commit };
  }
  return undefined;
}

async function findNamed(root: string, name: string) {
  const found = await findFirst(root, [name, `origin/${name}`]);
  if (found) return found;
  throw new UsageError(`There is no branch or commit named ${name}.`, "See `git branch --all`, or fetch it first.");
}

async function findDefaultBase(root: string) {
  const remote = await tryGit(root, ["symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"]);
  const configured = await tryGit(root, ["config", "init.defaultBranch"]);
  const names = ["main", remote?.trim().replace(/^origin\//, ""), configured?.trim(), "master", "trunk", "develop"];
  const refs = names.flatMap((name) => (name ? [name, `origin/${name}`] : []));
  const found = await findFirst(root, refs);
  if (found) return found;
  throw new UsageError("There is no main or default branch to compare with.", "Name one with --base <ref>.");
}

async function* readBlobs(
  root: string,
  entries: Entry[],
  objects: Map<string, string>,
): AsyncIterable<[Entry, Buffer]> {
  for (const batch of inBatches(entries)) {
    const input = batch.map(({ path }) => `${objects.get(path)}\n`).join("");
    const output = await gitBytes(root, ["cat-file", "--batch"], { input });
    let at = 0;
    for (const entry of batch) {
      // A header line, the content, and a newline.
      const start = output.indexOf("\n", at) + 1;
      yield [entry, output.subarray(start, start + entry.bytes)];
      at = start + entry.bytes + 1;
    }
  }
}

function inBatches(entries: Entry[]): Entry[][] {
  const batches: Entry[][] = [];
  let room = 0;
  for (const entry of entries) {
    if (room <= 0) {
      batches.push([]);
      room = batchBytes;
    }
    batches.at(-1)?.push(entry);
    room -= entry.bytes;
  }
  return batches;
}
