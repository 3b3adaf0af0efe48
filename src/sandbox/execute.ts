import { spawn } from "node:child_process";
import { constants, totalmem } from "node:os";
import { captureOutput } from "./output.js";
import { familyOf, kill } from "./processes.js";
import type { Command, Execution, ResourceLimits } from "./types.js";

const mebibyte = 2 ** 20;
export const defaultLimits: ResourceLimits = {
  memoryBytes: Math.min(6144 * mebibyte, totalmem() / 2),
  processes: 512,
  outputBytes: 16 * mebibyte,
  fileBytes: 4096 * mebibyte,
};
const watchEveryMs = 100;
/** How long to wait for output that a process which left the family still holds open. */
const drainMs = 1000;

/**
 * Leaves a watcher on descriptor 3, which closes when we die, however we die. The watcher then kills the process
 * group. `$1` is the file size limit in blocks, and the rest is the command.
 */
const launcher = `
( (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & )
{ ulimit -c 0; ulimit -f "$1"; echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null
shift
exec "$@" 3<&-`;

/**
 * Runs a command in a process group of its own, within limits. Memory and processes are limited by watching:
 * V8, the JVM and Go reserve too much address space for RLIMIT_AS, and root is exempt from RLIMIT_NPROC.
 */
export function execute({ argv, cwd, env, timeoutMs, signal, limits: chosen }: Command): Promise<Execution> {
  const limits = { ...defaultLimits, ...chosen };
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const blocks = String(Math.ceil(limits.fileBytes / 512));
    const child = spawn("/bin/sh", ["-c", launcher, "sh", blocks, ...argv], {
      cwd,
      env,
      detached: true,
      stdio: ["ignore", "pipe", "pipe", "pipe"],
    });
    child.on("error", (error) => resolve({ kind: "killed", reason: `could not start: ${error.message}`, ...noOutput }));
    const { pid } = child;
    if (pid === undefined) return;
    const stdout = captureOutput(child.stdout, limits.outputBytes);
    const stderr = captureOutput(child.stderr, limits.outputBytes);

    let stopped: { kind: "timed-out"; limitMs: number } | { kind: "killed"; reason: string } | undefined;
    const killAll = () => {
      const family = familyOf(pid);
      kill(-pid);
      for (const member of family) kill(member.pid);
    };
    const stop = (why: typeof stopped) => {
      stopped ??= why;
      killAll();
    };
    const deadline = setTimeout(() => stop({ kind: "timed-out", limitMs: timeoutMs }), timeoutMs);
    const watch = setInterval(() => {
      const reason = limitPassed(pid, limits);
      if (reason) stop({ kind: "killed", reason });
    }, watchEveryMs);
    signal?.addEventListener("abort", killAll);

    child.on("exit", () => {
      clearTimeout(deadline);
      clearInterval(watch);
      signal?.removeEventListener("abort", killAll);
      killAll();
      const drain = setTimeout(() => {
        for (const stream of child.stdio) stream?.destroy();
      }, drainMs);
      child.on("close", () => clearTimeout(drain));
    });
    child.on("close", (code, endedBy) => {
      if (signal?.aborted) return reject(signal.reason);
      const [out, err] = [stdout(), stderr()];
      const ending = stopped ?? { kind: "exited", code: code ?? 128 + (endedBy ? constants.signals[endedBy] : 0) };
      resolve({ ...ending, stdout: out.text, stderr: err.text, truncated: out.truncated || err.truncated });
    });
  });
}

export const noOutput = { stdout: "", stderr: "", truncated: false };

function limitPassed(leader: number, { memoryBytes, processes }: ResourceLimits): string | undefined {
  const family = familyOf(leader);
  if (family.length > processes) return `started more than ${processes} processes`;
  const resident = family.reduce((sum, member) => sum + member.residentBytes, 0);
  return resident > memoryBytes ? `used more than ${Math.round(memoryBytes / mebibyte)} MB of memory` : undefined;
}
