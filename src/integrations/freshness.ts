import { lstatSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { listSome } from "../contract/words.js";
import { statusOf } from "../fix/git-reads.js";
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

  const namesCommit = repository.isGit && fingerprint !== undefined && /^[\da-f]{7,40}$/i.test(fingerprint);
  const commit = namesCommit ? await resolveCommit(repository.root, fingerprint) : undefined;
  if (commit) {
    const isTested = (path: string): boolean => path !== profileFile && path !== relative(repository.root, claim.file);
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
  const tested = paths.filter((path) => ["allowed", "shared"].includes(standing(path)));
  return { note, ...staleBy(claim, tested) };
}

function otherBuild(why: string): { stop: Stop } {
  return { stop: { reason: "other-build", detail: `The matrix is from another build. ${why} ${remedy}` } };
}

function staleBy({ repository: { root }, file }: Claim, paths: string[]): { stop?: Stop } {
  const made = statSync(file).mtimeMs + graceMs;
  const newer = paths.filter((path) => (lstatSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0) > made);
  if (newer.length === 0) return {};
  return { stop: { reason: "stale-matrix", detail: `The matrix is older than ${listSome(newer)}. ${remedy}` } };
}
