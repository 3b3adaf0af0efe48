import { randomBytes } from "node:crypto";
import { availableParallelism, tmpdir } from "node:os";
import { basename } from "node:path";
import { defined } from "../contract/options.js";
import { type Confinement, type Image, type Launch, type Mount, storesPath } from "./confinement.js";
import { defaultLimits, execute } from "./execute.js";
import type { Command, Execution } from "./types.js";

/** Docker or Podman. Only options that both have are used. */
export interface Engine {
  program: string;
  /** The container's root is then the user, and any other id could not write to the copy. */
  rootless: boolean;
}

export interface Container {
  engine: Engine;
  tag: string;
  /** The named volume that stands in for the package stores. */
  volume?: string;
}

const cpus = Math.min(availableParallelism(), 4);
/** Both engines copy the user's proxies, passwords and all, into each of these that is not set. */
const noProxies = Object.fromEntries(
  ["http", "https", "ftp", "all", "no"].flatMap((name) => [
    [`${name}_proxy`, ""],
    [`${name.toUpperCase()}_PROXY`, ""],
  ]),
);

export function containerOf(container: Container, image: Image): Confinement {
  const caps = `${cpus} CPUs and ${Math.round(defaultLimits.memoryBytes / 2 ** 20)} MB`;
  return {
    kind: "container",
    description: `${basename(container.engine.program)}: a throwaway copy in a container of ${caps}, with no network, no home directory and a clean environment`,
    remaps: true,
    overlays: false,
    image,
    run: (launch, command) => runInContainer(container, launch, command),
  };
}

/** Runs the engine's own client. It gets the user's environment, to find its engine, and passes none of it on. */
export function callEngine(
  program: string,
  args: string[],
  command: Pick<Command, "timeoutMs" | "signal" | "limits">,
): Promise<Execution> {
  const env = defined(process.env) as Record<string, string>;
  return execute({ ...command, argv: [program, ...args], cwd: tmpdir(), env });
}

export async function runInContainer(
  { engine, tag, volume }: Container,
  { argv, cwd, mounts, network }: Launch,
  command: Omit<Command, "argv">,
): Promise<Execution> {
  const name = `redhanded-${randomBytes(8).toString("hex")}`;
  const memory = String(Math.floor(command.limits?.memoryBytes ?? defaultLimits.memoryBytes));
  const args = [
    ...["run", "--rm", "--init", "--name", name, "--pull", "never", ...(network ? [] : ["--network", "none"])],
    // The engine counts threads as processes.
    ...["--cpus", String(cpus), "--memory", memory, "--memory-swap", memory, "--pids-limit", "4096"],
    ...["--cap-drop", "ALL", "--security-opt", "no-new-privileges", "--security-opt", "label=disable"],
    ...["--user", engine.rootless ? "0:0" : `${process.getuid?.()}:${process.getgid?.()}`],
    ...["--read-only", "--tmpfs", "/tmp:rw,exec,mode=1777", "--workdir", cwd],
    ...mounts.flatMap((mount) => ["--mount", mountOption(mount, volume)]),
    ...Object.entries({ ...noProxies, ...command.env }).flatMap(([key, value]) => ["--env", `${key}=${value}`]),
    ...[tag, "prlimit", `--fsize=${command.limits?.fileBytes ?? defaultLimits.fileBytes}`],
    // A container outlives its client, so it must end by itself if we are killed.
    ...["timeout", "--signal=KILL", String(Math.ceil(command.timeoutMs / 1000) + 5), ...argv],
  ];
  let execution: Execution | undefined;
  try {
    execution = await callEngine(engine.program, args, command);
  } finally {
    if (execution?.kind !== "exited") await callEngine(engine.program, ["rm", "--force", name], { timeoutMs: 30_000 });
  }
  if (execution.kind !== "exited") return execution;
  const { code, stdout, stderr, truncated } = execution;
  if (code === 127 && stderr.startsWith("timeout: failed to run command"))
    return { kind: "missing", program: argv[0] ?? "", stdout, stderr, truncated };
  if (code === 125 && /^(docker|Error): /m.test(stderr))
    return { kind: "killed", reason: "could not be given a container", stdout, stderr, truncated };
  return execution;
}

/** The value is one line of CSV, so a comma in a path cannot start another field. */
function mountOption({ from, to, access }: Mount, volume: string | undefined): string {
  const source = to === storesPath ? ["type=volume", `source=${volume}`] : ["type=bind", `source=${from}`];
  return [...source, `target=${to}`, ...(access === "write" ? [] : ["readonly"])]
    .map((field) => (/[",\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field))
    .join(",");
}
