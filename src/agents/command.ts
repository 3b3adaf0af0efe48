import { statSync } from "node:fs";
import { resolve } from "node:path";
import { UsageError } from "../contract/errors.js";
import { brief, limitIn, waitIn } from "./failure.js";
import { modelFor } from "./models.js";
import { type Exited, runProgram } from "./process.js";
import { type AgentSettings, timeLimitMs } from "./settings.js";
import type { Agent, Reply } from "./types.js";

const remedy = "Check --agent-command: it must name a program that reads a job on stdin and prints the answer.";

/** The first three are from sysexits.h; the shell gives the last two for a program that it cannot run. */
const exitMeanings: Record<number, "exhausted" | "busy" | "misconfigured"> = {
  69: "exhausted",
  75: "busy",
  78: "misconfigured",
  126: "misconfigured",
  127: "misconfigured",
};

/** The user's own program, run as their shell would run it. Nothing from a job ever enters the command line. */
export async function createCommandAgent(settings: AgentSettings): Promise<Agent> {
  const { command, effort } = settings;
  if (!command?.trim()) {
    throw new UsageError("The `command` agent needs a command to run.", 'Pass one: --agent-command "./my-agent".');
  }
  const cwd = process.cwd();
  // A bare path is taken whole, so that one with spaces needs no second pair of quotes.
  const shell = !(/[\\/]/.test(command) && isFile(resolve(cwd, command)));
  const program = shell ? firstWord(command) : command;
  if (program !== undefined && !(await canRun(program, cwd))) {
    throw new UsageError(`The agent command's program, ${program}, was not found or is not executable.`, remedy);
  }

  return {
    name: "command",
    access: "not confined by redhanded: it runs with the user's own rights and environment",
    measures: { tokens: false, cost: false },
    takesTools: false,
    seesImages: true,
    contextTokens: settings.contextTokens,
    effort,
    model: (tier) => modelFor(settings, tier),
    async answer(job, { signal }) {
      const env = { ...process.env, REDHANDED_MODEL: modelFor(settings, job.tier), REDHANDED_EFFORT: effort };
      const invocation = { program: command, args: [], shell, cwd, env, stdin: `${JSON.stringify(job)}\n` };
      const outcome = await runProgram(invocation, timeLimitMs(settings), signal);
      if (outcome.kind === "exited") return replyFrom(outcome);
      if (outcome.kind === "stopped") return { kind: "failed", reason: `The agent command ${outcome.reason}.` };
      return { kind: "misconfigured", reason: `The agent command could not start: ${outcome.reason}`, remedy };
    },
  };
}

function replyFrom({ code, stdout, stderr }: Exited): Reply {
  if (code === 0) return { kind: "answered", text: stdout };
  const ending = code === null ? "was killed" : `exited with ${code}`;
  const said = brief(stderr.trim() || stdout);
  const reason = `The agent command ${ending}${said ? `: ${said}` : "."}`;
  // Long output is more likely part of an answer, which may well be about rate limits.
  const output = `${stderr.slice(-2000)}\n${stdout.length <= 1000 ? stdout : ""}`;
  const kind = exitMeanings[code ?? -1] ?? limitIn(output) ?? "failed";
  if (kind === "misconfigured") return { kind, reason, remedy };
  return kind === "busy" ? { kind, reason, retryAfterMs: waitIn(output) } : { kind, reason };
}

/** Undefined where the shell must expand it. A fault there is found out on the first job. */
function firstWord(command: string): string | undefined {
  const match = /^\s*(?:'([^']+)'|"([^"$`\\]+)"|([\p{L}\p{N}_./@+-]+))(?:\s|$)/u.exec(command);
  return match?.[1] ?? match?.[2] ?? match?.[3];
}

async function canRun(program: string, cwd: string): Promise<boolean> {
  if (process.platform === "win32") return true;
  const args = ["-c", 'case $1 in */*) test -f "$1" && test -x "$1" ;; *) command -v -- "$1" ;; esac', "sh", program];
  const outcome = await runProgram({ program: "/bin/sh", args, cwd, env: process.env }, 30_000);
  return outcome.kind !== "exited" || outcome.code === 0;
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
