import { posix } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { z } from "zod";
import { hashContent } from "../../contract/hash.js";
import type { CheckRun, Diagnostic } from "../../contract/result.js";
import { safeRelativePath } from "../../repo/paths.js";
import type { SnapshotFile } from "../../repo/types.js";
import { escapeRegExp } from "../../runners/names.js";
import { describeEnding, shorten } from "../../sandbox/output.js";
import type { Command, Workspace } from "../../sandbox/types.js";
import type { Project } from "./project.js";

/** Ends a check that has nothing to report. */
export class Stop extends Error {
  constructor(
    readonly outcome: Exclude<CheckRun["outcome"], "passed" | "found">,
    reason: string,
  ) {
    super(reason);
  }
}

export interface Printed {
  code: number;
  stdout: string;
  /** Both streams. */
  text: string;
}

/** Keeps package managers from downloading even where no sandbox cuts the network. */
const offline = { PIP_NO_INDEX: "1", UV_OFFLINE: "1", COREPACK_ENABLE_NETWORK: "0", GOTOOLCHAIN: "local" };

/** How tools say that the machine lacks something. */
const lacking =
  /: (command )?not found|command not found|not installed|cannot find (module|package)|no module named|cannot load such file|could not (find|resolve)|unable to (find|resolve)|offline mode|--offline was|only-if-cached|no such command|requires (go|rustc)|required version|make.*: No such file/i;

/** Where a list or an object of JSON starts. A line such as `[plugin] is out of date` may come before it. */
const jsonStart = /^(\[\s*[{\]]|\{\s*["}])/m;

/** One check's use of the workspace. */
export class Session {
  private last: Printed = { code: 0, stdout: "", text: "" };
  private started = false;
  private truncated = false;
  private spentMs = 0;

  constructor(
    readonly workspace: Workspace,
    readonly project: Project,
    readonly dir: string,
    private readonly limits: { signal?: AbortSignal; timeoutMs: number },
  ) {}

  /** What the last command printed, shortened. Output meant for a program gives way to what was read from it. */
  output(diagnostics: Diagnostic[]): string {
    const { stdout, text } = this.last;
    const read = diagnostics.map(
      ({ file, line, code, message }) => `${file}:${line}: ${message}${code ? ` [${code}]` : ""}`,
    );
    const isForProgram = /^(\[?\{|\[\s|\[\]|::)/.test(stdout);
    return shorten(this.portable(isForProgram ? read.join("\n") + text.slice(stdout.length) : text), 4000);
  }

  get exitCode(): number {
    return this.last.code;
  }

  /** Runs a command in the package's folder. Throws `Stop` unless it runs to its end. */
  async run(argv: string[], { env, readable }: Pick<Command, "env" | "readable"> = {}): Promise<Printed> {
    this.started ||= (await this.workspace.which(argv[0] ?? "", this.dir)) !== undefined;
    const { signal, timeoutMs } = this.limits;
    const command = { argv, cwd: this.dir, env: { ...offline, ...env }, readable, signal };
    const start = Date.now();
    const execution = await this.workspace.run({ ...command, timeoutMs: Math.max(1, timeoutMs - this.spentMs) });
    this.spentMs += Date.now() - start;
    this.truncated = execution.truncated;
    const stdout = plain(execution.stdout);
    const text = `${stdout}\n${plain(execution.stderr)}`;
    this.last = { code: execution.kind === "exited" ? execution.code : 1, stdout, text };
    if (execution.kind === "missing") throw new Stop("unavailable", `${execution.program} is not installed.`);
    if (execution.kind === "exited") return this.last;
    if (execution.kind === "killed") throw new Stop("failed", `It ${describeEnding(execution)}.`);
    throw new Stop("timed-out", `It ${describeEnding({ ...execution, limitMs: timeoutMs })}.`);
  }

  /** The first dotted number that a command prints, or else the first number, as in `javac 21`. */
  async version(argv: string[]): Promise<string> {
    const { text } = await this.run(argv);
    const version = (/(?<!\d)\d+(\.\d+){1,3}/.exec(text) ?? /\d+/.exec(text))?.[0];
    if (!version || this.last.code !== 0) throw this.failure();
    return version;
  }

  /** Reads JSON, by default what the last command printed. Throws `Stop` if it is something else. */
  json<T>(schema: z.ZodType<T>, text = this.last.stdout): T {
    try {
      return schema.parse(JSON.parse(text.slice(text.search(jsonStart))));
    } catch {
      throw this.truncated
        ? new Stop("failed", "It printed more than can be read. Lint fewer files at once.")
        : this.failure();
    }
  }

  /** Why the last command gave no result. `alsoLacking` is this tool's own way to say that something is missing. */
  failure(alsoLacking?: RegExp): Stop {
    const lines = this.portable(this.last.text)
      .split("\n")
      .map((line) => line.slice(0, 1000));
    const cause = lines.find((line) => lacking.test(line) || alsoLacking?.test(line));
    if (cause) return new Stop("unavailable", cause.trim().slice(0, 400));
    return new Stop("failed", `It exited with status ${this.last.code}, and named no place in the code.`);
  }

  /** A path that a tool printed, relative to the repository. */
  place(path: string): string | undefined {
    return safeRelativePath(path.startsWith("/") ? path : posix.join(this.dir, path), this.workspace.root);
  }

  /** Paths for a tool to take. None can be mistaken for an option. */
  paths(files: SnapshotFile[]): string[] {
    return files.map(({ path }) => `./${posix.relative(this.dir, path)}`).filter((path) => !path.includes("\n"));
  }

  /** Writes one item a line to a file outside the copy, since a long list does not fit on a command line. */
  async list(items: string[]): Promise<string> {
    const path = `${this.workspace.scratch}/files.txt`;
    await this.workspace.write(path, `${items.join("\n")}\n`);
    return path;
  }

  /** Text without this workspace's own paths, which differ from run to run. */
  portable(text: string): string {
    const { root, scratch } = this.workspace;
    const places = new RegExp(`(?<![\\p{L}\\p{N}_.@-])${escapeRegExp(root)}(/|(?![\\p{L}\\p{N}_-]|\\.\\w))`, "gu");
    return text.replaceAll(scratch, "<scratch>").replace(places, (_, slash) => (slash ? "" : "."));
  }

  async hasRewritten({ path, hash }: SnapshotFile): Promise<boolean> {
    const content = await this.workspace.read(path);
    return !content || hashContent(content) !== hash;
  }

  async close(): Promise<void> {
    if (this.started) await this.workspace.reset();
  }
}

/** With `\n` as its only line ending, since patterns take the others for one too. */
function plain(output: string): string {
  return stripVTControlCharacters(output)
    .replace(/\r\n?/g, "\n")
    .replace(/[\u2028\u2029]/g, " ");
}
