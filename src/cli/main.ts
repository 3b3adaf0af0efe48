#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { codeOf, exitCode, UsageError } from "../contract/errors.js";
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

const program = new Command("redhanded")
  .description("Audits a repository for bugs, proves each with a test, and fixes them on a branch.")
  .version(version)
  .showHelpAfterError("(add --help to see the options)")
  .exitOverride();

for (const add of [
  addAuditCommand,
  addFixCommands,
  addFarmCommands,
  addAgentsmdCommands,
  addIntegrationsCommands,
  addFleetCommands,
  addFindingCommands,
  addHostCommands,
  addGraphCommand,
  addInstallCommands,
  addDoctorCommand,
  addMcpCommand,
])
  add(program);

// A reader such as `head` may stop before we do.
process.stdout.on("error", (error) => {
  if (codeOf(error) !== "EPIPE") throw error;
});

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
  // Never 1, which means "finished, with findings".
  printErrorLines([
    error instanceof Error ? String(error.stack) : String(error),
    "redhanded failed. Finished answers are saved.",
  ]);
  return exitCode.partial;
}
