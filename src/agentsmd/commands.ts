import { join } from "node:path";
import { equip } from "../audit/lab.js";
import { hashOf } from "../contract/hash.js";
import { count } from "../contract/words.js";
import { readStored, writeStored } from "../repo/stored.js";
import { oneLine } from "../report/text.js";
import { causeOf } from "../runners/cause.js";
import type { Execution } from "../sandbox/types.js";
import { type MinedRule, standing } from "./rule.js";
import { type Study, together } from "./study.js";

const timeoutMs = 5 * 60 * 1000;
/** The copy has no git history or network, and nothing has been configured or built in it. Make reports a missing tool as 127. */
const unprepared =
  /not a git repository|no makefile found|no rule to make target|\] Error 12[67]\b|could not (load cache|resolve host)|not a CMake build directory/i;

type CommandRun = NonNullable<MinedRule["commandRun"]>;

/** Runs each command that a rule names, in a sandboxed copy. Only a failure that is the command's own cuts the rule. */
export async function runCommands(study: Study, rules: MinedRule[]): Promise<MinedRule[]> {
  if (!standing(rules).some(({ command }) => command)) return rules;
  const { session, settings } = study;
  const { snapshot, folders, signal } = session;
  const { lab } = await equip(snapshot, { unsandboxed: settings.unsandboxed });

  async function run(command: string): Promise<CommandRun> {
    if (!lab) return { outcome: "unverified", reason: "there is no sandbox to run it in" };
    if (snapshot.files.length === 0) return { outcome: "unverified", reason: "the folder holds no code" };
    // Kept for the run, so that a flaky command cannot change the rules between its rounds.
    const path = join(folders.cache, "run", "commands", `${hashOf(command)}.json`);
    const stored = readStored<{ ran: CommandRun }>(path, 1);
    if (stored) return stored.ran;
    const ran = outcomeOf(await lab.use((copy) => copy.run({ argv: ["sh", "-c", command], timeoutMs, signal })));
    writeStored(path, 1, { ran });
    return ran;
  }

  const checked = await together(
    rules.map(async (rule): Promise<MinedRule> => {
      if (rule.cut || !rule.command) return rule;
      const commandRun = await run(rule.command);
      if (commandRun.outcome !== "failed") return { ...rule, commandRun };
      return { ...rule, commandRun, cut: { stage: "attack", reason: `its command failed: ${commandRun.reason}` } };
    }),
  ).finally(() => lab?.close());
  const unverified = checked.filter(({ commandRun }) => commandRun?.outcome === "unverified").length;
  if (unverified > 0) study.limitations.push(`The commands of ${count(unverified, "rule")} could not be checked here.`);
  return checked;
}

export function outcomeOf(execution: Execution): CommandRun {
  if (execution.kind === "missing") return { outcome: "unverified", reason: `${execution.program} is not installed` };
  if (execution.kind === "timed-out") return { outcome: "unverified", reason: "it ran out of time" };
  if (execution.kind === "killed") return { outcome: "unverified", reason: execution.reason };
  if (execution.code === 0) return { outcome: "passed", reason: "exit 0" };
  const output = `${execution.stdout}\n${execution.stderr}`;
  const couldNotStart = execution.code === 126 || execution.code === 127;
  const isEnvironment = couldNotStart || unprepared.test(output) || causeOf(output) === "environment";
  const reason = `exit ${execution.code}. ${oneLine(output).slice(-300)}`.trim();
  return { outcome: isEnvironment ? "unverified" : "failed", reason };
}
