import { exitCode } from "../contract/errors.js";
import { isAtLeast, isDesign, isUpheld, type Severity } from "../contract/finding.js";
import type { RunHooks } from "../contract/options.js";
import type { AuditResult, RunResult } from "../contract/result.js";
import type { OutputFlags } from "./flags.js";
import { interruptSignal } from "./interrupt.js";
import { printErrorLines, printJson, printLines } from "./output.js";
import { Progress } from "./progress.js";
import { confirm, hasTerminal, remindOfAgent } from "./questions.js";

/** Runs a workflow with live progress, prints its result and sets the exit code. */
export async function runWorkflow<Result extends RunResult>(
  flags: OutputFlags & { failOn?: Severity },
  workflow: (hooks: RunHooks) => Promise<Result>,
  summary: (result: Result) => string[] | Promise<string[]> = auditSummary,
): Promise<void> {
  const progress = new Progress(flags.quiet ?? false);
  const ask = (question: string): Promise<boolean> => {
    progress.pause();
    return confirm(question);
  };
  const hooks = { onEvent: progress.onEvent, signal: interruptSignal(), confirm: hasTerminal() ? ask : undefined };
  const result = await workflow(hooks).finally(() => progress.pause());
  if (!neededNoAgent(result)) remindOfAgent();

  if (flags.json) printJson((await import("../report/secrets.js")).maskResult(result));
  if (result.gate) (flags.json ? printErrorLines : printLines)(await gateLines(result.gate, flags.C));
  else if (!flags.json) printLines(result.status === "waiting" ? await waitingLines(flags.C) : await summary(result));
  process.exitCode = exitCodeOf(result, flags.failOn);
}

/** A fix needs none where each finding that it took up came with its proof and patch. */
function neededNoAgent(result: RunResult & Partial<AuditResult>): boolean {
  const { findings = [] } = result;
  return (
    "fix" in result && findings.length > 0 && !findings.some(({ reason = "" }) => /no agent was chosen/i.test(reason))
  );
}

async function gateLines(name: string, cwd: string | undefined): Promise<string[]> {
  const { foldersAt } = await import("../jobs/folders.js");
  const { requireGate } = await import("../jobs/gates.js");
  const { shown, question } = requireGate((await foldersAt(cwd)).folders, name);
  const at = await folderFlag(cwd);
  return [
    shown,
    "",
    `Waiting for a person at the gate ${name}. ${question}`,
    `  redhanded gate ${name} --approve${at}   (or --reject)`,
    `  redhanded resume${at}`,
  ];
}

async function waitingLines(cwd: string | undefined): Promise<string[]> {
  const at = await folderFlag(cwd);
  return [
    "Waiting for the host's answers.",
    `  redhanded jobs${at}                 list the jobs (--json has their prompts)`,
    `  redhanded answer <id> <file>${at}   store each answer`,
    `  redhanded resume${at}               go on`,
  ];
}

/** What a command needs in order to reach the run at `cwd` from the current folder, if anything. */
async function folderFlag(cwd: string | undefined): Promise<string> {
  if (cwd === undefined) return "";
  const { foldersAt, runAt } = await import("../jobs/folders.js");
  const { quoteForShell } = await import("../audit/desk.js");
  const { root } = (await foldersAt(cwd)).repository;
  const reached = await runAt().catch(() => undefined);
  return reached?.repository.root === root ? "" : ` -C ${quoteForShell(root)}`;
}

async function auditSummary(result: RunResult): Promise<string[]> {
  const { workflow } = await ("fix" in result ? import("../fix/workflow.js") : import("../audit/workflow.js"));
  return workflow.summary(result as AuditResult);
}

function exitCodeOf(
  { status, findings = [], plan }: RunResult & Partial<AuditResult>,
  failOn: Severity | undefined,
): number {
  if (status !== "complete") return exitCode[status];
  const fails =
    failOn &&
    !plan &&
    findings.some((finding) => isUpheld(finding) && !isDesign(finding) && isAtLeast(finding.severity, failOn));
  return fails ? exitCode.findings : exitCode.finished;
}
