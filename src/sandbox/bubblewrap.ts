import { lstatSync, readlinkSync } from "node:fs";
import { delimiter } from "node:path";
import { packagePath } from "../contract/package.js";
import { type Confinement, failureOf, harmlessInEtc, type Launch, type Mount } from "./confinement.js";
import { execute } from "./execute.js";
import { findProgram } from "./files.js";
import { hostPath } from "./toolchains.js";
import type { SandboxSearch } from "./types.js";
import { sandboxOf } from "./workspace.js";

export function findBubblewrap(): SandboxSearch {
  const program = findProgram("bwrap", hostPath());
  if (!program) {
    return {
      kind: "unavailable",
      reason: "bubblewrap (bwrap) is not installed.",
      remedy: "Install it with `apt install bubblewrap`, `dnf install bubblewrap` or `pacman -S bubblewrap`.",
    };
  }
  const probe = (features: Features, mounts: Mount[] = []) =>
    failureOf(commandLine(program, features, { argv: ["/bin/sh", "-c", ":"], cwd: "/", mounts, masks: [] }));

  const failure = probe({ sizes: false, overlays: false });
  if (failure) {
    return {
      kind: "unavailable",
      reason: `bubblewrap is installed but cannot start: ${failure}`,
      remedy: "It needs unprivileged user namespaces, which containers and Ubuntu's AppArmor policy often forbid.",
    };
  }
  const sizes = !probe({ sizes: true, overlays: false });
  const overlays = !probe({ sizes, overlays: true }, [{ from: packagePath("."), to: "/probe", access: "overlay" }]);
  return { kind: "found", sandbox: sandboxOf(bubblewrap(program, { sizes, overlays })) };
}

/** Options that older releases or kernels lack. */
interface Features {
  sizes: boolean;
  overlays: boolean;
}

export function bubblewrap(program: string, features: Features): Confinement {
  return {
    kind: "bubblewrap",
    description: "bubblewrap: a throwaway copy, with no network, no home directory and a clean environment",
    remaps: true,
    overlays: features.overlays,
    // A repository chooses some variables, such as LD_PRELOAD, so nothing that starts outside the sandbox gets them.
    run: (launch, { env, ...command }) =>
      execute({
        ...command,
        argv: commandLine(program, features, launch, env),
        env: { PATH: hostPath().join(delimiter) },
      }),
  };
}

function commandLine(
  program: string,
  { sizes }: Features,
  { argv, cwd, mounts, masks, network }: Launch,
  env: Record<string, string> = {},
): string[] {
  const tmpfs = (path: string) => [...(sizes ? ["--size", String(2 ** 30)] : []), "--tmpfs", path];
  return [
    ...[program, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
    ...systemMounts(),
    ...(network ? ["--share-net", ...networkInEtc.flatMap(showInEtc)] : []),
    ...["--proc", "/proc", "--dev", "/dev", ...tmpfs("/dev/shm"), ...tmpfs("/tmp")],
    // A mount hides the earlier ones below it, so parents go first.
    ...mounts.toSorted((a, b) => a.to.length - b.to.length).flatMap(mountOptions),
    ...masks.flatMap(({ from, to }) => ["--ro-bind", from, to]),
    ...Object.entries(env).flatMap((variable) => ["--setenv", ...variable]),
    ...["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", cwd, "--", ...argv],
  ];
}

function mountOptions({ from, to, access }: Mount): string[] {
  if (access === "overlay") return ["--overlay-src", from, "--tmp-overlay", to];
  return [access === "write" ? "--bind" : "--ro-bind", from, to];
}

const networkInEtc = [
  "resolv.conf",
  "host.conf",
  "gai.conf",
  "ssl/cert.pem",
  "ca-certificates",
  "pki/ca-trust",
  "pki/tls/certs",
  "pki/tls/cert.pem",
  "pki/java",
];

function systemMounts(): string[] {
  const top = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"].flatMap((path) => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return [];
    return stats.isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : ["--ro-bind", path, path];
  });
  return [...top, ...harmlessInEtc().flatMap(showInEtc)];
}

function showInEtc(name: string): string[] {
  return ["--ro-bind-try", `/etc/${name}`, `/etc/${name}`];
}
