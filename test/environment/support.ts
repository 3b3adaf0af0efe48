import { execFileSync } from "node:child_process";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, afterEach, beforeEach, vi } from "vitest";
import { type Environment, type EnvMode, prepareEnvironment, type Ready } from "../../src/environment/index.js";
import { makeFolder } from "../support/folders.js";
import { program } from "../support/needs.js";
import { snapshotOf } from "../support/snapshot.js";

export const npm = program("npm", ["npm", "--version"], "install Node with npm");

/** Gives each test an empty home, and none of this machine's mirrors or proxies. */
export function withoutMachineSettings() {
  beforeEach(() => {
    const settings =
      /^(npm_config_|pip_|uv_|go(proxy|env|sumdb)|cargo_|ssl_cert|node_extra_ca|git_ssl)|_proxy$|_ca_bundle$/i;
    for (const name of Object.keys(process.env)) if (settings.test(name)) vi.stubEnv(name, undefined);
    vi.stubEnv("npm_config_globalconfig", "/dev/null");
    vi.stubEnv("XDG_CACHE_HOME", makeFolder());
  });
  afterEach(() => vi.unstubAllEnvs());
}

/** A loopback npm registry that serves `double`, whose install script is `postinstall`. */
export async function startRegistry(postinstall = "true") {
  const manifest = { name: "double", version: "1.0.0", scripts: { postinstall } };
  const folder = makeFolder({
    "package/package.json": JSON.stringify(manifest),
    "package/index.js": "module.exports = (n) => n * 2;",
  });
  const tarball = execFileSync("tar", ["-czf", "-", "package"], { cwd: folder });
  const requests: { url?: string; authorization?: string }[] = [];
  const server = createServer(({ url, headers: { authorization } }, response) => {
    requests.push({ url, authorization });
    const versions = { "1.0.0": { ...manifest, dist: { tarball: `${address}/double/-/double-1.0.0.tgz` } } };
    if (url === "/double") response.end(JSON.stringify({ name: "double", "dist-tags": { latest: "1.0.0" }, versions }));
    else if (url?.endsWith(".tgz")) response.end(tarball);
    else response.writeHead(404).end("{}");
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  servers.push(server);
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  vi.stubEnv("npm_config_registry", address);
  return { address, requests, downloads: () => requests.filter(({ url }) => url?.endsWith(".tgz")).length };
}

const servers: ReturnType<typeof createServer>[] = [];
afterAll(() => {
  for (const server of servers) server.close();
});

export function packageNeeding(dependencies: Record<string, string>, more = {}) {
  return JSON.stringify({ name: "app", version: "1.0.0", scripts: { test: "node --test" }, dependencies, ...more });
}

export async function prepare(
  files: Record<string, string | Uint8Array>,
  env: EnvMode = "sandbox",
  signal?: AbortSignal,
) {
  return prepareEnvironment(await snapshotOf(files), { env, signal });
}

export function ready(environment: Environment): Ready {
  if (environment.kind === "ready") return environment;
  throw new Error(`${environment.reason}\n${environment.output}`);
}

/** What a shell script prints in a fresh copy. */
export async function printed(environment: Environment, script: string) {
  const { sandbox, source } = ready(environment);
  const workspace = await sandbox.open(source);
  try {
    const { stdout, stderr } = await workspace.run({ argv: ["sh", "-c", script], timeoutMs: 120_000 });
    return (stdout + stderr).trim();
  } finally {
    await workspace.dispose();
  }
}
