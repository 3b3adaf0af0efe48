import { UsageError } from "../contract/errors.js";
import { tryLock } from "../repo/lock.js";

export { liveOwner, thisProcess } from "../repo/lock.js";

/** Takes a repository's lock and returns its release. */
export function acquireLock(path: string): () => void {
  const lock = tryLock(path);
  if ("release" in lock) return lock.release;
  throw new UsageError(
    `Another run is in progress in this repository (process ${lock.owner.pid} on ${lock.owner.host}).`,
    `Wait for it to end, or stop it. If that machine is gone, delete ${path}.`,
  );
}
