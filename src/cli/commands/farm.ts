import { type Command, Option } from "commander";
import { tiers } from "../../contract/job.js";
import type { FarmOptions } from "../../farm/options.js";
import { oneLine } from "../../report/text.js";
import { type OutputFlags, wholeNumber, withEnvFlag, withRunFlags } from "../flags.js";
import { printErrorLines, printJson, printLines } from "../output.js";
import { settleAgent } from "../questions.js";
import { runWorkflow } from "../run.js";

export function addFarmCommands(program: Command): void {
  const command = program
    .command("farm")
    .description("fix open bugs on GitHub, and prepare draft pull requests; `farm history` shows what it has done")
    .argument("[source...]", "words to search for, or owner/repo (default: all of GitHub)")
    .option("--issue <owner/repo#123>", "work on this one issue")
    .option("--top <n>", "work on this many of the best candidates (default: 3)", wholeNumber(1))
    .option("--again", "take up what the history has seen, unless it has a pull request")
    .addOption(new Option("--max-tier <tier>", "the strongest fixer to try (default: strong)").choices(tiers))
    .option("--auto", "pass the soft gates; DIFF, ADVISORY-REVIEW and SUBMIT still wait")
    .option("--auto-bypass", "pass every gate, and open up to 3 draft pull requests under your name");
  withRunFlags(withEnvFlag(command, "sandbox")).action(runFarm);
}

async function runFarm(words: string[], flags: FarmOptions & OutputFlags): Promise<void> {
  if (words.length === 1 && words[0] === "history") return showHistory(flags);
  const { json: _json, quiet: _quiet, C: cwd, ...options } = flags;
  const agent = await settleAgent(options);
  const { farm } = await import("../../farm/farm.js");
  const { farmSummaryLines } = await import("../../farm/result.js");
  const { farmHome } = await import("../../jobs/folders.js");
  const home = farmHome().root;
  await runWorkflow(
    { ...flags, C: home },
    async (hooks) => {
      const result = await farm({ ...options, words, agent, ...hooks });
      if (result.status === "waiting" && (await isShadowed(cwd, result.home)))
        printErrorLines([`This folder has an unfinished run of its own. To reach the farm's, add -C ${result.home}`]);
      return result;
    },
    farmSummaryLines,
  );
}

async function isShadowed(cwd: string | undefined, home: string): Promise<boolean> {
  const { runAt } = await import("../../jobs/folders.js");
  return runAt(cwd).then(
    ({ repository }) => repository.root !== home,
    () => false,
  );
}

async function showHistory({ json }: OutputFlags): Promise<void> {
  const events = (await import("../../farm/history.js")).farmHistory();
  if (json) return printJson({ schemaVersion: 1, events });
  const lines = events.map(({ at, event, outcome, target, detail, url }) =>
    oneLine([at, (outcome ?? event).padEnd(10), target, detail, url].filter(Boolean).join("  ")),
  );
  printLines(lines.length > 0 ? lines : ["The farm has no history yet."]);
}
