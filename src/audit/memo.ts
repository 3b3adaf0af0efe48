import { join } from "node:path";
import { hashOf } from "../contract/hash.js";
import { version } from "../contract/package.js";
import { readStored, writeStored } from "../repo/stored.js";
import type { Scene } from "./scene.js";

/**
 * Does slow work once for a snapshot, so that a replay costs no compiler or test run.
 * `isLasting` can refuse to keep a result that says more about the machine than about the code.
 */
export async function remember<T>(
  { session, snapshot, lab }: Scene,
  key: unknown[],
  work: () => Promise<T>,
  isLasting: (value: T) => boolean = () => true,
): Promise<T> {
  const name = hashOf(version, snapshot.installed?.root ?? lab?.sandbox.kind, key);
  const path = join(memoDir(session.folders.cache), snapshot.id, `${name}.json`);
  const stored = readStored<{ value: T; run: number }>(path, 1);
  if (stored && (stored.run === session.record.number || isLasting(stored.value))) return stored.value;
  const value = await work();
  writeStored(path, 1, { value, run: session.record.number });
  return value;
}

export function memoDir(cache: string): string {
  return join(cache, "memo");
}
