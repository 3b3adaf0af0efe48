import { mkdirSync, mkdtempSync, realpathSync, statSync } from "node:fs";
import { homedir, hostname } from "node:os";
import { join } from "node:path";
import { codeOf } from "../contract/errors.js";
import { hashOf } from "../contract/hash.js";
import { namesIn, remove } from "./files.js";

/** Makes a private folder for one workspace, after clearing those whose owner is known to be dead. */
export function claimFolder(): string {
  const parent = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "redhanded", "workspaces");
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  // A process id means nothing on another machine or in another container that shares this folder.
  const machine = hashOf(hostname(), processNamespace()).slice(0, 6);
  for (const name of namesIn(parent)) {
    const [where, owner] = name.split("-");
    if (where === machine && isDead(Number(owner))) remove(join(parent, name));
  }
  return realpathSync(mkdtempSync(join(parent, `${machine}-${process.pid}-`)));
}

function processNamespace(): number | undefined {
  return statSync("/proc/self/ns/pid", { throwIfNoEntry: false })?.ino;
}

function isDead(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}
