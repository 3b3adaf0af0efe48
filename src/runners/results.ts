import { posix } from "node:path";
import { megabyte } from "../contract/bounds.js";
import { describeEnding, shorten, withoutRoot } from "../sandbox/output.js";
import type { Command, Execution, Workspace } from "../sandbox/types.js";
import { causeOf } from "./cause.js";
import type { Coverage, RunRequest, TestResult, TestRun } from "./types.js";

/** One test as a runner reported it. With no `names`, it stands for a file that failed as a whole. */
export interface Reported extends Pick<TestResult, "outcome" | "message" | "expected" | "actual"> {
  /** Absolute, or relative to the package. */
  file: string;
  names: string[];
  /** For a whole file: it loaded, and then its process died. */
  crashed?: boolean;
}

export interface Report {
  tests: Reported[];
  /** The runner was seen to reach its end. Otherwise tests may be missing, and the run counts as a crash. */
  complete: boolean;
  coverage?: Coverage;
  /** For people. By default, all that the command printed. */
  output?: string;
}

export interface RunnerCommand extends Pick<Command, "argv" | "cwd" | "env" | "readable"> {
  /** Its results are read from what it prints, so none of that may be cut. */
  printsReport?: boolean;
}

const largestPrintedReport = 128 * megabyte;

/** Runs a runner's command, and turns what `read` makes of it into a `TestRun`. */
export async function runAndRead(
  workspace: Workspace,
  request: RunRequest,
  { printsReport, ...command }: RunnerCommand,
  read: (execution: Execution) => Promise<Report> | Report,
): Promise<TestRun> {
  const { dir, timeoutMs, frozen, signal, only } = request;
  // The workspace's own cache outlasts a reset. A suite may keep it warm, but a model's test must not count its runs there.
  const env = { ...(frozen?.length && { XDG_CACHE_HOME: `${workspace.scratch}/cache` }), ...command.env };
  const limits = printsReport ? { outputBytes: largestPrintedReport } : undefined;
  const execution = await workspace.run({ cwd: dir, timeoutMs, frozen, signal, limits, ...command, env });
  if (execution.kind === "missing")
    return { kind: "unavailable", reason: `${execution.program} is not installed`, output: "" };
  const tidy = (text: string, limit: number) => shorten(withoutRoot(text, workspace.root), limit);
  const printed = `${execution.stdout}\n${execution.stderr}`;
  if (execution.kind === "timed-out")
    return { kind: "timed-out", limitMs: execution.limitMs, output: tidy(printed, 6000) };
  const reason = `the runner ${describeEnding(execution)}`;
  if (execution.kind === "killed") return { kind: "crashed", reason, output: tidy(printed, 6000) };
  if (printsReport && execution.truncated) {
    const reason = `the runner printed more than ${largestPrintedReport / megabyte} MB`;
    return { kind: "unavailable", reason, output: tidy(printed, 6000) };
  }

  const report = await read(execution);
  const output = tidy(report.output ?? printed, 6000);
  if (report.tests.length === 0) {
    if (!report.complete || !only) return { kind: "crashed", reason: `${reason} and ran no test`, output };
    // A crash can prove a bug, so a name that selected nothing must not look like one.
    report.tests.push({ file: fileArguments(request)?.[0] ?? ".", names: [only], outcome: "skipped" });
  }
  if (!report.complete && !report.tests.some(({ crashed }) => crashed))
    report.tests.push(failedFile(".", `${reason} before the end of its report\n${printed}`, true));
  const broken = report.tests.find(({ names }) => names.length === 0);
  if (
    broken &&
    !request.suite &&
    !report.tests.some(({ names, outcome }) => names.length > 0 && outcome === "failed")
  ) {
    if (broken.crashed) return { kind: "crashed", reason: "the test's process died", output };
    return { kind: "did-not-load", cause: causeOf(`${broken.message}\n${output}`), output };
  }

  const seen = new Map<string, number>();
  const tests = report.tests.map(({ names, outcome, message = "", expected, actual, ...reported }): TestResult => {
    const file = posix.relative(workspace.root, posix.resolve(workspace.root, dir, reported.file)) || ".";
    const name = names.join(" > ") || wholeFile;
    const key = `${file} > ${name}`;
    seen.set(key, (seen.get(key) ?? 0) + 1);
    const result = { id: seen.get(key) === 1 ? key : `${key} #${seen.get(key)}`, file, name, outcome };
    if (outcome !== "failed") return result;
    const values = expected !== undefined &&
      actual !== undefined && { expected: tidy(expected, 1000), actual: tidy(actual, 1000) };
    return { ...result, cause: causeOf(message), message: tidy(message, 3000), ...values };
  });
  return { kind: "finished", tests, output, ...(report.coverage && { coverage: report.coverage }) };
}

/** The name of the entry for a file that failed outside any test. */
export const wholeFile = "(the file as a whole)";

export function failedFile(file: string, message: string, crashed = false): Reported {
  return { file, names: [], outcome: "failed", message, crashed };
}

/** The groups `actual` and `expected` of a pattern. It sees only the start of a message, so it may backtrack. */
export function valuesIn(message: string | undefined, pattern: RegExp): Pick<Reported, "expected" | "actual"> {
  const start = message && message.length > 3000 ? message.slice(0, message.lastIndexOf("\n", 3000) + 1) : message;
  const { expected, actual } = pattern.exec(start ?? "")?.groups ?? {};
  return { expected, actual };
}

/** Drops the lines of a stack trace that are the runner's own. */
export function withoutFrames(message: string, foreign: RegExp): string {
  return message
    .split("\n")
    .filter((line) => !(/^\s+at /.test(line) && foreign.test(line)))
    .join("\n");
}

/** A readable account, for runners whose own output is replaced by our reporter. */
export function narrate(tests: Reported[], { stdout, stderr }: Execution): string {
  const lines = tests
    .filter(({ outcome }) => outcome !== "skipped")
    .map(
      ({ outcome, names, file, message }) => `${outcome}: ${names.join(" > ") || file}${message ? `\n${message}` : ""}`,
    );
  return [...lines, stdout, stderr].filter((text) => text.trim()).join("\n");
}

/** The request's files as a command in its package names them. None can be taken for an option. */
export function fileArguments({ dir, files }: RunRequest): string[] | undefined {
  return files?.map((file) => `./${posix.relative(dir, file)}`);
}
