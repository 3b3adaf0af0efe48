import type { Patched } from "../audit/proof/admission.js";
import type { Finding, ProofTest } from "../contract/finding.js";
import { hashOf } from "../contract/hash.js";
import { gitBytes } from "../repo/git.js";
import { pathsChanged, resolveCommit } from "../repo/refs.js";
import { maskFinding } from "../report/secrets.js";
import { oneLine, placeOf, shorten } from "../report/text.js";
import { commitsBetween, findingTrailer, fixBranches, isAncestor } from "./git-reads.js";
import type { Progress, Run, Task } from "./progress.js";
import { stateOf } from "./screen.js";

export function commitMessage({ finding, goal }: Task): string {
  const { title, severity, proof } = maskFinding(finding);
  const evidence = {
    test: `Regression test: ${proof?.test.path}`,
    diagnostic: "Its diagnostic is gone.",
    docs: "Only docs change.",
  };
  const lines = [
    inert(shorten(`Fix: ${oneLine(title)}`, 72)),
    "",
    `A ${severity}-severity bug at ${inert(placeOf(finding))}.`,
    inert(evidence[goal]),
  ];
  return [...lines, "", `${findingTrailer}: ${trailerId(finding)}`, ""].join("\n");
}

/** Forges act on `#12`, `@name` and `[skip ci]` in a message, and a title is not ours to give orders with. */
export function inert(text: string): string {
  return oneLine(text)
    .replace(/(#|\bGH-|\/(?:issues|pull|discussions)\/)(?=\d)/gi, "$& ")
    .replace(/(?<!`)`(?!`)[^`]*`(?!`)|(?<!\w)@(?=\w)/g, (found) => (found === "@" ? "@ " : found))
    .replace(/\[(skip [a-z]+|[a-z]+ skip|(?:skip|no)[ _-]ci|ci[_-]skip)\]/gi, "($1)");
}

/** A foreign ledger's ids can be any text. */
export function trailerId({ id }: Pick<Finding, "id">): string {
  return /^[\w.-]{1,64}$/.test(id) ? id : hashOf(id);
}

/** The branch is the record of what was committed: a kill may have come before `progress` was saved, or the user may have deleted it. */
export async function recoverCommits(root: string, progress: Progress): Promise<void> {
  progress.tip = (await resolveCommit(root, `refs/heads/${progress.branch}`)) ?? progress.base;
  const commits = await commitsBetween(root, progress.base, progress.tip);
  const commitOf = new Map(commits.map(({ id, commit }) => [id, commit]));
  const present = new Set(commitOf.values());
  for (const task of progress.tasks) {
    const commit = commitOf.get(trailerId(task.finding));
    if (commit) task.ending = { kind: "fixed", commit };
    else if (task.ending?.kind === "fixed" && !present.has(task.ending.commit)) task.ending = undefined;
  }
}

/** Tells the unmerged branch that holds a finding's fix, by its commits or else by the ledger. */
export async function waitingFixes(root: string, head: string): Promise<(finding: Finding) => string | undefined> {
  const branchOf = new Map<string | undefined, string>();
  const unmerged = new Set<string | undefined>();
  for (const { name, tip } of await fixBranches(root)) {
    if (await isAncestor(root, tip, head)) continue;
    unmerged.add(name);
    for (const { id } of await commitsBetween(root, head, tip)) branchOf.set(id, name);
  }
  return (finding) =>
    branchOf.get(trailerId(finding)) ?? (unmerged.has(finding.fixBranch) ? finding.fixBranch : undefined);
}

/** The commit of this run that turned a test green, found by bisection. Undefined if there is none yet. */
export async function curingCommit({ progress, worktree }: Run, test: ProofTest): Promise<string | undefined> {
  const commits = (await commitsBetween(worktree.dir, progress.base, progress.tip)).map(({ commit }) => commit);
  let [low, high] = [0, commits.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    const commit = commits[middle] as string;
    const files = await contentAt(worktree.dir, commit, progress.tip);
    if ((await stateOf(worktree.tip, test, { commit, files })).kind === "green") high = middle;
    else low = middle + 1;
  }
  return commits[high];
}

/** The files that differ from `tip`, as `commit` has them. Tests that were added since do no harm, and stay. */
async function contentAt(root: string, commit: string, tip: string): Promise<Patched> {
  const files: Patched = new Map();
  for (const path of await pathsChanged(root, commit, tip)) {
    const content = await gitBytes(root, ["cat-file", "blob", `${commit}:${path}`]).catch(() => undefined);
    if (content) files.set(path, content);
  }
  return files;
}
