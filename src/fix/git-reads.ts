import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { UsageError } from "../contract/errors.js";
import { fixBranchPrefix } from "../findings/fixes.js";
import { git, gitBytes, records, tryGit } from "../repo/git.js";
import { resolveCommit } from "../repo/refs.js";
import type { Repository } from "../repo/types.js";

/** The trailer that ties a commit to the finding it fixes. */
export const findingTrailer = "Redhanded-Finding";

export interface FixBranch {
  name: string;
  tip: string;
  /** When its last commit was made, in milliseconds. */
  committedAt: number;
}

/** HEAD's commit, or a `UsageError` that says what `command` needs. */
export async function requireHead({ root, isGit }: Repository, command: string): Promise<string> {
  if (!isGit) {
    throw new UsageError(
      `${command} works with git branches, and ${root} is not a git repository.`,
      "Run `git init` and commit the files. `redhanded audit` needs no git.",
    );
  }
  const head = await resolveCommit(root, "HEAD");
  if (head) return head;
  throw new UsageError(
    `${command} starts from HEAD, and this repository has no commit yet.`,
    "Commit the files first.",
  );
}

const operations = {
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  BISECT_LOG: "bisect",
};

/** What the user is in the middle of, if anything. */
export async function operationInProgress(root: string): Promise<string | undefined> {
  const dir = await gitDir(root);
  return Object.entries(operations).find(([marker]) => existsSync(join(dir, marker)))?.[1];
}

export async function gitDir(root: string): Promise<string> {
  return resolve(root, (await git(root, ["rev-parse", "--git-dir"])).replace(/\n$/, ""));
}

export async function commonDir(root: string): Promise<string> {
  return resolve(root, (await git(root, ["rev-parse", "--git-common-dir"])).replace(/\n$/, ""));
}

/** Paths that are staged, changed or untracked, each with its two letters from `git status`. */
export async function statusOf(root: string): Promise<{ code: string; path: string }[]> {
  const status = await git(root, ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]);
  return records(status).map((record) => ({ code: record.slice(0, 2), path: record.slice(3) }));
}

/** Those of these paths that git stores through a filter, such as LFS or git-crypt. We run none, so must not write them. */
export async function filteredPaths(root: string, paths: string[]): Promise<string[]> {
  const input = paths.map((path) => `${path}\0`).join("");
  const fields = (await git(root, ["check-attr", "-z", "--stdin", "filter"], { input })).split("\0");
  return paths.filter((_, index) => !["unspecified", "unset"].includes(fields[3 * index + 2] ?? ""));
}

/** Oldest first. */
export async function fixBranches(root: string, prefix = fixBranchPrefix): Promise<FixBranch[]> {
  const format = "--format=%(refname:lstrip=2) %(objectname) %(committerdate:unix)";
  const listing = await git(root, ["for-each-ref", format, `refs/heads/${prefix}*`]);
  return listing
    .split("\n")
    .filter(Boolean)
    .map((line) => {
      const [name = "", tip = "", seconds] = line.split(" ");
      return { name, tip, committedAt: Number(seconds) * 1000 };
    });
}

/** The commits that `to` has and `from` lacks, oldest first, each with the finding that it fixes, if it names one. */
export async function commitsBetween(
  root: string,
  from: string,
  to: string,
): Promise<{ commit: string; id?: string }[]> {
  const format = `--format=%H %(trailers:key=${findingTrailer},valueonly)`;
  return records(await git(root, ["log", "-z", "--reverse", format, `${from}..${to}`, "--"])).map((record) => {
    const [commit = "", id] = record.trim().split(/\s+/);
    return { commit, id };
  });
}

export async function isAncestor(root: string, commit: string, of: string): Promise<boolean> {
  return (await tryGit(root, ["merge-base", "--is-ancestor", commit, of])) !== undefined;
}

/** For `git apply`. It is bytes, since a source file may be in any encoding. */
export function patchBetween(root: string, from: string, to: string): Promise<Buffer> {
  return gitBytes(root, ["diff-tree", "-r", "--binary", "--no-renames", from, to]);
}

/** The work tree in which a branch is checked out, or is being rebased or bisected, if any. */
export async function checkoutOf(root: string, branch: string): Promise<string | undefined> {
  const ref = `refs/heads/${branch}`;
  const path = (await git(root, ["for-each-ref", "--format=%(worktreepath)", ref])).replace(/\n$/, "");
  if (path) return path;
  const listing = await git(root, ["worktree", "list", "--porcelain"]);
  for (const [, tree = ""] of listing.matchAll(/^worktree (.+)\nHEAD \w+\ndetached$/gm)) {
    const dir = await gitDir(tree).catch(() => undefined);
    const markers = dir ? returnsTo.map((marker) => join(dir, marker)).filter(existsSync) : [];
    if (markers.some((marker) => [ref, branch].includes(readFileSync(marker, "utf8").trim()))) return tree;
  }
  return undefined;
}

/** Where git notes the branch that a detached HEAD will go back to. */
const returnsTo = ["rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"];
