import { type Command, InvalidArgumentError, Option } from "commander";
import { agentNames } from "../contract/job.js";
import { type EnvMode, envModes } from "../environment/types.js";

/** Flags that only the terminal reads. */
export interface OutputFlags {
  json?: boolean;
  quiet?: boolean;
  C?: string;
}

export function withFolder(command: Command): Command {
  return command.option("-C <dir>", "run as if started in this folder");
}

export function withJson(command: Command): Command {
  return command.option("--json", "print the result as one JSON object");
}

/** The options of every workflow. Their names are those of `RunOptions`. */
export function withRunFlags(command: Command): Command {
  command
    .optionsGroup("Agent:")
    .addOption(new Option("--agent <name>", "who answers the jobs").choices(agentNames))
    .option("--agent-command <cmd>", "the program for --agent command")
    .option("--model <name>", "passed to the agent")
    .option("--effort <level>", "passed to the agent (default: the highest it offers)")
    .option("--concurrency <n>", "jobs in flight (default: 4)", wholeNumber(1))
    .option("--shared-context", "with --agent host: say in the report that one context played every role")
    .optionsGroup("Limits:")
    .option("--max-jobs <n>", "issue at most this many jobs", wholeNumber(0))
    .option("--max-tokens <n>", "issue no job after this many tokens", wholeNumber(1))
    .option("--max-cost <usd>", "issue no job after this many US dollars", positiveNumber)
    .option("--max-minutes <n>", "issue no job after this many minutes", positiveNumber)
    .optionsGroup("General:")
    .option("--unsandboxed", "run foreign code even though there is no sandbox")
    .option("-q, --quiet", "show no progress, only warnings");
  return withFolder(withJson(command));
}

/** The flag only names its default: the workflow applies it, so that leaving the flag out saves no option. */
export function withEnvFlag(command: Command, byDefault: EnvMode): Command {
  const about = `install dependencies in the sandbox or a container, or use what is here (default: ${byDefault})`;
  return command.addOption(new Option("--env <kind>", about).choices(envModes));
}

export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
  };
}

function positiveNumber(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("Give a number above 0, such as 2.5.");
}
