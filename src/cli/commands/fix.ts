import { type Command, Option } from "commander";
import { exitCode, UsageError } from "../../contract/errors.js";
import { severities } from "../../contract/finding.js";
import { tiers } from "../../contract/job.js";
import type { CleanupOptions } from "../../fix/cleanup.js";
import type { FixOptions } from "../../fix/options.js";
import { type OutputFlags, wholeNumber, withEnvFlag, withFolder, withJson, withRunFlags } from "../flags.js";
import { interruptSignal } from "../interrupt.js";
import { printErrorLines, printJson, printLines } from "../output.js";
import { Progress } from "../progress.js";
import { hasTerminal, settleAgent } from "../questions.js";
import { runWorkflow } from "../run.js";

export function addFixCommands(program: Command): void {
  const command = program
    .command("fix")
    .description("fix proven bugs on a new branch, one verified commit each")
    .argument("[targets...]", "files, folders or finding ids (default: the current folder)")
    .option("--from-ledger <file>", "work from this findings.jsonl, not the last audit's")
    .addOption(new Option("--severity <severity>", "fix only findings this severe").choices(severities))
    .option("--approve", "show each diff and ask")
    .addOption(new Option("--max-tier <tier>", "the strongest fixer to try (default: strong)").choices(tiers))
    .option("--no-commit", "leave the verified edits as a patch file")
    .option("--detect-only", "only audit")
    .option("--autonomous", "hunt and fix again until nothing new is found, for at most 120 minutes")
    .option("--max-rounds <n>", "with --autonomous (default: 10)", wholeNumber(1))
    .option("--max-idle-rounds <n>", "rounds in a row with no fix, with --autonomous (default: 2)", wholeNumber(1))
    .option("--max-fixes <n>", "commit at most this many fixes (default with --autonomous: 50)", wholeNumber(1));
  withRunFlags(withEnvFlag(command, "none")).action(runFix);

  withFolder(
    withJson(program.command("prepare").description("commit idle work before a scheduled run, or exit 10")),
  ).action(runPrepare);

  withFolder(
    withJson(program.command("cleanup").description("merge, keep or discard a fix branch, and list abandoned ones")),
  )
    .argument("[branch]", "the fix branch (default: the newest)")
    .option("--into <branch>", "the branch that fixes belong in (required)")
    .addOption(
      new Option("--policy <policy>", "what becomes of it (default: keep)").choices(["merge", "keep", "discard"]),
    )
    .option("--prune", "delete fix branches whose last commit is over 7 days old")
    .option("--unsandboxed", "check the merge even though there is no sandbox")
    .action(runCleanup);

  withFolder(withJson(program.command("gate").description("answer the question that a run waits on")))
    .argument("<name>", "the gate; with no answer, it is shown")
    .addOption(new Option("--approve", "say yes").conflicts("reject"))
    .option("--reject", "say no")
    .option("--relay", "record that an agent is passing on its user's answer")
    .action(answerGate);
}

async function runFix(targets: string[], flags: FixOptions & OutputFlags): Promise<void> {
  const { json: _json, quiet: _quiet, C: cwd, ...options } = flags;
  const agent = await settleAgent(options);
  const { fix } = await import("../../fix/fix.js");
  await runWorkflow(flags, (hooks) => fix({ ...options, targets, cwd, agent, ...hooks }));
}

async function runPrepare({ json, C: cwd }: OutputFlags): Promise<void> {
  const result = await (await import("../../fix/prepare.js")).prepare({ cwd });
  if (json) printJson(result);
  else printLines([result.outcome === "deferred" ? `Deferred. ${result.reason}` : result.reason]);
  if (result.outcome === "deferred") process.exitCode = exitCode.deferred;
}

async function runCleanup(branch: string | undefined, flags: CleanupOptions & OutputFlags): Promise<void> {
  const { json, C: cwd, ...options } = flags;
  if (options.into === undefined)
    throw new UsageError(
      "cleanup must know which branch the fixes belong in.",
      "Name it: `redhanded cleanup --into main`.",
    );
  const { cleanup } = await import("../../fix/cleanup.js");
  const progress = new Progress(false);
  const hooks = { onEvent: progress.onEvent, signal: interruptSignal() };
  const result = await cleanup({ ...options, branch, cwd, ...hooks }).finally(() => progress.pause());
  const lines = result.branches.map(({ name, tip, outcome, reason = "" }) =>
    `${outcome.padEnd(10)}${name} (${tip.slice(0, 12)}) ${reason}`.trimEnd(),
  );
  if (json) printJson(result);
  else printLines(lines.length > 0 ? lines : ["There is no fix branch."]);
  if (result.status === "partial") process.exitCode = exitCode.partial;
}

async function answerGate(
  typed: string,
  flags: OutputFlags & { approve?: true; reject?: true; relay?: true },
): Promise<void> {
  const { runAt } = await import("../../jobs/folders.js");
  const { decideGate, readGate, requireGate } = await import("../../jobs/gates.js");
  const { folders } = await runAt(flags.C);
  const { name, shown, question, terminalOnly } = readGate(folders, typed.toUpperCase()) ?? requireGate(folders, typed);
  if (!flags.approve && !flags.reject)
    return flags.json ? printJson({ gate: name, shown, question }) : printLines([shown, question]);
  const decision = decideGate(folders, name, {
    verdict: flags.approve ? "approved" : "rejected",
    via: flags.relay ? "relay" : terminalOnly && hasTerminal() ? "terminal" : "flag",
  });
  if (decision.via === "terminal" && flags.approve) printErrorLines([shown]);
  if (flags.json) printJson({ gate: name, ...decision });
  else printLines([`${name} is ${decision.verdict}. Go on with \`redhanded resume\`.`]);
}
