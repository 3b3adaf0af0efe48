import { type Command, Option } from "commander";
import { withFolder } from "../flags.js";
import { interruptSignal } from "../interrupt.js";

export function addMcpCommand(program: Command): void {
  withFolder(program.command("mcp").description("serve the graph, the findings and the host's jobs over MCP, on stdio"))
    .addOption(new Option("--for-job", "serve only the tools of the current run's jobs").hideHelp())
    .action(async ({ C, forJob }: { C?: string; forJob?: boolean }) => {
      const { serveJob, serveRepository } = await import("../../mcp/server.js");
      await (forJob ? serveJob : serveRepository)(C, interruptSignal());
    });
}
