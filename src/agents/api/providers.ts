import type { JSONValue, LanguageModel } from "ai";
import { UsageError } from "../../contract/errors.js";
import { splitModel, thinkingBudgetOf } from "../models.js";
import { type AgentSettings, namedKey } from "../settings.js";

export type Options = Record<string, JSONValue>;

/** One wire format, as the AI SDK speaks it. */
interface Protocol {
  /** The key of its `providerOptions`. */
  id: "anthropic" | "openai" | "google" | "compatible";
  /** Added to a base URL that has no path. */
  path: string;
  connect(model: string, server: { baseURL: string; apiKey?: string; fetch: typeof fetch }): Promise<LanguageModel>;
  /** Sent with every request of a job. */
  options?(jobId: string): Options;
  /** The limit to ask for on a reply, where the SDK's own is too low. */
  outputTokens?(model: string): number | undefined;
  withEffort(effort: string, model: string): Options;
  /** Highest first. Providers do not list what a model offers, but they refuse the rest at no charge. */
  efforts: Options[];
}

const adaptiveThinking = (effort: string) => ({ thinking: { type: "adaptive" }, effort });
const reasoningEffort = (effort: string) => ({ reasoningEffort: effort });
const thinkingLevel = (effort: string) => ({ thinkingConfig: { thinkingLevel: effort } });

const anthropic: Protocol = {
  id: "anthropic",
  path: "/v1",
  connect: async (model, server) => (await import("@ai-sdk/anthropic")).createAnthropic(server)(model),
  options: () => ({ cacheControl: { type: "ephemeral" } }),
  // The SDK gives 4,096 to a name that is not Claude's, such as a gateway's alias.
  outputTokens: (model) => (model.includes("claude-") ? undefined : 32_000),
  withEffort: adaptiveThinking,
  efforts: [...["max", "high"].map(adaptiveThinking), { thinking: { type: "enabled", budgetTokens: 24_000 } }, {}],
};

const openai: Protocol = {
  id: "openai",
  path: "/v1",
  connect: async (model, server) => (await import("@ai-sdk/openai")).createOpenAI(server)(model),
  options: (jobId) => ({ store: false, promptCacheKey: jobId }),
  withEffort: reasoningEffort,
  efforts: [...["max", "xhigh", "high"].map(reasoningEffort), {}],
};

const google: Protocol = {
  id: "google",
  path: "/v1beta",
  connect: async (model, server) => (await import("@ai-sdk/google")).createGoogleGenerativeAI(server)(model),
  withEffort(effort, model) {
    const thinkingBudget = thinkingBudgetOf(model, effort);
    return thinkingBudget ? { thinkingConfig: { thinkingBudget } } : thinkingLevel(effort);
  },
  efforts: [
    thinkingLevel("high"),
    ...[32_768, 24_576].map((thinkingBudget) => ({ thinkingConfig: { thinkingBudget } })),
    {},
  ],
};

const compatible: Protocol = {
  id: "compatible",
  path: "/v1",
  async connect(model, server) {
    const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
    return createOpenAICompatible({ ...server, name: "compatible", includeUsage: true })(model);
  },
  withEffort: reasoningEffort,
  efforts: [reasoningEffort("high"), {}],
};

interface Provider {
  protocol: Protocol;
  url?: string;
  urlVariable?: string;
  /** Where there are any, one must be set. */
  keyVariables?: string[];
}

/** Any other name is an OpenAI-compatible server at `baseUrl`. */
const providers = new Map<string, Provider>(
  Object.entries({
    anthropic: {
      protocol: anthropic,
      url: "https://api.anthropic.com",
      urlVariable: "ANTHROPIC_BASE_URL",
      keyVariables: ["ANTHROPIC_API_KEY"],
    },
    openai: {
      protocol: openai,
      url: "https://api.openai.com",
      urlVariable: "OPENAI_BASE_URL",
      keyVariables: ["OPENAI_API_KEY"],
    },
    google: {
      protocol: google,
      url: "https://generativelanguage.googleapis.com",
      urlVariable: "GOOGLE_GEMINI_BASE_URL",
      keyVariables: ["GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY"],
    },
    openrouter: { protocol: compatible, url: "https://openrouter.ai/api/v1", keyVariables: ["OPENROUTER_API_KEY"] },
    deepseek: { protocol: compatible, url: "https://api.deepseek.com", keyVariables: ["DEEPSEEK_API_KEY"] },
    ollama: { protocol: compatible, url: "http://127.0.0.1:11434" },
    llamacpp: { protocol: compatible, url: "http://127.0.0.1:8080" },
  }),
);

export interface Endpoint {
  provider: string;
  protocol: Protocol;
  model: string;
  baseURL: string;
  apiKey?: string;
  keyVariable?: string;
}

export const modelRemedy = `Pass --model provider/model. Providers: ${[...providers.keys()].join(", ")}; or any name, with baseUrl in your config, for another OpenAI-compatible server.`;

export function endpointFor(name: string, settings: AgentSettings): Endpoint {
  const parts = splitModel(name);
  if (!parts) throw new UsageError(`The model "${name}" names no provider.`, modelRemedy);
  const {
    protocol,
    url,
    urlVariable = "",
    keyVariables = [],
  } = providers.get(parts.provider) ?? { protocol: compatible };
  const base = settings.baseUrl ?? (process.env[urlVariable] || url);
  if (!base) throw new UsageError(`There is no provider "${parts.provider}".`, modelRemedy);
  if (!/^https?:/i.test(base) || !URL.canParse(base)) {
    throw new UsageError(`${urlVariable} is not an http or https URL.`, "Correct it or unset it.");
  }
  const keyVariable = settings.apiKeyEnv ?? keyVariables.find((variable) => process.env[variable]);
  if (!keyVariable && keyVariables.length > 0) {
    throw new UsageError(`There is no API key for ${parts.provider}.`, `Set ${keyVariables.join(" or ")}.`);
  }
  const baseURL = base.replace(/\/$/, "") + (new URL(base).pathname === "/" ? protocol.path : "");
  return { ...parts, protocol, baseURL, keyVariable, apiKey: namedKey(settings) ?? process.env[keyVariable ?? ""] };
}

export function keyVariablesSet(): string[] {
  return [...providers.values()].flatMap(({ keyVariables = [] }) => keyVariables.filter((name) => process.env[name]));
}
