import { existsSync, lstatSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { unique } from "../contract/lists.js";
import { listSome } from "../contract/words.js";
import { statusOf } from "../fix/git-reads.js";
import { records, tryGit } from "../repo/git.js";
import { safeRelativePath, selfAndParents } from "../repo/paths.js";
import { pathsChanged, resolveCommit } from "../repo/refs.js";
import type { Repository } from "../repo/types.js";
import { listWorkTree } from "../repo/work-tree.js";
import { fenceFor } from "./fence.js";
import type { Matrix } from "./matrix/types.js";
import { type Profile, profileFile } from "./profile.js";
import type { Stop } from "./result.js";

/** A checkout or an unpacked archive writes its files over some time. */
const graceMs = 5000;
const remedy = "Run the matrix again, or check out the code that it tested.";

interface Claim {
  repository: Repository;
  profile: Profile | undefined;
  matrix: Matrix;
  /** The file that the matrix was read from. */
  file: string;
  /** What the profile's fingerprint command printed. */
  build?: string;
}

/** Whether a result that was made earlier is that of the code as it is now. */
export async function checkFreshness(claim: Claim): Promise<{ stop?: Stop; note?: string }> {
  const { repository, profile, build } = claim;
  const { fingerprint } = claim.matrix;
  if (build !== undefined) {
    if (fingerprint === build) return {};
    return otherBuild(`Its fingerprint is ${fingerprint ?? "missing"}, and this build's is ${build}.`);
  }

  const own = safeRelativePath(
    relative(repository.root, join(realpathSync.native(dirname(claim.file)), basename(claim.file))),
  );
  const namesCommit = repository.isGit && fingerprint !== undefined && /^[\da-f]{7,40}$/i.test(fingerprint);
  const commit = namesCommit ? await resolveCommit(repository.root, fingerprint) : undefined;
  if (commit) {
    const isTested = (path: string): boolean => path !== profileFile && path !== own;
    const changed = (await pathsChanged(repository.root, commit, "HEAD")).filter(isTested);
    if (changed.length > 0) return otherBuild(`It tested ${commit.slice(0, 7)}; HEAD differs in ${listSome(changed)}.`);
    const edited = (await statusOf(repository.root)).filter(({ code }) => code !== "??");
    return staleBy(claim, edited.map(({ path }) => path).filter(isTested));
  }
  const note = "Nothing shows that the matrix is of this build: it has no fingerprint that could be checked.";
  if (!profile) return { note };
  if (namesCommit && fingerprint.length === 40 && !profile.commands.fingerprint)
    return otherBuild(`It tested ${fingerprint.slice(0, 7)}, a commit that this repository does not have.`);
  const standing = fenceFor(profile, Object.keys(profile.fences));
  const paths = (await listWorkTree(repository, [])).entries.map(({ path }) => path);
  const tested = [...paths, ...(await deletedPaths(claim))].filter((path) =>
    ["allowed", "shared"].includes(standing(path)),
  );
  return { note, ...staleBy(claim, tested) };
}

function otherBuild(why: string): { stop: Stop } {
  return { stop: { reason: "other-build", detail: `The matrix is from another build. ${why} ${remedy}` } };
}

/** The tracked files that are missing, and those that commits have removed since the result was written. */
async function deletedPaths({ repository: { root, isGit }, file }: Claim): Promise<string[]> {
  if (!isGit) return [];
  const since = `--since=${statSync(file).mtime.toISOString()}`;
  const log = await tryGit(root, ["log", "-z", "--format=", "--name-only", "--no-renames", "--diff-filter=D", since]);
  const missing = (await statusOf(root)).filter(({ code }) => code.includes("D")).map(({ path }) => path);
  return [...missing, ...records(log ?? "")];
}

function staleBy({ repository: { root }, file }: Claim, paths: string[]): { stop?: Stop } {
  const made = statSync(file).mtimeMs + graceMs;
  const newer = unique(paths).filter((path) => changedAt(root, path) > made);
  if (newer.length === 0) return {};
  return { stop: { reason: "stale-matrix", detail: `The matrix is older than ${listSome(newer)}. ${remedy}` } };
}

/** A deletion leaves its time on the nearest folder that is still there. */
function changedAt(root: string, path: string): number {
  const nearest = selfAndParents(path).find((part) => existsSync(join(root, part))) ?? ".";
  return lstatSync(join(root, nearest)).mtimeMs;
}
