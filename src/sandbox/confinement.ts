import { spawnSync } from "node:child_process";
import { namesIn } from "./files.js";
import type { Command, Execution, Sandbox } from "./types.js";

/** What differs between one kind of sandbox and another. */
export interface Confinement extends Pick<Sandbox, "kind" | "description"> {
  /** Whether it can show a folder at another path. */
  remaps: boolean;
  /** Whether it can show a folder with a throwaway writable layer on top. */
  overlays: boolean;
  /** Set when commands get an image's programs, and none of this machine's. */
  image?: Image;
  /** Runs `launch.argv` confined, with the environment and limits of `command`, whose `cwd` is on this machine. */
  run(launch: Launch, command: Command): Promise<Execution>;
}

export interface Image {
  /** The names of the programs on its PATH. */
  programs: string[];
  env: Record<string, string> & { PATH: string };
}

/** Where a confinement that remaps shows `Prepared.stores`. */
export const storesPath = "/redhanded/stores";

export interface Launch {
  argv: string[];
  /** As the command sees it. */
  cwd: string;
  mounts: Mount[];
  /** Files that may hold credentials, inside folders that are mounted. Each `from` is a harmless stand-in. */
  masks: Pick<Mount, "from" | "to">[];
  network?: boolean;
}

export interface Mount {
  /** On this machine. */
  from: string;
  /** As the command sees it. The same as `from` unless the confinement remaps. */
  to: string;
  access: "read" | "write" | "overlay";
}

/** Paths below /etc. The rest of it holds machine-wide credentials, which a command run by root could read. */
export function harmlessInEtc(): string[] {
  const harmless =
    /^(alternatives|ld\.so\..*|ld-musl.*|passwd|group|hosts|nsswitch\.conf|localtime|timezone|os-release|mime\.types|protocols|services|fonts|crypto-policies|java.*|php.*|python3.*|m2\.conf)$/;
  const below = ["ssl/certs", "ssl/openssl.cnf", "maven/m2.conf", "maven/logging"];
  return [...namesIn("/etc").filter((name) => harmless.test(name)), ...below];
}

/** Runs one of our own command lines, and returns why it failed, if it did. */
export function failureOf([program = "", ...args]: string[]): string | undefined {
  const { status, stderr, error } = spawnSync(program, args, { encoding: "utf8", timeout: 20_000, env: {} });
  return status === 0 ? undefined : (error?.message ?? (stderr.trim() || `exit status ${status}`));
}
