import { readdir } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { parse } from "smol-toml";
import { UsageError } from "../../contract/errors.js";
import { type AgentSettings, namedKey } from "../settings.js";
import { type Environment, keepVariables } from "./environment.js";
import { readUserFile } from "./program.js";

interface UserConfig {
  model: string;
  model_provider: string;
  model_providers: Record<string, Provider>;
  openai_base_url: string;
  chatgpt_base_url: string;
  cli_auth_credentials_store: string;
  /** Older versions of Codex lay the profile of this name over the rest. */
  profile: string;
  profiles: Record<string, Partial<UserConfig>>;
}

interface Provider {
  name?: string;
  base_url?: string;
  requires_openai_auth?: boolean;
  env_key?: string;
  experimental_bearer_token?: string;
  http_headers?: Record<string, string>;
  env_http_headers?: Record<string, string>;
}

interface Connection {
  env: Environment;
  config: Record<string, unknown>;
  /** Undefined where Codex's stored login pays. */
  payer?: string;
  /** The user's model at a provider of their own, which may have none of our defaults. */
  providerModel?: string;
}

const providerKey = "REDHANDED_PROVIDER_KEY";

/** `--ignore-user-config` would also drop where to connect and how to log in, so that much is carried over. */
export function connectionFor(settings: AgentSettings): Connection {
  const file = readUserFile<UserConfig>(join(codexHome(), "config.toml"), parse);
  const own = { ...file, ...file.profiles?.[file.profile ?? ""] };
  const { model_provider: id = "openai", chatgpt_base_url, cli_auth_credentials_store } = own;
  const custom = own.model_providers?.[id];
  const key = namedKey(settings);
  const env = keepVariables(process.env, [
    /^(CODEX_(HOME|API_KEY|CA_CERTIFICATE)|OPENAI_(ORGANIZATION|PROJECT))$/,
    ...Object.values(custom?.env_http_headers ?? {}),
    custom?.env_key ?? "",
  ]);
  if (key && custom) custom.env_key ??= providerKey;
  if (key) env[custom?.env_key ?? "CODEX_API_KEY"] = key;
  const login = { chatgpt_base_url, cli_auth_credentials_store };
  const elsewhere = { payer: `the "${id}" provider in Codex's config`, providerModel: own.model };
  if (!custom && id !== "openai") {
    if (settings.baseUrl && id !== "ollama" && id !== "lmstudio") {
      const remedy = "Leave out baseUrl, or declare a provider with that address in Codex's config.";
      throw new UsageError(`baseUrl cannot redirect Codex's built-in "${id}" provider.`, remedy);
    }
    const local = { ...process.env, CODEX_OSS_BASE_URL: settings.baseUrl ?? process.env.CODEX_OSS_BASE_URL };
    return {
      env: { ...env, ...keepVariables(local, [/^(AWS|CODEX_OSS)_/]) },
      config: { ...login, model_provider: id },
      ...elsewhere,
    };
  }

  // The built-in provider's retries cannot be changed, so it is declared again under another id.
  const provider = custom ?? {
    name: "OpenAI",
    requires_openai_auth: true,
    base_url: own.openai_base_url ?? (process.env.OPENAI_BASE_URL || undefined),
    env_http_headers: { "OpenAI-Organization": "OPENAI_ORGANIZATION", "OpenAI-Project": "OPENAI_PROJECT" },
  };
  const config = {
    ...login,
    model_provider: "redhanded",
    "model_providers.redhanded": {
      ...moveSecrets(provider, env),
      base_url: settings.baseUrl ?? provider.base_url,
      request_max_retries: 0,
      stream_max_retries: 1,
    },
  };
  if (custom) return { env, config, ...elsewhere };
  const payer = env.CODEX_API_KEY && `the API key in ${settings.apiKeyEnv ?? "CODEX_API_KEY"}, not a Codex login`;
  return { env, config, payer };
}

/** Config goes on the command line, which other users of the machine can see. Secrets go into `env` instead. */
function moveSecrets({ experimental_bearer_token: token, http_headers, ...provider }: Provider, env: Environment) {
  if (token && !provider.env_key) {
    provider.env_key = providerKey;
    env[provider.env_key] = token;
  }
  for (const [index, [header, value]] of Object.entries(http_headers ?? {}).entries()) {
    provider.env_http_headers = { ...provider.env_http_headers, [header]: `REDHANDED_HEADER_${index}` };
    env[`REDHANDED_HEADER_${index}`] = value;
  }
  return provider;
}

/** `$name` in audited code would pull in the user's skill of that name, and no one switch turns skills off. */
export async function skillsOff(): Promise<Record<string, unknown>> {
  const roots = [join(codexHome(), "skills"), join(homedir(), ".agents/skills"), "/etc/codex/skills"];
  const paths = (await Promise.all(roots.map((root) => skillsIn(root, 6)))).flat();
  return { "skills.config": paths.map((path) => ({ path, enabled: false })) };
}

async function skillsIn(folder: string, depth: number): Promise<string[]> {
  const names = await readdir(folder).catch((): string[] => []);
  const deeper = depth === 0 ? [] : names.filter((name) => !name.startsWith(".") && name !== "node_modules");
  const nested = await Promise.all(deeper.map((name) => skillsIn(join(folder, name), depth - 1)));
  return [...(names.includes("SKILL.md") ? [join(folder, "SKILL.md")] : []), ...nested.flat()];
}

function codexHome(): string {
  return process.env.CODEX_HOME || join(homedir(), ".codex");
}

export function configFlags(config: Record<string, unknown>): string[] {
  return definedEntries(config).flatMap(([key, value]) => ["-c", `${key}=${inlineToml(value)}`]);
}

function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(",")}]`;
  if (typeof value !== "object" || value === null) return tomlScalar(value);
  return `{${definedEntries(value).map(([key, item]) => `${tomlScalar(key)}=${inlineToml(item)}`)}}`;
}

/** JSON is TOML here, but for the one control character that it leaves bare. */
function tomlScalar(value: unknown): string {
  return JSON.stringify(value).replaceAll("\x7f", "\\u007f");
}

function definedEntries(object: object): [string, unknown][] {
  return Object.entries(object).filter(([, value]) => value !== undefined);
}
