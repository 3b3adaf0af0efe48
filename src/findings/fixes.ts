import type { Finding } from "../contract/finding.js";
import { tryGit } from "../repo/git.js";
import type { Snapshot } from "../repo/types.js";

export const fixBranchPrefix = "redhanded/fix-";

/** The fix branches that a snapshot's commit does not hold. */
export async function unmergedFixBranches({ repository, commit }: Snapshot): Promise<Set<string>> {
  if (!commit) return new Set();
  const args = [
    "for-each-ref",
    "--format=%(refname:lstrip=2)",
    `--no-merged=${commit}`,
    `refs/heads/${fixBranchPrefix}*`,
  ];
  return new Set((await tryGit(repository.root, args))?.split("\n").filter(Boolean));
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
