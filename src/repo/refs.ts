import { git, records, tryGit } from "./git.js";

/** The commit that a name stands for, if any. The name is never taken for an option. */
export async function resolveCommit(root: string, name: string): Promise<string | undefined> {
  return (await tryGit(root, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`]))?.trim();
}

/** Like `resolveCommit`, but a branch wins over a tag of the same name, where git would take the tag. */
export async function resolveBranch(root: string, name: string): Promise<string | undefined> {
  return (await resolveCommit(root, `refs/heads/${name}`)) ?? resolveCommit(root, name);
}

/** Paths whose content differs between two commits. A renamed file counts under both names. */
export async function pathsChanged(root: string, from: string, to: string): Promise<string[]> {
  return records(await git(root, ["diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to]));
}
