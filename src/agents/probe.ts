import { UsageError } from "../contract/errors.js";
import type { AgentName } from "../contract/job.js";
import { unique } from "../contract/lists.js";
import { endpointFor, keyVariablesSet } from "./api/providers.js";
import { keepVariables } from "./cli/environment.js";
import { clis } from "./cli/index.js";
import { type Cli, findProgram, inquire } from "./cli/program.js";
import { brief } from "./failure.js";
import { modelsFor } from "./models.js";
import type { AgentSettings } from "./settings.js";

export interface AgentProbe {
  name: AgentName;
  installed: boolean;
  version?: string;
  /** "yes" means that a credential is there, not that the provider still accepts it. */
  login: "yes" | "no" | "unknown";
  detail: string;
  remedy?: string;
}

/** `agents` in the user's config. */
export type SettingsByAgent = Partial<Record<AgentName, Omit<AgentSettings, "name">>>;

export async function probeAll(settings: SettingsByAgent): Promise<AgentProbe[]> {
  const probes = Object.values(clis).map((cli) => probeCli(cli, { ...settings[cli.name], name: cli.name }));
  return [...(await Promise.all(probes)), probeApi({ ...settings.api, name: "api" })];
}

async function probeCli(cli: Cli, settings: AgentSettings): Promise<AgentProbe> {
  const { name, installRemedy, loginRemedy } = cli;
  const program = findProgram(name);
  if (!program) return { name, installed: false, login: "unknown", detail: "not on PATH", remedy: installRemedy };
  const shown = await inquire(program, ["--version"], keepVariables(process.env, []));
  if (shown?.code !== 0) {
    const detail = `${program} does not run. ${brief(shown?.stderr ?? "")}`.trim();
    return { name, installed: false, login: "unknown", detail, remedy: installRemedy };
  }
  const found = { name, installed: true, version: /(?<!\d)\d+\.\d+\.\d+\S*/.exec(shown.stdout)?.[0] };
  try {
    const { state, payer } = await cli.login(program, settings);
    if (state === "no") return { ...found, login: state, detail: "not logged in", remedy: loginRemedy };
    return { ...found, login: state, detail: `would use ${payer}` };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return { ...found, login: "unknown", detail: error.problem, remedy: error.remedy };
  }
}

function probeApi(settings: AgentSettings): AgentProbe {
  const found = { name: "api", installed: true } as const;
  const models = unique(Object.values(modelsFor(settings) ?? {}));
  try {
    for (const model of models) endpointFor(model, settings);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return { ...found, login: "no", detail: error.problem, remedy: error.remedy };
  }
  if (models.length > 0) return { ...found, login: "yes", detail: `would use ${models.join(", ")}` };
  const { apiKeyEnv } = settings;
  const keys = apiKeyEnv && process.env[apiKeyEnv] ? [apiKeyEnv] : keyVariablesSet();
  if (keys.length > 0)
    return { ...found, login: "yes", detail: `found ${keys.join(", ")}; needs --model provider/model` };
  const remedy = "Set a provider's key, such as ANTHROPIC_API_KEY, or name a local model: --model ollama/<model>.";
  return { ...found, login: "no", detail: "no provider's key is set", remedy };
}
