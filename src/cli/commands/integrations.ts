import { Argument, type Command } from "commander";
import type { IntegrationsOptions } from "../../integrations/options.js";
import { type OutputFlags, withRunFlags } from "../flags.js";
import { settleAgent } from "../questions.js";
import { runWorkflow } from "../run.js";

type Flags = IntegrationsOptions & OutputFlags;

export function addIntegrationsCommands(program: Command): void {
  const command = program
    .command("integrations")
    .description("triage a host by scenario test matrix, and repair the regressions that you approve")
    .addArgument(new Argument("[action]", "`init` drafts the profile and asks you to confirm it").choices(["init"]))
    .option("--from-matrix <file>", "read this result: a matrix, Playwright's JSON report or JUnit XML")
    .option("--no-regen", "skip the full run")
    .option("--triage-only", "end at the ledger; with the two above, needs no profile and no agent")
    .option("--from-ledger <file>", "repair clusters of this ledger")
    .option("--clusters <ids>", "the regressions to repair, as cl-001,cl-004", addIds);
  withRunFlags(command).action(runIntegrations);
}

function addIds(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...(text.toLowerCase().match(/[^\s,]+/g) ?? [])];
}

async function runIntegrations(action: "init" | undefined, flags: Flags): Promise<void> {
  const { json: _json, quiet: _quiet, C: cwd, ...options } = flags;
  const { initIntegrations, integrations } = await import("../../integrations/integrations.js");
  const { isCodeOnly } = await import("../../integrations/options.js");
  const agent = action || isCodeOnly(options) ? "none" : await settleAgent(options);
  const start = action ? initIntegrations : integrations;
  await runWorkflow(
    flags,
    (hooks) => start({ ...options, cwd, agent, ...hooks }),
    async (result) => (await import("../../integrations/summary.js")).summaryLines(result),
  );
}
