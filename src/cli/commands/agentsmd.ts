import type { Command } from "commander";
import type { AgentsmdOptions } from "../../agentsmd/options.js";
import { type OutputFlags, wholeNumber, withRunFlags } from "../flags.js";
import { settleAgent } from "../questions.js";
import { runWorkflow } from "../run.js";

export function addAgentsmdCommands(program: Command): void {
  const command = program
    .command("agentsmd")
    .description("mine a draft AGENTS.md from code reviews, and score it on later ones")
    .option("--corpus <file>", "read pull requests from this JSON Lines file, not from GitHub")
    .option("--repo <owner/name>", "the repository on GitHub (default: the remote upstream, or origin)")
    .option("--shards <n>", "at most this many mining jobs, newest reviews first (default: 5)", wholeNumber(1))
    .option("--mine-only", "stop once the rules are attacked")
    .option("--score-only", "score the existing ledger again")
    .option("--score-sample <n>", "judge this many evenly spaced held-out comments (default: 480)", wholeNumber(1))
    .option("--ab", "also implement held-out pull requests with and without the file; states its cost and asks first")
    .option("--ab-tasks <n>", "pull requests to implement, with --ab (default: 5)", wholeNumber(1));
  withRunFlags(command).action(runAgentsmd);
}

async function runAgentsmd(flags: AgentsmdOptions & OutputFlags): Promise<void> {
  const { json: _json, quiet: _quiet, C: cwd, ...options } = flags;
  const agent = await settleAgent(options);
  const { agentsmd } = await import("../../agentsmd/agentsmd.js");
  const { summaryLines } = await import("../../agentsmd/summary.js");
  await runWorkflow(flags, (hooks) => agentsmd({ ...options, cwd, agent, ...hooks }), summaryLines);
}
