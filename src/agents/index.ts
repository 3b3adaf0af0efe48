import { UsageError } from "../contract/errors.js";
import type { AgentName } from "../contract/job.js";
import type { AgentSettings } from "./settings.js";
import type { Agent } from "./types.js";

export { type AgentSettings, agentSettingsSchema } from "./settings.js";

const adapters: Partial<Record<AgentName, (settings: AgentSettings) => Promise<Agent>>> = {
  command: async (settings) => (await import("./command.js")).createCommandAgent(settings),
};

/** Throws a `UsageError` for a missing program, command, key or model. Spends nothing. */
export async function createAgent(settings: AgentSettings): Promise<Agent> {
  const create = adapters[settings.name];
  if (create) return create(settings);
  throw new UsageError(
    `\`${settings.name}\` cannot answer jobs.`,
    `Choose one of: ${Object.keys(adapters).join(", ")}.`,
  );
}

export interface AgentProbe {
  name: AgentName;
  installed: boolean;
  version?: string;
  login: "yes" | "no" | "unknown";
  detail: string;
  remedy?: string;
}

/** Which agents could run here. Asks no model anything. */
export async function probeAgents(): Promise<AgentProbe[]> {
  return [];
}
