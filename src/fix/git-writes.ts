// Everything that redhanded writes to a user's git is in this file. Nothing here pushes, stashes, resets or rewrites history,
// and `git()` runs no hook, filter or other program of the repository's.
import { existsSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { fixBranchPrefix } from "../findings/fixes.js";
import { git, tryGit } from "../repo/git.js";
import { commonDir, statusOf } from "./git-reads.js";

export const integrationsBranchPrefix = "redhanded/integrations-";

// For `fix` and `integrations`. These touch only our own worktree, new objects, and branches with their prefixes.

/** Detached, so that it holds no branch that the user may want to check out or delete. */
export async function addWorktree(root: string, dir: string, commit: string): Promise<void> {
  await removeWorktree(root, dir);
  await git(root, ["worktree", "add", "--quiet", "--detach", "--no-checkout", dir, commit]);
  // In a step of its own, since an `includeIf` can give the new worktree filters that `root` does not have.
  await git(dir, ["read-tree", "--reset", "-u", "HEAD"]);
}

/** Works on one that a kill left half made. `git worktree prune` would also drop the user's unmounted ones. */
export async function removeWorktree(root: string, dir: string): Promise<void> {
  for (const path of [dir, join(await commonDir(root), "worktrees", basename(dir))]) {
    rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Commits exactly these files, on our worktree's detached HEAD. */
export async function commitFiles(worktree: string, files: string[], message: string): Promise<string> {
  await git(worktree, ["-c", "core.safecrlf=false", "update-index", "--add", "-z", "--stdin"], listing(files));
  const tree = (await git(worktree, ["write-tree"])).trim();
  const options = { input: message, env: await identity(worktree) };
  const commit = (await git(worktree, ["commit-tree", tree, "-p", "HEAD"], options)).trim();
  await git(worktree, ["update-ref", "--no-deref", "HEAD", commit], options);
  return commit;
}

/** Creates the branch, or moves it on if it is still at `from`. The caller holds the repository's lock. */
export async function advanceBranch(root: string, branch: string, to: string, from = ""): Promise<void> {
  const ref = ownRef(branch);
  clearLock(await commonDir(root), ref);
  await git(root, ["update-ref", "-m", "redhanded fix", ref, to, from], { env: await identity(root) });
}

/** Removes the lock that a killed git left on a file of ours. With reftable, no ref has a file or a folder. */
export function clearLock(gitDir: string, file: string): void {
  const lock = join(gitDir, `${file}.lock`);
  if (existsSync(lock)) rmSync(lock);
}

// For `prepare` and `cleanup`, which run only when the user calls them by name.

/** Commits every change in the user's tree that git does not ignore. */
export async function commitEverything(root: string, message: string): Promise<void> {
  // `git add` would look inside each submodule, and so run its filters.
  const entries = await statusOf(root);
  const having = (state: RegExp) => listing(entries.filter(({ code }) => state.test(code)).map(({ path }) => path));
  await git(root, ["update-index", "--force-remove", "-z", "--stdin"], having(/D$/));
  await git(root, ["update-index", "--add", "--replace", "-z", "--stdin"], having(/[^D ]$/));
  await git(root, ["commit", "--quiet", "--file=-"], { input: message, env: await identity(root) });
}

/** Merges a commit into our worktree's detached HEAD. False on a conflict. */
export async function mergeInWorktree(worktree: string, commit: string, message: string): Promise<boolean> {
  const args = ["merge", "--quiet", "--ff", "--no-edit", "-m", message, commit];
  return (await tryGit(worktree, args, { env: await identity(worktree) })) !== undefined;
}

/** Moves a branch forward. Where it is checked out its files follow, and git refuses to overwrite any other work. */
export async function fastForward(
  root: string,
  { branch, from, to, checkedOutIn }: { branch: string; from: string; to: string; checkedOutIn?: string },
): Promise<void> {
  const options = { env: await identity(root) };
  const merge = ["merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", to];
  if (checkedOutIn) await git(checkedOutIn, merge, options);
  else await git(root, ["update-ref", "-m", "redhanded cleanup", `refs/heads/${branch}`, to, from], options);
}

/** Only if it is still at `tip`. */
export async function deleteBranch(root: string, branch: string, tip: string): Promise<void> {
  await git(root, ["update-ref", "-d", ownRef(branch), tip]);
}

function ownRef(branch: string): string {
  if (![fixBranchPrefix, integrationsBranchPrefix].some((prefix) => branch.startsWith(prefix)))
    throw new Error(`${branch} is not a branch of redhanded's.`);
  return `refs/heads/${branch}`;
}

function listing(paths: string[]): { input: string } {
  return { input: paths.map((path) => `${path}\0`).join("") };
}

/** The user's own name where git has one. A CI machine often has none. */
async function identity(root: string): Promise<Record<string, string>> {
  const [name, email] = await Promise.all(["user.name", "user.email"].map((key) => tryGit(root, ["config", key])));
  return {
    ...(!name?.trim() && { GIT_AUTHOR_NAME: "redhanded", GIT_COMMITTER_NAME: "redhanded" }),
    ...(!email?.trim() && { GIT_AUTHOR_EMAIL: "redhanded@localhost", GIT_COMMITTER_EMAIL: "redhanded@localhost" }),
  };
}
