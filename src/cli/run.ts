import { exitCode } from "../contract/errors.js";
import { isAtLeast, isDesign, isUpheld, type Severity } from "../contract/finding.js";
import { sum } from "../contract/lists.js";
import type { RunHooks } from "../contract/options.js";
import type { AuditResult, PlannedJob } from "../contract/result.js";
import { count } from "../contract/words.js";
import type { FixResult } from "../fix/result.js";
import type { OutputFlags } from "./flags.js";
import { interruptSignal } from "./interrupt.js";
import { printErrorLines, printJson, printLines } from "./output.js";
import { Progress } from "./progress.js";
import { confirm, hasTerminal } from "./questions.js";

/** Runs a workflow with live progress, prints its result and sets the exit code. */
export async function runWorkflow(
  flags: OutputFlags & { failOn?: Severity },
  workflow: (hooks: RunHooks) => Promise<AuditResult>,
): Promise<void> {
  const progress = new Progress(flags.quiet ?? false);
  const ask = (question: string): Promise<boolean> => {
    progress.pause();
    return confirm(question);
  };
  const hooks = { onEvent: progress.onEvent, signal: interruptSignal(), confirm: hasTerminal() ? ask : undefined };
  const result = await workflow(hooks).finally(() => progress.pause());

  if (flags.json) printJson((await import("../report/secrets.js")).maskResult(result));
  if (result.gate) (flags.json ? printErrorLines : printLines)(await gateLines(result.gate, flags.C));
  else if (!flags.json) printLines(await describe(result));
  process.exitCode = exitCodeOf(result, flags.failOn);
}

async function gateLines(name: string, cwd: string | undefined): Promise<string[]> {
  const { foldersAt } = await import("../jobs/folders.js");
  const { requireGate } = await import("../jobs/gates.js");
  const { shown, question } = requireGate((await foldersAt(cwd)).folders, name);
  return [
    shown,
    "",
    `Waiting for a person at the gate ${name}. ${question}`,
    `  redhanded gate ${name} --approve   (or --reject)`,
    "  redhanded resume",
  ];
}

async function describe(result: FixResult): Promise<string[]> {
  if (result.plan) return planLines(result.plan, result.usage.cachedJobs);
  if (result.status === "waiting") {
    return [
      "Waiting for the host's answers.",
      "  redhanded jobs                 list the jobs (--json has their prompts)",
      "  redhanded answer <id> <file>   store each answer",
      "  redhanded resume               go on",
    ];
  }
  if (result.fix) return (await import("../fix/report.js")).fixSummaryLines(result);
  return (await import("../report/terminal.js")).summaryLines(result);
}

function planLines(plan: PlannedJob[], cached: number): string[] {
  const tokens = (amount: number): string => amount.toLocaleString("en-US");
  return [
    ...plan.map(
      ({ role, label, files, estimatedTokens }) =>
        `${role.padEnd(8)} ${tokens(estimatedTokens).padStart(8)} tokens  ${count(files.length, "file").padStart(9)}  ${label}`,
    ),
    `${count(plan.length, "job")}, with an estimated ${tokens(sum(plan, (job) => job.estimatedTokens))} tokens of prompts; ${count(cached, "earlier answer")} would be reused.`,
    "What the model then reads and writes comes on top, as do the jobs that verify its findings. Nothing was spent.",
  ];
}

function exitCodeOf({ status, findings, plan }: AuditResult, failOn: Severity | undefined): number {
  if (status !== "complete") return exitCode[status];
  const fails =
    failOn &&
    !plan &&
    findings.some((finding) => isUpheld(finding) && !isDesign(finding) && isAtLeast(finding.severity, failOn));
  return fails ? exitCode.findings : exitCode.finished;
}
