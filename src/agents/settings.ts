import { z } from "zod";
import { UsageError } from "../contract/errors.js";
import { agentNames, tiers } from "../contract/job.js";

const text = z.string().trim().min(1);
const perMillion = z.number().nonnegative();

export const priceSchema = z.strictObject({
  input: perMillion,
  output: perMillion,
  cachedInput: perMillion.optional().describe("Input read from the provider's cache. Defaults to `input`."),
  cacheWrite: perMillion.optional().describe("Input written to the provider's cache. Defaults to `input`."),
});
export type Price = z.infer<typeof priceSchema>;

/** The user's choice of agent. Never read from the audited repository: it names programs, endpoints and keys. */
export const agentSettingsSchema = z.strictObject({
  name: z.enum(agentNames),
  command: text.optional().describe("For `command`: a shell command that reads a job and prints its answer."),
  model: text.optional().describe("The model for every tier. Overrides `models`."),
  models: z.partialRecord(z.enum(tiers), text).optional().describe("A model for each tier."),
  effort: text.optional().describe("Reasoning effort. Defaults to the highest that the model offers."),
  baseUrl: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("The model server, in place of the provider's own."),
  apiKeyEnv: z
    .string()
    .regex(/^[A-Za-z_][A-Za-z0-9_]*$/, "must be the name of an environment variable, not the key itself")
    .optional()
    .describe("The environment variable that holds the API key."),
  contextTokens: z.int().positive().optional().describe("The model's context window. Jobs are sized to fit."),
  prices: z.record(z.string(), priceSchema).optional().describe("US dollars per million tokens, by model."),
  timeoutMinutes: z.number().positive().max(1440).optional().describe("Time limit for one job. Defaults to 60."),
});
export type AgentSettings = z.infer<typeof agentSettingsSchema>;

export function timeLimitMs(settings: AgentSettings): number {
  return Math.ceil((settings.timeoutMinutes ?? 60) * 60_000);
}

/** The key in the variable that `apiKeyEnv` names, if it names one. */
export function namedKey({ apiKeyEnv }: AgentSettings): string | undefined {
  if (apiKeyEnv === undefined) return undefined;
  const key = process.env[apiKeyEnv];
  if (key) return key;
  throw new UsageError(`${apiKeyEnv}, which apiKeyEnv names, is not set.`, `Put the API key in ${apiKeyEnv}.`);
}

/** One provider's key must never be sent to another. */
export function requireOneProvider({ baseUrl, apiKeyEnv }: AgentSettings, providers: string[]): void {
  if (!(baseUrl ?? apiKeyEnv) || new Set(providers).size <= 1) return;
  const remedy = "Use one provider for every tier, or leave out baseUrl and apiKeyEnv.";
  throw new UsageError("One baseUrl or apiKeyEnv cannot serve several providers.", remedy);
}
