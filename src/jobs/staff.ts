import { createAgent } from "../agents/index.js";
import type { AgentSettings } from "../agents/settings.js";
import type { Agent } from "../agents/types.js";
import { UsageError } from "../contract/errors.js";
import { type AgentName, agentNames, type Limits, tiers } from "../contract/job.js";
import { unique } from "../contract/lists.js";
import { defined, type RunOptions } from "../contract/options.js";
import type { RunInfo } from "../contract/result.js";
import { limitFlags } from "./budget.js";
import type { UserConfig } from "./user-config.js";

/** Who answers each role's jobs. */
export interface Staff {
  /** Empty when no model is used. */
  agents: Agent[];
  agentFor(role: string): Agent | undefined;
}

/** The agent that a flag, the environment or the user's own config names, in that order. */
export function chosenAgent(options: RunOptions, user: UserConfig): AgentName | undefined {
  const name = options.agent ?? (options.agentCommand ? "command" : process.env.REDHANDED_AGENT || user.agent);
  if (name === undefined || agentNames.includes(name as AgentName)) return name as AgentName | undefined;
  throw new UsageError(`REDHANDED_AGENT names no agent: ${name}.`, `Use one of ${agentNames.join(", ")}.`);
}

export async function hireStaff(options: RunOptions, user: UserConfig): Promise<Staff> {
  const name = chosenAgent(options, user) ?? "none";
  if (name === "none") return { agents: [], agentFor: () => undefined };
  const model = options.model ?? (process.env.REDHANDED_MODEL || undefined);
  if (name === "host") {
    const agent = hostAgent(model);
    return { agents: [agent], agentFor: () => agent };
  }

  const command = options.agentCommand ?? (process.env.REDHANDED_AGENT_COMMAND || undefined);
  const hire = (settings: AgentSettings): Promise<Agent> => createAgent({ ...user.agents[settings.name], ...settings });
  const main = await hire({ name, ...defined({ command, model, effort: options.effort }) });
  const byRole = new Map<string, Agent>();
  for (const [role, settings] of Object.entries(user.roles)) byRole.set(role, await hire(settings));
  return { agents: [main, ...byRole.values()], agentFor: (role) => byRole.get(role) ?? main };
}

export function checkMeasurable({ agents }: Staff, limits: Limits): void {
  for (const { name, measures } of agents) {
    for (const [limit, what] of [
      ["maxTokens", "tokens"],
      ["maxCost", "cost"],
    ] as const) {
      if (limits[limit] === undefined || measures[what]) continue;
      throw new UsageError(
        `The ${name} agent cannot measure ${what}, so ${limitFlags[limit]} could not be kept.`,
        `Remove that limit (${limit} in a config file), and use --max-jobs instead.`,
      );
    }
  }
}

export function describeStaff({ agents }: Staff): RunInfo["agent"] {
  if (agents.length === 0) return { name: "none", models: [], access: "no model read the code" };
  const each = (read: (agent: Agent) => string | undefined): string[] =>
    unique(agents.flatMap((agent) => read(agent) ?? []));
  return {
    name: each((agent) => agent.name).join(" + "),
    models: unique(
      tiers
        .toReversed()
        .slice(0, 2)
        .flatMap((tier) => each((agent) => agent.model(tier))),
    ),
    access: each((agent) => agent.access).join("; "),
    payer: each((agent) => agent.payer).join("; ") || undefined,
  };
}

/** The coding agent that the user is talking to. Its jobs are posted and the run exits, so it is never called. */
function hostAgent(model: string | undefined): Agent {
  return {
    name: "host",
    access: "whatever the host allows; not confined by redhanded",
    measures: { tokens: false, cost: false },
    takesTools: false,
    seesImages: true,
    model: () => model,
    answer: () => Promise.reject(new Error("The host answers through `redhanded answer`.")),
  };
}
