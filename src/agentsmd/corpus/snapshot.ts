import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { takeSnapshot } from "../../repo/snapshot.js";
import type { Repository, Scope, Snapshot } from "../../repo/types.js";

/** A snapshot that also leaves out every copy of the corpus file under another name. */
export async function snapshotWithout(
  corpus: string | undefined,
  repository: Repository,
  scope: Scope,
  parent: string,
): Promise<Snapshot> {
  const snapshot = await takeSnapshot(repository, scope, parent);
  if (corpus === undefined) return snapshot;
  const bytes = readFileSync(corpus);
  const copies = [...snapshot.files, ...snapshot.skipped]
    .map(({ path }) => path)
    .filter((path) => {
      const stats = statSync(join(snapshot.dir, path), { throwIfNoEntry: false });
      return stats?.isFile() && stats.size === bytes.length && readFileSync(join(snapshot.dir, path)).equals(bytes);
    });
  return copies.length === 0
    ? snapshot
    : takeSnapshot(repository, { ...scope, outputs: [...scope.outputs, ...copies] }, parent);
}
