import { UsageError } from "../contract/errors.js";
import type { AgentName } from "../contract/job.js";
import { keyVariablesSet } from "./api/providers.js";
import { keepVariables } from "./cli/environment.js";
import { clis } from "./cli/index.js";
import { type Cli, findProgram, inquire } from "./cli/program.js";
import { brief } from "./failure.js";

export interface AgentProbe {
  name: AgentName;
  installed: boolean;
  version?: string;
  /** "yes" means that a credential is there, not that the provider still accepts it. */
  login: "yes" | "no" | "unknown";
  detail: string;
  remedy?: string;
}

export async function probeAll(): Promise<AgentProbe[]> {
  return [...(await Promise.all(Object.values(clis).map(probeCli))), probeApi()];
}

async function probeCli(cli: Cli): Promise<AgentProbe> {
  const { name, installRemedy, loginRemedy } = cli;
  const program = findProgram(name);
  if (!program) return { name, installed: false, login: "unknown", detail: "not on PATH", remedy: installRemedy };
  const shown = await inquire(program, ["--version"], keepVariables(process.env, []));
  if (shown?.code !== 0) {
    const detail = `${program} does not run. ${brief(shown?.stderr ?? "")}`.trim();
    return { name, installed: false, login: "unknown", detail, remedy: installRemedy };
  }
  const found = { name, installed: true, version: /\d+\.\d+\.\d+\S*/.exec(shown.stdout)?.[0] };
  try {
    const { state, payer } = await cli.login(program, { name });
    if (state === "no") return { ...found, login: state, detail: "not logged in", remedy: loginRemedy };
    return { ...found, login: state, detail: `would use ${payer}` };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return { ...found, login: "unknown", detail: error.problem, remedy: error.remedy };
  }
}

function probeApi(): AgentProbe {
  const keys = keyVariablesSet();
  const found = { name: "api", installed: true } as const;
  if (keys.length > 0)
    return { ...found, login: "yes", detail: `found ${keys.join(", ")}; needs --model provider/model` };
  const remedy = "Set a provider's key, such as ANTHROPIC_API_KEY, or name a local model: --model ollama/<model>.";
  return { ...found, login: "no", detail: "no provider's key is set", remedy };
}
