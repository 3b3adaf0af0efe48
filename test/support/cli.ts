import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { makeFolder, projectRoot } from "./folders.js";

export const cliPath = join(projectRoot, "dist/cli/main.js");

/** Starts the built CLI. Await it for `exitCode`, `stdout` and `stderr`. */
export function startCli(cwd: string, args: string[], options = {}) {
  return execa(process.execPath, [cliPath, ...args], { cwd, reject: false, input: "", ...options });
}

/** Runs the built CLI with `--json`; `json` is what it printed. */
export async function cli(cwd: string, args: string[], options = {}) {
  const { exitCode, stdout, stderr } = await startCli(cwd, [...args, "--json"], options);
  return { exitCode, stdout, stderr, json: stdout ? JSON.parse(stdout) : undefined };
}

/** A hunter's finding with only the fields that the contract requires. */
export function hunted(file: string, line: number, quote: string, more = {}) {
  const prose = { title: `Wrong at ${quote}`, what: "It is wrong.", why: "It matters.", fix: "Mend it." };
  return {
    file,
    startLine: line,
    endLine: line,
    quote,
    category: "logical",
    severity: "high",
    confidence: "high",
    ...prose,
    ...more,
  };
}

/**
 * A scripted model behind `--agent command`. Each role is a fixed answer, or a function `(job, each) => answer` that is
 * copied into another process, where it can use `data` and `fs` but nothing else from its scope.
 * `each(fields)` gives one ruling for each of the job's findings. Roles left out find nothing and uphold everything.
 */
export function scriptedAgent(roles: Record<string, unknown> = {}, data: unknown = null) {
  const folder = makeFolder();
  const [script, log] = [join(folder, "script.mjs"), join(folder, "jobs.jsonl")];
  const command = [process.execPath, join(projectRoot, "test/support/scripted-agent.mjs"), script, log]
    .map((word) => `'${word}'`)
    .join(" ");
  const agent = {
    command,
    flags: ["--agent", "command", "--agent-command", command],
    rewrite(newRoles: Record<string, unknown>, newData: unknown = data) {
      const plays = Object.entries(newRoles).map(
        ([role, play]) =>
          `export const ${role} = ${typeof play === "function" ? play : `() => (${JSON.stringify(play)})`};`,
      );
      writeFileSync(
        script,
        ['import fs from "node:fs";', `const data = ${JSON.stringify(newData)};`, ...plays].join("\n"),
      );
    },
    /** The jobs that it was given since the last `forget`. */
    jobs(role?: string) {
      const lines = existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(0, -1) : [];
      return lines.map((line) => JSON.parse(line)).filter((job) => !role || job.role === role);
    },
    forget: () => writeFileSync(log, ""),
  };
  agent.rewrite(roles);
  return agent;
}
