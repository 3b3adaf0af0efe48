#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { codeOf, exitCode, isDiskFull, messageOf, UsageError } from "../contract/errors.js";
import { version } from "../contract/package.js";
import { addAgentsmdCommands } from "./commands/agentsmd.js";
import { addAuditCommand } from "./commands/audit.js";
import { addDoctorCommand } from "./commands/doctor.js";
import { addFarmCommands } from "./commands/farm.js";
import { addFindingCommands } from "./commands/findings.js";
import { addFixCommands } from "./commands/fix.js";
import { addFleetCommands } from "./commands/fleet.js";
import { addGraphCommand } from "./commands/graph.js";
import { addHostCommands } from "./commands/host.js";
import { addInstallCommands } from "./commands/install.js";
import { addIntegrationsCommands } from "./commands/integrations.js";
import { addMcpCommand } from "./commands/mcp.js";
import { wasInterrupted } from "./interrupt.js";
import { printErrorLines } from "./output.js";

const helpGroups = {
  "Find and fix:": ["audit", "fix", "resume", "gate", "prepare", "cleanup"],
  "Findings and code:": ["status", "show", "dismiss", "reproduce", "graph"],
  "Other workflows:": ["farm", "agentsmd", "integrations", "fleet", "worker"],
  "For a coding agent that answers the jobs:": ["jobs", "answer", "try", "mcp"],
  "Set-up:": ["install", "uninstall", "doctor"],
};

const program = new Command("redhanded")
  .description("Audits a repository for bugs, proves each with a test, and fixes them on a branch.")
  .version(version)
  .showHelpAfterError("(add --help to see the options)")
  .exitOverride();

for (const add of [
  addAuditCommand,
  addFixCommands,
  addFindingCommands,
  addFarmCommands,
  addAgentsmdCommands,
  addIntegrationsCommands,
  addFleetCommands,
  addHostCommands,
  addGraphCommand,
  addInstallCommands,
  addDoctorCommand,
  addMcpCommand,
])
  add(program);

for (const [heading, names] of Object.entries(helpGroups))
  for (const command of program.commands) if (names.includes(command.name())) command.helpGroup(heading);
program.commandsGroup("Set-up:").helpCommand(true);

// Otherwise the program would take a value such as `--issue "-V crashes"` for its own flag.
program.enablePositionalOptions();
for (const command of program.commands) command.version(version).options.at(-1)?.hideHelp();

// Losing the progress lines is no reason to stop work that is being paid for.
process.stderr.on("error", () => {});
process.stdout.on("error", (error) => {
  // A reader such as `head` may stop before we do.
  if (codeOf(error) === "EPIPE") return;
  printErrorLines([
    `redhanded: Cannot print the result: ${error.message}`,
    "Send it somewhere else, or free some space.",
  ]);
  process.once("exit", () => {
    process.exitCode = exitCode.partial;
  });
});
process.on("uncaughtException", (error) => process.exit(explain(error)));

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = explain(error);
}

function explain(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? exitCode.finished : exitCode.usage;
  if (wasInterrupted()) {
    printErrorLines(["Interrupted. Finished answers are saved; run the same command again to go on."]);
    return exitCode.interrupted;
  }
  if (error instanceof UsageError) {
    printErrorLines([`redhanded: ${error.problem}`, error.remedy]);
    return exitCode.usage;
  }
  if (isDiskFull(error)) {
    printErrorLines([
      `redhanded: The disk is full: ${messageOf(error)}`,
      "Free some space, then run the same command again. Finished answers are saved.",
    ]);
    return exitCode.partial;
  }
  // Never 1, which means "finished, with findings".
  printErrorLines([
    error instanceof Error ? String(error.stack) : String(error),
    "redhanded failed. Finished answers are saved.",
  ]);
  return exitCode.partial;
}
