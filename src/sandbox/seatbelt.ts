import { type Confinement, failureOf, harmlessInEtc, type Launch } from "./confinement.js";
import { execute } from "./execute.js";
import type { SandboxSearch } from "./types.js";
import { sandboxOf } from "./workspace.js";

export function findSeatbelt(): SandboxSearch {
  const failure = failureOf(commandLine({ argv: ["/bin/sh", "-c", ":"], cwd: "/", mounts: [], masks: [] }));
  if (!failure) return { kind: "found", sandbox: sandboxOf(seatbelt) };
  return {
    kind: "unavailable",
    reason: `sandbox-exec cannot start: ${failure}`,
    remedy: "macOS does not nest sandboxes. Run redhanded from an ordinary terminal.",
  };
}

const seatbelt: Confinement = {
  kind: "seatbelt",
  description: "macOS sandbox-exec: a throwaway copy, with no network, no home directory and a clean environment",
  remaps: false,
  overlays: false,
  // A repository chooses some variables, so they are set only once the sandbox is in place.
  run(launch, { env = {}, ...command }) {
    const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    const argv = commandLine({ ...launch, argv: ["/usr/bin/env", "--", ...variables, ...launch.argv] });
    return execute({ ...command, argv, env: {} });
  },
};

function commandLine(launch: Launch): string[] {
  return ["/usr/bin/sandbox-exec", "-p", profile(launch), ...launch.argv];
}

/** Internet sockets, name lookup and certificate checks. No other local socket, such as an SSH agent's. */
const networkRules = [
  "(allow system-socket)",
  '(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))',
  '(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd"))',
];

const system = [
  ...["/usr", "/bin", "/sbin", "/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot", "/dev"],
  ...["/Library/Apple", "/Library/Developer", "/Library/Frameworks", "/Library/Java", "/Applications/Xcode.app"],
  ...["/private/var/db/dyld", "/private/var/db/timezone", "/private/var/select", "/nix/store"],
];

/** A file that is denied can still be seen, and Python's `mimetypes` fails on one that it sees and cannot read. */
const alsoInEtc = ["ssl/cert.pem", "resolv.conf", "apache2/mime.types"];

/** The last rule that matches wins. Loopback is denied too, because here it is the machine's own. */
function profile({ mounts, masks, network }: Launch): string {
  const under = (path: string) => `(subpath ${JSON.stringify(path)})`;
  const etc = [...harmlessInEtc(), ...alsoInEtc].map((name) => `/private/etc/${name}`);
  return [
    "(version 1)",
    "(deny default)",
    "(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem)",
    "(allow signal process-info* (target same-sandbox))",
    '(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))',
    '(allow file-write-data (literal "/dev/null") (subpath "/dev/fd"))',
    `(allow file-read* file-map-executable (literal "/") ${[...system, ...etc].map(under).join(" ")})`,
    ...mounts.map(({ from }) => `(allow file-read* file-map-executable ${under(from)})`),
    ...mounts
      .toSorted((a, b) => a.from.length - b.from.length)
      .map(({ from, access }) => `(${access === "write" ? "allow" : "deny"} file-write* ${under(from)})`),
    ...(network ? networkRules : []),
    ...masks.map(({ to }) => `(deny file-read* ${under(to)})`),
  ].join("\n");
}
