import type { Finding } from "../contract/finding.js";
import { tryGit } from "../repo/git.js";
import type { Repository, Snapshot } from "../repo/types.js";

export const fixBranchPrefix = "redhanded/fix-";

/** The fix branches that a snapshot's commit does not hold. */
export async function unmergedFixBranches({
  repository,
  commit,
}: Pick<Snapshot, "repository" | "commit">): Promise<Set<string>> {
  if (!commit) return new Set();
  const args = [
    "for-each-ref",
    "--format=%(refname:lstrip=2)",
    `--no-merged=${commit}`,
    `refs/heads/${fixBranchPrefix}*`,
  ];
  return new Set((await tryGit(repository.root, args))?.split("\n").filter(Boolean));
}

/** The findings as the branches now stand. A fix that waits no longer is either in HEAD, or was thrown away. */
export async function underBranches(repository: Repository, findings: Finding[]): Promise<Finding[]> {
  if (!findings.some(({ fixBranch }) => fixBranch)) return findings;
  const unmerged = await unmergedFixBranches({ repository, commit: "HEAD" });
  const current: Finding[] = [];
  for (const finding of findings) {
    const { fixBranch, ...merged } = finding;
    if (!fixBranch || unmerged.has(fixBranch)) current.push(finding);
    else current.push((await isFixInHead(repository.root, finding)) ? merged : reopen(finding));
  }
  return current;
}

/** By the commit that its reason names, or else by its patch, since a squash or a rebase makes new commits. */
async function isFixInHead(root: string, finding: Finding): Promise<boolean> {
  const commit = finding.reason?.match(/in commit ([0-9a-f]{7})\./)?.[1];
  if (commit && (await tryGit(root, ["merge-base", "--is-ancestor", commit, "HEAD"])) !== undefined) return true;
  const texts = new Map<string, string | undefined>();
  for (const { file } of finding.patch?.edits ?? [])
    texts.set(file, await tryGit(root, ["cat-file", "blob", `HEAD:${file}`]));
  return isPatched(finding, (file) => texts.get(file) ?? "");
}

/** The finding as it was before `fix` came to it. */
export function reopen({ fixBranch: _branch, ...finding }: Finding): Finding {
  if (finding.status !== "fixed" && finding.status !== "quarantined") return finding;
  return { ...finding, status: finding.proof ? "proven" : "confirmed", reason: undefined };
}

/** Whether the code already reads as the finding's patch would leave it. */
export function isPatched({ patch }: Finding, textOf: (file: string) => string): boolean {
  return (
    patch?.edits.every(({ file, find, replace }) => {
      const text = textOf(file);
      return text.includes(replace) && (replace.includes(find) || !text.includes(find));
    }) ?? false
  );
}
