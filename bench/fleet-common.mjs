// What the fleet's benchmarks share. They need `temporal`, which `.ci/install/temporal.sh` installs.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, realpathSync } from "node:fs";
import { availableParallelism, loadavg, tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
process.env.PATH = `${here("../.tools/bin")}${delimiter}${process.env.PATH}`;

export const scratch = realpathSync(mkdtempSync(join(tmpdir(), "redhanded-fleet-")));

export function benchAgent(name, latencyMs) {
  const log = join(scratch, `${name}.jsonl`);
  const command = [process.execPath, here("fleet-agent.mjs"), log, latencyMs].map((word) => `'${word}'`).join(" ");
  const lines = () => (existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(0, -1) : []);
  return { flags: ["--agent", "command", "--agent-command", command], events: () => lines().map(JSON.parse) };
}

export function commitFolder(dir) {
  const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"];
  const git = (...args) => execFileSync("git", [...identity, ...args], { cwd: dir });
  git("init", "-q", "-b", "main");
  git("add", "-A");
  git("commit", "-q", "-m", "Start");
}

/** The JSON that a CLI run printed. Throws unless it finished. */
export function resultOf({ exitCode, stdout, stderr }) {
  if (exitCode !== 0) throw new Error(`redhanded exited ${exitCode}:\n${stderr}`);
  return JSON.parse(stdout);
}

export function load() {
  return `load ${loadavg()[1].toFixed(1)} on ${availableParallelism()} cores`;
}
