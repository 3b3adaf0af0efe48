import { readFileSync } from "node:fs";
import { hostname } from "node:os";
import { codeOf } from "../contract/errors.js";

/** The process that holds a lock or made a temporary file. */
export interface Owner {
  pid: number;
  host: string;
  /** When the process started, where the system says; it tells the owner from a later process with its id. */
  started?: string;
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

function statusOf(pid: number): { isZombie: boolean; started?: string } | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return { isZombie: fields[0] === "Z", started: fields[19] };
  } catch {
    return undefined;
  }
}
