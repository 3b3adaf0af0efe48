import { existsSync, realpathSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { codeOf, messageOf, UsageError } from "../contract/errors.js";
import { git } from "./git.js";
import { isGitFolder } from "./paths.js";
import type { Repository } from "./types.js";

/**
 * The git work tree, or else the plain folder, that holds `paths`, and those paths relative to it.
 * No paths means `cwd`. None come back when they cover the whole repository.
 */
export async function locateRepository(
  paths: string[],
  cwd: string,
  { mustExist = true }: { mustExist?: boolean } = {},
): Promise<{ repository: Repository; paths: string[] }> {
  if (!isFolder(cwd)) throw new UsageError(`${cwd} is not a folder.`, "Name the folder that holds the repository.");
  const here = realpathSync.native(cwd);
  const targets = (paths.length > 0 ? paths : ["."]).map((path) => resolveTarget(path, here, mustExist));
  const folders = [...new Set(targets.map(nearestFolder))];
  const trees = new Set<string | undefined>();
  for (const folder of folders) trees.add(await workTreeOf(folder));
  if (trees.size > 1) {
    const places = [...trees].map((tree) => tree ?? "a folder outside git").join(", ");
    throw new UsageError(`These paths are in different repositories: ${places}.`, "Audit one repository at a time.");
  }
  const [tree] = trees;
  const root = tree ?? plainRoot(folders, here);
  const inside = targets.map((target) => relative(root, target).split(sep).join("/"));
  const internal = inside.find((path) => path.split("/").some(isGitFolder));
  if (internal) throw new UsageError(`${internal} is git's own data.`, "Name a file or folder of the work tree.");
  return {
    repository: { root, name: basename(root) || root, isGit: tree !== undefined },
    paths: inside.includes("") ? [] : [...new Set(inside)],
  };
}

function resolveTarget(path: string, cwd: string, mustExist: boolean): string {
  const literal = resolve(cwd, path);
  const target = existsSync(literal) ? literal : resolve(cwd, path.replaceAll("\\", "/"));
  if (existsSync(target)) return realpathSync.native(target);
  if (mustExist) throw new UsageError(`${path} does not exist.`, `Check the spelling; paths are relative to ${cwd}.`);
  const folder = nearestFolder(target);
  return join(realpathSync.native(folder), relative(folder, target));
}

async function workTreeOf(folder: string): Promise<string | undefined> {
  try {
    const root = realpathSync.native((await git(folder, ["rev-parse", "--show-toplevel"])).replace(/\n$/, ""));
    // `core.worktree` can point anywhere.
    return holds(root, folder) ? root : undefined;
  } catch (error) {
    if (codeOf(error) === "ENOENT" || /not a git repository/.test(messageOf(error))) return undefined;
    throw new UsageError(
      `Git cannot read the repository at ${folder}. ${messageOf(error)}`,
      "Name a work tree in which `git status` works.",
    );
  }
}

/** The current folder, unless it is one that holds everything the user has: all of the root is copied as context. */
function plainRoot(folders: string[], cwd: string): string {
  const holdsAll = (root: string) => folders.every((folder) => holds(root, folder));
  const isShared = [homedir(), tmpdir()].some((shared) => isFolder(shared) && holds(cwd, realpathSync.native(shared)));
  if (holdsAll(cwd) && !isShared) return cwd;
  let root = folders[0] ?? cwd;
  while (!holdsAll(root) && dirname(root) !== root) root = dirname(root);
  return root;
}

function nearestFolder(path: string): string {
  return isFolder(path) || dirname(path) === path ? path : nearestFolder(dirname(path));
}

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

function holds(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}
