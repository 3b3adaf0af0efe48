import { linkSync, readFileSync, renameSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { codeOf } from "../contract/errors.js";
import { readStored, writeStored } from "./stored.js";

export interface Owner {
  pid: number;
  host: string;
  /** When the process started, where the system says; it tells the owner from a later process with its id. */
  started?: string;
}

/** Takes the lock, or says who has it. Another's lock is cleared only when its owner is known to be dead. */
export function tryLock(path: string): { release(): void } | { owner: Owner } {
  const mine = `${path}.${process.pid}`;
  writeStored(mine, 1, thisProcess());
  try {
    while (!tryLink(mine, path)) {
      const owner = liveOwner(path);
      if (owner) return { owner };
      clearDead(path);
    }
  } finally {
    rmSync(mine, { force: true });
  }
  return { release: () => rmSync(path, { force: true }) };
}

export function liveOwner(path: string): Owner | undefined {
  const owner = readStored<Owner>(path, 1);
  return owner && !isKnownDead(owner) ? owner : undefined;
}

export function thisProcess(): Owner {
  return { pid: process.pid, host: hostname(), started: statusOf(process.pid)?.started };
}

export function isKnownDead({ pid, host, started }: Owner): boolean {
  if (host !== hostname()) return false;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (codeOf(error) === "ESRCH") return true;
  }
  const status = statusOf(pid);
  return status !== undefined && (status.isZombie || (started !== undefined && status.started !== started));
}

/** A link appears whole or not at all, so the lock never lacks its owner. */
function tryLink(from: string, to: string): boolean {
  try {
    linkSync(from, to);
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    throw error;
  }
}

function clearDead(path: string): void {
  const moved = `${path}.dead.${process.pid}`;
  try {
    renameSync(path, moved);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return;
    throw error;
  }
  // A rival may have cleared the dead lock and taken its own between our look and our move.
  if (liveOwner(moved)) tryLink(moved, path);
  rmSync(moved, { force: true });
}

function statusOf(pid: number): { isZombie: boolean; started?: string } | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return { isZombie: fields[0] === "Z", started: fields[19] };
  } catch {
    return undefined;
  }
}
