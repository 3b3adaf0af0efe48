import { spawnSync } from "node:child_process";
import type { Sandbox } from "./types.js";

/** What differs between one kind of sandbox and another. */
export interface Confinement extends Pick<Sandbox, "kind" | "description"> {
  /** Whether it can show a folder at another path. */
  remaps: boolean;
  /** Whether it can show a folder with a throwaway writable layer on top. */
  overlays: boolean;
  /** The command line that runs `launch.argv` confined. */
  wrap(launch: Launch): string[];
}

export interface Launch {
  argv: string[];
  /** As the command sees it. */
  cwd: string;
  mounts: Mount[];
  /** Files that may hold credentials, inside folders that are mounted. Each `from` is a harmless stand-in. */
  masks: Pick<Mount, "from" | "to">[];
}

export interface Mount {
  /** On this machine. */
  from: string;
  /** As the command sees it. The same as `from` unless the confinement remaps. */
  to: string;
  access: "read" | "write" | "overlay";
}

/** Runs one of our own command lines, and returns why it failed, if it did. */
export function failureOf([program = "", ...args]: string[]): string | undefined {
  const { status, stderr, error } = spawnSync(program, args, { encoding: "utf8", timeout: 20_000, env: {} });
  return status === 0 ? undefined : (error?.message ?? (stderr.trim() || `exit status ${status}`));
}
