import { UsageError } from "../contract/errors.js";
import type { AgentProbe, SettingsByAgent } from "./probe.js";
import type { AgentSettings } from "./settings.js";
import type { Agent } from "./types.js";

export type { AgentProbe, AgentSettings };

/** Throws a `UsageError` for a missing program, command, login, key or model. Spends nothing. */
export async function createAgent(settings: AgentSettings): Promise<Agent> {
  const { name } = settings;
  if (name === "host" || name === "none") {
    throw new UsageError(`The \`${name}\` agent cannot be called to answer a job.`, "Choose another with --agent.");
  }
  if (name === "command") return (await import("./command.js")).createCommandAgent(settings);
  if (name === "api") return (await import("./api/index.js")).createApiAgent(settings);
  return (await import("./cli/index.js")).createCliAgent(name, settings);
}

/** The four agent CLIs and `api`: whether each could run here. Asks no model anything. */
export async function probeAgents(settings: SettingsByAgent = {}): Promise<AgentProbe[]> {
  return (await import("./probe.js")).probeAll(settings);
}
