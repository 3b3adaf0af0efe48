import { hashContent } from "../contract/hash.js";
import { tryGit } from "./git.js";
import { pathsChanged, resolveBranch, resolveCommit } from "./refs.js";
import type { Repository, Snapshot } from "./types.js";
import { readFromDisk } from "./work-tree.js";

const commitsRead = 2000;
/** A commit that touches more files is a sweep, and says little about any one of them. */
const widestFix = 30;
const saysFix = /\b(fix(e[sd]|ing)?|(bug|hot)fix(es)?|bugs?|regression|crash(es)?|revert)\b/i;

/** For each file, when a commit whose subject says that it fixes something changed it: Unix seconds, newest first. */
export async function fixCommits(repository: Repository, commit: string | null): Promise<Map<string, number[]>> {
  const fixes = new Map<string, number[]>();
  if (!repository.isGit || commit === null) return fixes;
  const options = ["-z", "--name-only", "--no-renames", "--no-merges", `--max-count=${commitsRead}`];
  // No path starts with a slash, so one marks the start of each commit.
  const log = await tryGit(repository.root, ["log", ...options, "--format=/%ct %s", "--end-of-options", commit, "--"]);
  for (const record of `\0${log ?? ""}`.split("\0/").slice(1)) {
    const [header = "", ...paths] = record.replace("\0\n", "\0").split("\0").filter(Boolean);
    if (!saysFix.test(header) || paths.length > widestFix) continue;
    for (const path of paths) {
      const times = fixes.get(path) ?? [];
      times.push(Number.parseInt(header, 10));
      fixes.set(path, times);
    }
  }
  return fixes;
}

/** The snapshot's files that have since been changed or deleted: on disk, or on the branch for a snapshot of one. */
export async function changedSince(snapshot: Snapshot): Promise<{ files: string[]; headMoved: boolean }> {
  const { root, isGit } = snapshot.repository;
  const head = isGit
    ? await (snapshot.ref ? resolveBranch(root, snapshot.ref) : resolveCommit(root, "HEAD"))
    : undefined;
  const headMoved = (head ?? null) !== snapshot.commit;
  if (snapshot.ref !== undefined) {
    const changed = new Set(
      headMoved && head && snapshot.commit ? await pathsChanged(root, snapshot.commit, head) : [],
    );
    return { files: snapshot.files.map(({ path }) => path).filter((path) => changed.has(path)), headMoved };
  }
  const files: string[] = [];
  for await (const [{ path, hash }, bytes] of readFromDisk(root, snapshot.files)) {
    if (bytes instanceof Error || hashContent(bytes) !== hash) files.push(path);
  }
  return { files, headMoved };
}
