import { existsSync, lstatSync } from "node:fs";
import { join, posix } from "node:path";
import { UsageError } from "../contract/errors.js";
import { count, listSome } from "../contract/words.js";
import { tryGit } from "../repo/git.js";
import { locateRepository } from "../repo/locate.js";
import { foreignFolder, withheldByName } from "../repo/omissions.js";
import { selfAndParents } from "../repo/paths.js";
import { filteredPaths, gitDir, operationInProgress, requireHead, statusOf } from "./git-reads.js";
import { commitEverything } from "./git-writes.js";

const idleMs = 2 * 60 * 60 * 1000;
const protectedBranch = /^(main|master|develop|production|prod|release)(\/|$)/i;

export interface PrepareResult {
  schemaVersion: 1;
  /** `deferred` changed nothing. */
  outcome: "clean" | "committed" | "deferred";
  reason: string;
  files: string[];
}

/** Before a scheduled run: commits work that has lain idle for two hours, and defers to any other. It discards nothing. */
export async function prepare({ cwd = "." }: { cwd?: string } = {}): Promise<PrepareResult> {
  const { repository } = await locateRepository([], cwd);
  const { root } = repository;
  await requireHead(repository, "prepare");
  const entries = await statusOf(root);
  const files = entries.map(({ path }) => path);
  const result = (outcome: PrepareResult["outcome"], reason: string): PrepareResult => ({
    schemaVersion: 1,
    outcome,
    reason,
    files,
  });

  const operation = await operationInProgress(root);
  if (operation) return result("deferred", `A ${operation} is in progress.`);
  if (files.length === 0) return result("clean", "Nothing is uncommitted.");
  if (existsSync(join(await gitDir(root), "index.lock")))
    return result("deferred", "Git is busy: the index is locked.");
  const recent = files.filter((file) => Date.now() - changedAt(root, file) < idleMs);
  if (recent.length > 0) return result("deferred", `Changed in the last two hours: ${listSome(recent)}.`);

  const branch = (await tryGit(root, ["symbolic-ref", "--quiet", "HEAD"]))?.trim().replace(/^refs\/heads\//, "");
  if (!branch) return result("deferred", "HEAD is detached, so a commit would be on no branch.");
  if (protectedBranch.test(branch))
    return result("deferred", `${branch} is protected, so its work is yours to commit.`);
  const untracked = new Set(entries.filter(({ code }) => code === "??").map(({ path }) => path));
  const twoVersions = entries
    .filter(({ code, path }) => !/^(\?\?|[^U] | .)$/.test(code) || (code === "D " && untracked.has(path)))
    .map(({ path }) => path);
  if (twoVersions.length > 0)
    return result("deferred", `A commit would lose the staged version of ${listSome(twoVersions)}.`);
  const unfit = [...untracked].filter((path) => isNeverCommitted(root, path));
  if (unfit.length > 0)
    return result(
      "deferred",
      `These look like credentials, dependencies or another repository: ${listSome(unfit)}. Ignore or commit them.`,
    );
  const filtered = await filteredPaths(root, files);
  if (filtered.length > 0) {
    throw new UsageError(
      `Git stores ${listSome(filtered)} through a filter, such as LFS or git-crypt, and redhanded runs none.`,
      "Commit those files yourself.",
    );
  }
  await commitEverything(root, "Save idle work before a scheduled run\n\nCommitted by `redhanded prepare`.\n");
  return result("committed", `Committed ${count(files.length, "file")} on ${branch}.`);
}

/** A deleted file is as old as the last change to the folder that held it. */
function changedAt(root: string, file: string): number {
  const nearest = selfAndParents(file).find((path) => existsSync(join(root, path))) ?? ".";
  return lstatSync(join(root, nearest)).mtimeMs;
}

function isNeverCommitted(root: string, path: string): boolean {
  const folders = selfAndParents(path).slice(1);
  // In an agent's folder, the whole path is withheld for another reason.
  const isSecret = [path, posix.basename(path)].some((name) => withheldByName(name) === "may hold credentials");
  return isSecret || folders.some((folder) => foreignFolder(root, folder));
}
