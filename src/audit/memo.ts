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
  scene: Scene,
  key: unknown[],
  work: () => Promise<T>,
  isLasting: (value: T) => boolean = () => true,
): Promise<T> {
  const { session } = scene;
  const path = memoPath(scene, key);
  const stored = readStored<{ value: T; run: number }>(path, 1);
  if (stored && (stored.run === session.record.number || isLasting(stored.value))) return stored.value;
  const value = await work();
  writeStored(path, 1, { value, run: session.record.number });
  return value;
}

/** A file that lasts until another snapshot is audited. */
export function memoPath({ session, snapshot, lab }: Scene, key: unknown[]): string {
  const name = hashOf(version, snapshot.installed?.root ?? lab?.sandbox.kind, key);
  return join(memoDir(session.folders.cache), snapshot.id, `${name}.json`);
}

export function memoDir(cache: string): string {
  return join(cache, "memo");
}
