// A real Temporal server on loopback, and real workers that share no folder. The benchmarks use it too.
import { mkdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { execa } from "execa";

const cliPath = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** `settings` are the server's dynamic config. Its database is a file in `dir`, so it survives `restart`. */
export async function startServer(dir, settings = {}) {
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const args = [
    ...["server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", `${port}`],
    ...["--db-filename", join(dir, "temporal.db")],
    ...Object.entries(settings).flatMap(([key, value]) => ["--dynamic-config-value", `${key}=${value}`]),
  ];
  let server;
  async function start() {
    server = execa("temporal", args, { reject: false, stdio: "ignore", env: { TEMPORAL_VERSION_CHECK_DISABLED: "1" } });
    const probe = ["operator", "namespace", "describe", "--namespace", "default", "--address", address];
    await until(async () => {
      if (server.exitCode !== null) throw new Error("The Temporal server did not start.");
      return (await execa("temporal", probe, { reject: false })).exitCode === 0;
    });
  }
  async function stop() {
    server.kill("SIGKILL");
    await server;
  }
  await start();
  return { address, port, start, stop };
}

/** Runs the CLI as on a machine of its own, whose every folder is under `home`. */
export function onMachine(home, args, env = {}) {
  mkdirSync(join(home, "tmp"), { recursive: true });
  const folders = {
    HOME: home,
    TMPDIR: join(home, "tmp"),
    XDG_CACHE_HOME: join(home, "cache"),
    XDG_CONFIG_HOME: join(home, "config"),
  };
  return execa(process.execPath, [cliPath, ...args], {
    cwd: home,
    reject: false,
    input: "",
    // The default, five seconds, would make a clean stop depend on the machine's load.
    forceKillAfterDelay: 120_000,
    env: { ...folders, ...env },
  });
}

export async function startWorker(home, args, env) {
  const child = onMachine(home, ["worker", ...args], env);
  let log = "";
  child.stderr.on("data", (chunk) => {
    log += chunk;
  });
  await until(() => {
    if (child.exitCode !== null) throw new Error(`The worker did not start:\n${log}`);
    return log.includes("Worker ready");
  });
  return {
    home,
    log: () => log,
    async stop(signal = "SIGTERM") {
      child.kill(signal);
      return (await child).exitCode;
    },
  };
}

export async function until(isMet) {
  for (;;) {
    const value = await isMet();
    if (value) return value;
    await sleep(200);
  }
}

export function freePort() {
  return new Promise((resolve) => {
    const probe = createServer().listen(0, "127.0.0.1", () => {
      const { port } = probe.address();
      probe.close(() => resolve(port));
    });
  });
}
