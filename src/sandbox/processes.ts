import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { namesIn } from "./files.js";

export interface LiveProcess {
  pid: number;
  parent: number;
  group: number;
  residentBytes: number;
}

/** The process group that `leader` heads, with all its descendants. */
export function familyOf(leader: number): LiveProcess[] {
  const family: LiveProcess[] = [];
  const children = new Map<number, LiveProcess[]>();
  for (const entry of process.platform === "linux" ? fromProc() : fromPs()) {
    if (entry.group === leader) family.push(entry);
    else if (children.has(entry.parent)) children.get(entry.parent)?.push(entry);
    else children.set(entry.parent, [entry]);
  }
  // The loop also visits what it appends.
  for (const { pid } of family) for (const child of children.get(pid) ?? []) family.push(child);
  return family;
}

export function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has ended already.
  }
}

let pageBytes: number | undefined;

function fromProc(): LiveProcess[] {
  pageBytes ??= Number(spawnSync("getconf", ["PAGESIZE"], { encoding: "utf8" }).stdout) || 4096;
  const processes: LiveProcess[] = [];
  for (const name of namesIn("/proc").filter((name) => /^\d+$/.test(name))) {
    try {
      const stat = readFileSync(`/proc/${name}/stat`, "utf8");
      // The second field is the program's name, which may hold spaces and brackets.
      const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ", 22);
      const residentBytes = Number(fields[21]) * pageBytes;
      processes.push({ pid: Number(name), parent: Number(fields[1]), group: Number(fields[2]), residentBytes });
    } catch {
      // It ended while the list was read.
    }
  }
  return processes;
}

function fromPs(): LiveProcess[] {
  const { stdout } = spawnSync("/bin/ps", ["-axo", "pid=,ppid=,pgid=,rss="], { encoding: "utf8" });
  return (stdout ?? "")
    .trim()
    .split("\n")
    .map((line) => {
      const [pid = 0, parent = 0, group = 0, kilobytes = 0] = line.trim().split(/\s+/).map(Number);
      return { pid, parent, group, residentBytes: kilobytes * 1024 };
    });
}
