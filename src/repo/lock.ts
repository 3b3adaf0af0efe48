import { constants, copyFileSync, linkSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf } from "../contract/errors.js";
import { isKnownDead, type Owner, thisProcess } from "./owner.js";
import { readStored, writeDraft } from "./stored.js";

export { isKnownDead, type Owner, thisProcess };

const version = 1;
/** How long a lock that names nobody is given to be filled in. */
const graceMs = 1000;

/** Takes the lock, or says who has it. Another's lock is cleared only when its owner is known to be dead. */
export function tryLock(path: string): { release(): void } | { owner: Owner } {
  const mine = writeDraft(dirname(path), JSON.stringify({ version, ...thisProcess() }));
  try {
    while (!tryPlace(mine, path)) {
      const owner = liveOwner(path) ?? clearDead(path);
      if (owner) return { owner };
    }
  } finally {
    rmSync(mine, { force: true });
  }
  return { release: () => rmSync(path, { force: true }) };
}

export function liveOwner(path: string): Owner | undefined {
  const owner = ownerOf(path);
  return owner && !isKnownDead(owner) ? owner : undefined;
}

function ownerOf(path: string): Owner | undefined {
  const owner = readStored<Owner>(path, version);
  return typeof owner?.host === "string" && Number.isInteger(owner.pid) && owner.pid > 0 ? owner : undefined;
}

/** A link appears whole or not at all. A file system without links gets a copy, which is empty for a moment. */
function tryPlace(from: string, to: string): boolean {
  try {
    linkSync(from, to);
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
  }
  try {
    copyFileSync(from, to, constants.COPYFILE_EXCL);
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    throw error;
  }
}

/**
 * Removes the lock if it is still a dead one. That takes a lock of its own, or one rival could remove the lock that
 * another has just taken. Returns the rival who is clearing it already.
 */
function clearDead(path: string): Owner | undefined {
  const turn = tryLock(`${path}.clearing`);
  if ("owner" in turn) return turn.owner;
  try {
    const seen = stateOf(path);
    if (seen === undefined || liveOwner(path)) return undefined;
    if (!ownerOf(path)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, graceMs);
    if (stateOf(path) === seen) rmSync(path, { force: true });
    return undefined;
  } finally {
    turn.release();
  }
}

/** Changes when the lock is filled in or passes to another. */
function stateOf(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats && JSON.stringify([stats.ino, stats.mtimeMs, ownerOf(path)]);
}
