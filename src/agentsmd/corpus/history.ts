import { records, tryGit } from "../../repo/git.js";
import type { Snapshot } from "../../repo/types.js";
import { shorten } from "../../report/text.js";

const mostRepairs = 30;
const saysRepair = "(^|: )(revert|fix-?up|squash!|follow-?up)|address(es|ed)? .*(review|comments|feedback|nits)";

/**
 * The newest reverts and fix-ups that the branch held at `until`. A commit's own date is not enough to tell:
 * one written before that time may belong to a pull request that was merged after it.
 */
export async function repairsUntil(
  { repository, commit }: Snapshot,
  until: number,
): Promise<{ commit: string; message: string }[]> {
  if (!commit) return [];
  const before = `--before=${new Date(until).toISOString()}`;
  const tip = (await tryGit(repository.root, ["rev-list", "-1", "--first-parent", before, commit, "--"]))?.trim();
  if (!tip) return [];
  const search = ["--no-merges", "-i", "-E", `--grep=${saysRepair}`, `--max-count=${mostRepairs}`, before];
  const log = await tryGit(repository.root, ["log", "-z", "--format=%H%B", ...search, tip, "--"]);
  return records(log ?? "").map((record) => ({
    commit: record.slice(0, 12),
    message: shorten(record.slice(tip.length).trim(), 400),
  }));
}
