import { UsageError } from "../../contract/errors.js";
import type { Tier } from "../../contract/job.js";
import { catalog, modelsFor, priceOf, smallest, spendOf, type Tokens } from "../models.js";
import { overTime } from "../process.js";
import { type AgentSettings, requireOneProvider, timeLimitMs } from "../settings.js";
import type { Agent, Reply } from "../types.js";
import { converse } from "./conversation.js";
import { type Endpoint, endpointFor, modelRemedy } from "./providers.js";
import { boundedFetch, type Model } from "./request.js";

/** Calls a provider directly, through the AI SDK. */
export async function createApiAgent(settings: AgentSettings): Promise<Agent> {
  const names = modelsFor(settings);
  if (!names) throw new UsageError("The `api` agent needs a model.", modelRemedy);
  const connected = new Map<string, Model>();
  const connectOnce = async (name: string) => {
    const model = connected.get(name) ?? (await connect(name, settings));
    connected.set(name, model);
    return model;
  };
  const models: Record<Tier, Model> = {
    fast: await connectOnce(names.fast),
    standard: await connectOnce(names.standard),
    strong: await connectOnce(names.strong),
  };
  const all = [...connected.values()];
  requireOneProvider(
    settings,
    all.map(({ endpoint }) => endpoint.provider),
  );

  return {
    name: "api",
    access: "has only redhanded's own tools; no shell, writes or web access",
    payer: [...new Set(all.map(({ endpoint }) => payerAt(endpoint)))].join("; "),
    measures: { tokens: true, cost: [...connected.keys()].every((name) => priceOf(settings, name)) },
    takesTools: true,
    seesImages: true,
    contextTokens: smallest(all.map((model) => model.contextTokens)),
    effort: settings.effort ?? "highest offered",
    model: (tier) => names[tier],
    async answer(job, { tools, signal }) {
      signal.throwIfAborted();
      const limitMs = timeLimitMs(settings);
      const stop = new AbortController();
      const abort = () => stop.abort();
      const timer = setTimeout(abort, limitMs);
      signal.addEventListener("abort", abort);
      const calls: (Tokens | undefined)[] = [];
      let reply: Reply;
      try {
        reply = await converse(models[job.tier], job, { tools, signal: stop.signal }, calls);
      } catch (error) {
        signal.throwIfAborted();
        if (!stop.signal.aborted) throw error;
        reply = { kind: "failed", reason: `The model ${overTime(limitMs)}.` };
      } finally {
        clearTimeout(timer);
        signal.removeEventListener("abort", abort);
      }
      const spend = calls.every((call) => call !== undefined)
        ? spendOf(calls, priceOf(settings, names[job.tier]))
        : { inputTokens: null, outputTokens: null, costUsd: null };
      return { ...reply, spend };
    },
  };
}

async function connect(name: string, settings: AgentSettings): Promise<Model> {
  const endpoint = endpointFor(name, settings);
  const { protocol, model, baseURL, apiKey } = endpoint;
  return {
    endpoint,
    client: await protocol.connect(model, { baseURL, apiKey, fetch: boundedFetch }),
    outputTokens: protocol.outputTokens?.(model),
    contextTokens: settings.contextTokens ?? catalog.contextTokens[name] ?? (await servedContext(endpoint)),
    efforts: settings.effort ? [protocol.withEffort(settings.effort, model)] : protocol.efforts,
    takesTools: true,
  };
}

/** llama.cpp says how large a context it was started with. */
async function servedContext({ provider, baseURL, apiKey }: Endpoint): Promise<number | undefined> {
  if (provider !== "llamacpp") return undefined;
  try {
    const headers = apiKey ? { authorization: `Bearer ${apiKey}` } : undefined;
    const response = await boundedFetch(new URL("props", baseURL), { headers, signal: AbortSignal.timeout(10_000) });
    const props = (await response.json()) as { default_generation_settings?: { n_ctx?: unknown } };
    const size = props.default_generation_settings?.n_ctx;
    return typeof size === "number" && size > 0 ? size : undefined;
  } catch {
    return undefined; // The first job will say what is wrong with the server.
  }
}

function payerAt({ keyVariable, baseURL }: Endpoint): string {
  return `${keyVariable ? `the API key in ${keyVariable}` : "no key"}, at ${new URL(baseURL).host}`;
}
