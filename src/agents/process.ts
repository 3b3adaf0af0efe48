import { type ChildProcessWithoutNullStreams, execFileSync, spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { bounds, megabyte } from "../contract/bounds.js";
import { messageOf } from "../contract/errors.js";

export interface Invocation {
  program: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  stdin?: string;
  shell?: boolean;
  /** Sees each line of output as it comes. Returning true ends the program, which then counts as having exited. */
  hasSeenEnough?(stream: "stdout" | "stderr", line: string): boolean;
}

export interface Exited {
  kind: "exited";
  /** Null where a signal ended it. */
  code: number | null;
  stdout: string;
  stderr: string;
}

export type Outcome =
  | Exited
  /** `stdout` is what it had printed until then. */
  | { kind: "stopped"; reason: string; stdout: string }
  | { kind: "not-started"; reason: string };

const graceMs = 2000;
const isWindows = process.platform === "win32";

/** The children run in their own process groups, so nothing else ends them when this process exits. */
const running = new Set<number>();
process.once("exit", () => {
  for (const pid of running) signalAll(treeOf(pid), "SIGKILL");
});

/**
 * Runs a program to its end, and then ends its process group. One that has to be stopped takes every descendant with
 * it. Rejects only when `signal` aborts.
 */
export async function runProgram(invocation: Invocation, limitMs: number, signal?: AbortSignal): Promise<Outcome> {
  signal?.throwIfAborted();
  const { program, args, cwd, env, stdin, shell, hasSeenEnough } = invocation;
  let child: ChildProcessWithoutNullStreams;
  try {
    child = spawn(program, args, { cwd, env, shell, detached: !isWindows, windowsHide: true });
  } catch (error) {
    // Some failures are thrown and not emitted, such as arguments too long for the system.
    return { kind: "not-started", reason: messageOf(error) };
  }
  const { pid } = child;
  if (pid === undefined) {
    return { kind: "not-started", reason: messageOf(await new Promise((resolve) => child.once("error", resolve))) };
  }
  running.add(pid);
  // A program may exit without reading its input.
  child.stdin.on("error", () => {}).end(stdin);

  let stopReason: string | undefined;
  let stopping: Promise<void> | undefined;
  const stop = (reason?: string) => {
    stopReason ??= reason;
    stopping ??= stopTree(pid);
  };
  const overflow = () => stop(`printed more than ${bounds.replyBytes / megabyte} MB`);
  const stdout = collect(child.stdout, overflow);
  const stderr = collect(child.stderr, overflow);
  for (const stream of hasSeenEnough ? (["stdout", "stderr"] as const) : []) {
    createInterface(child[stream]).on("line", (line) => hasSeenEnough?.(stream, line) && stop());
  }
  const timer = setTimeout(() => stop(overTime(limitMs)), limitMs);
  const abort = () => stop("was interrupted");
  signal?.addEventListener("abort", abort);

  const closed = new Promise((resolve) => child.once("close", resolve));
  const code = await new Promise<number | null>((resolve) => child.once("exit", resolve));
  clearTimeout(timer);
  signal?.removeEventListener("abort", abort);
  await stopping;
  if (!isWindows) signalAll([-pid], "SIGKILL");
  running.delete(pid);
  // A daemon that it started may hold the pipes open for ever.
  await Promise.race([closed, sleep(graceMs, undefined, { ref: false })]);
  child.stdout.destroy();
  child.stderr.destroy();

  if (stopReason === undefined) return { kind: "exited", code, stdout: stdout(), stderr: stderr() };
  signal?.throwIfAborted();
  return { kind: "stopped", reason: stopReason, stdout: stdout() };
}

export function overTime(limitMs: number): string {
  return `did not answer within ${Number((limitMs / 60_000).toPrecision(3))} minutes (timeoutMinutes)`;
}

function collect(stream: Readable, overflow: () => void): () => string {
  const chunks: Buffer[] = [];
  let bytes = 0;
  stream.on("data", (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes > bounds.replyBytes) overflow();
    else chunks.push(chunk);
  });
  return () => Buffer.concat(chunks).toString("utf8");
}

/** Asks first, so that a CLI can finish writing a refreshed login. */
async function stopTree(pid: number): Promise<void> {
  const tree = treeOf(pid);
  signalAll(tree, "SIGTERM");
  for (let waited = 0; waited < graceMs && signalAll([pid], 0); waited += 25) await sleep(25);
  signalAll([...tree, ...treeOf(pid)], "SIGKILL");
}

/** Whether any target still existed. */
function signalAll(targets: number[], signal: NodeJS.Signals | 0): boolean {
  const reached = targets.filter((target) => {
    try {
      if (isWindows && signal !== 0) execFileSync("taskkill", ["/T", "/F", "/PID", `${target}`], { stdio: "ignore" });
      else process.kill(target, signal);
      return true;
    } catch {
      return false;
    }
  });
  return reached.length > 0;
}

/** The process group, and each descendant: agent CLIs start their tools in groups of their own. */
function treeOf(root: number): number[] {
  if (isWindows) return [root];
  const children = new Map<number, number[]>();
  for (const [pid, parent] of processTable()) {
    if (!children.get(parent)?.push(pid)) children.set(parent, [pid]);
  }
  const tree = [root];
  for (const pid of tree) tree.push(...(children.get(pid) ?? []));
  return [-root, ...tree];
}

function processTable(): [pid: number, parent: number][] {
  if (process.platform !== "linux") {
    const table = execFileSync("/bin/ps", ["-A", "-o", "pid=,ppid="], { encoding: "utf8" });
    return [...table.matchAll(/(\d+) +(\d+)/g)].map((row) => [Number(row[1]), Number(row[2])]);
  }
  return readdirSync("/proc").flatMap((name): [number, number][] => {
    if (!/^\d+$/.test(name)) return [];
    try {
      const stat = readFileSync(`/proc/${name}/stat`, "utf8");
      return [[Number(name), Number(stat.slice(stat.lastIndexOf(")")).split(" ")[2])]];
    } catch {
      return []; // It has just exited.
    }
  });
}
