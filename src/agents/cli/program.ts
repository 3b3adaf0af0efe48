import { mkdir, mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { messageOf, UsageError } from "../../contract/errors.js";
import type { Job } from "../../contract/job.js";
import { readJsonText } from "../../repo/json-file.js";
import { isExecutable } from "../../sandbox/files.js";
import { brief } from "../failure.js";
import { type Exited, type Invocation, runProgram } from "../process.js";
import { type AgentSettings, timeLimitMs } from "../settings.js";
import type { Agent, JobContext, Reply } from "../types.js";
import type { Environment } from "./environment.js";

/** The name under which a CLI knows `JobContext.toolServer`. */
export const serverName = "redhanded";
/** An experiment may compile a project first. The tool server has the real limit. */
export const toolTimeoutMs = 15 * 60_000;

export interface Cli {
  name: "claude" | "codex" | "opencode" | "gemini";
  installRemedy: string;
  loginRemedy: string;
  /** Which credential would pay. Asks no model anything. */
  login(program: string, settings: AgentSettings): Promise<Login>;
  create(program: string, settings: AgentSettings): Promise<Agent>;
}

export interface Login {
  state: "yes" | "no" | "unknown";
  payer: string;
}

/** A private folder for one run's files, and an empty one inside it to start the CLI in. */
export interface Scratch {
  root: string;
  empty: string;
}

/** Relative PATH entries are passed over: they would let the audited repository supply the program. */
export function findProgram(name: string): string | undefined {
  const file = process.platform === "win32" ? `${name}.exe` : name;
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return folders.map((folder) => join(folder, file)).find(isExecutable);
}

/**
 * Makes `Agent.answer` from the two things that differ between CLIs: how to start one, and how to read it.
 * `prepare` returns a reply for a job that the CLI cannot take.
 */
export function answerWith(
  cli: Cli,
  settings: AgentSettings,
  prepare: (job: Job, context: JobContext, scratch: Scratch) => Promise<Invocation | Reply>,
  read: (exited: Exited, job: Job) => Reply,
): Agent["answer"] {
  return (job, context) =>
    inScratch(async (scratch) => {
      const prepared = await prepare(job, context, scratch);
      if ("kind" in prepared) return prepared;
      const outcome = await runProgram(prepared, timeLimitMs(settings), context.signal);
      if (outcome.kind === "exited") return read(outcome, job);
      if (outcome.kind === "stopped") {
        const { spend } = read({ kind: "exited", code: null, stdout: outcome.stdout, stderr: "" }, job);
        return { kind: "failed", reason: `${cli.name} ${outcome.reason}.`, spend };
      }
      const reason = `${cli.name} could not start: ${outcome.reason}`;
      return { kind: "misconfigured", reason, remedy: cli.installRemedy };
    });
}

/** For a CLI that ended without saying anything in its own format. */
export function crashed(cli: Cli, { code, stdout, stderr }: Exited): Reply {
  const said = brief(stderr.trim() || stdout);
  const reason = `${cli.name} ${code === null ? "was killed" : `exited with ${code}`} and gave no answer. ${said}`;
  if (!/(unknown|unexpected|unrecognized) (option|argument|feature)/i.test(stderr)) return { kind: "failed", reason };
  return { kind: "misconfigured", reason, remedy: `This version may be too old. ${cli.installRemedy}` };
}

/** Runs one of a CLI's informational commands, away from any repository. */
export function inquire(program: string, args: string[], env: Environment): Promise<Exited | undefined> {
  return inScratch(async ({ empty }) => {
    const outcome = await runProgram({ program, args, env, cwd: empty }, 120_000);
    return outcome.kind === "exited" ? outcome : undefined;
  });
}

async function inScratch<T>(work: (scratch: Scratch) => Promise<T>): Promise<T> {
  const root = await realpath(await mkdtemp(join(tmpdir(), "redhanded-agent-")));
  try {
    const empty = join(root, "empty");
    await mkdir(empty);
    return await work({ root, empty });
  } finally {
    await rm(root, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** The prompt, for a CLI that is started outside the repository so that it loads nothing from there. */
export function locatedPrompt(job: Job): string {
  return `Your working directory is empty. Look in ${job.cwd} instead.\n\n${job.prompt}`;
}

/** One of the user's own settings files. A broken one is an error, since it may say where their code is to go. */
export function readUserFile<T>(path: string, parse: (text: string) => unknown): Partial<T> {
  const text = readJsonText(path);
  try {
    const settings = parse(text) ?? {};
    if (typeof settings === "object") return settings;
    throw new Error("it holds no object.");
  } catch (error) {
    // Only the first line: a parser may go on to quote the file, and a key with it.
    throw new UsageError(`Could not read ${path}: ${messageOf(error).split("\n")[0]}`, "Correct or remove that file.");
  }
}
