import { isUtf8 } from "node:buffer";
import { messageOf, UsageError } from "../contract/errors.js";
import { chunk } from "../contract/lists.js";
import { gitBytes, records, tryGit } from "./git.js";
import { type Entry, type Listing, submoduleMode, symbolicLink } from "./listing.js";
import { beyondBounds, checkFileCount, notUtf8 } from "./omissions.js";
import { safeRelativePath } from "./paths.js";
import { pathsChanged, resolveBranch } from "./refs.js";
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
  const unreadable = (why: string) =>
    new UsageError(
      `Git does not have all the content of ${branch}: ${why}`,
      "redhanded never fetches. In a partial clone, check the branch out once, or clone without --filter.",
    );
  const [changed, tree] = await Promise.all([
    pathsChanged(root, fork, tip.commit),
    gitBytes(root, ["ls-tree", "-r", "-z", "--long", tip.commit]),
  ]).catch((error) => Promise.reject(unreadable(messageOf(error))));
  const rows = records(tree.toString());
  checkFileCount(rows.length, branch);
  const hasOddNames = !isUtf8(tree);
  const objects = new Map<string, string>();
  const listing: Listing = {
    ...tip,
    branch,
    changes: { paths: new Set(changed), base: base.ref },
    entries: [],
    skipped: [],
    absent: [],
    uncommitted: [],
    submodules: [],
    read: (entries) => readBlobs(root, entries, objects),
  };
  for (const record of rows) {
    const [mode, , object = "", size] = record.split(/\s+/, 4);
    const path = record.slice(record.indexOf("\t") + 1);
    const reason = hasOddNames && path.includes("\uFFFD") ? notUtf8 : whyNotCopied(path);
    if (mode === submoduleMode) listing.absent.push(path);
    else if (mode === "120000") listing.skipped.push({ path, reason: symbolicLink });
    else if (reason) listing.skipped.push({ path, reason });
    else if (Number.isNaN(Number(size))) throw unreadable(`${path} is missing.`);
    else {
      objects.set(path, object);
      listing.entries.push({ path, bytes: Number(size), executable: mode === "100755" });
    }
  }
  return listing;
}

function whyNotCopied(path: string): string | undefined {
  return safeRelativePath(path) === path ? beyondBounds(path) : "unsafe file name";
}

async function findFirst(root: string, refs: string[]) {
  for (const ref of refs) {
    const commit = await resolveBranch(root, ref);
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
  for (const batch of chunk(entries, batchBytes, ({ bytes }) => bytes)) {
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
