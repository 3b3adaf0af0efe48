import { createAgent } from "../agents/index.js";
import { modelFor } from "../agents/models.js";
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

/** `env` gives the model and the command where `options` do not. */
export async function hireStaff(options: RunOptions, user: UserConfig, env = process.env): Promise<Staff> {
  const name = chosenAgent(options, user) ?? "none";
  if (name === "none") return { agents: [], agentFor: () => undefined };
  const model = options.model ?? (env.REDHANDED_MODEL || undefined);
  if (name === "host") {
    const agent = hostAgent({ ...user.agents.host, name, ...defined({ model }) });
    return { agents: [agent], agentFor: () => agent };
  }

  const command = options.agentCommand ?? (env.REDHANDED_AGENT_COMMAND || undefined);
  const hire = (settings: AgentSettings): Promise<Agent> => createAgent(inherit(settings, user));
  const main = await hire({ name, ...defined({ command, model, effort: options.effort }) });
  const byRole = new Map<string, Agent>();
  for (const [role, settings] of Object.entries(user.roles)) byRole.set(role, await hire(settings));
  return { agents: [main, ...byRole.values()], agentFor: (role) => byRole.get(role) ?? main };
}

/** A role's own `models` come before the one `model` that its agent has for every tier. */
function inherit(own: AgentSettings, user: UserConfig): AgentSettings {
  const { model, ...inherited } = user.agents[own.name] ?? {};
  if (model === undefined || !own.models) return { ...inherited, ...defined({ model }), ...own };
  return { ...inherited, ...own, models: { fast: model, standard: model, strong: model, ...own.models } };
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
function hostAgent(settings: AgentSettings): Agent {
  return {
    name: "host",
    access: "whatever the host allows; not confined by redhanded",
    measures: { tokens: false, cost: false },
    takesTools: false,
    seesImages: true,
    contextTokens: settings.contextTokens,
    model: (tier) => modelFor(settings, tier),
    answer: () => Promise.reject(new Error("The host answers through `redhanded answer`.")),
  };
}
