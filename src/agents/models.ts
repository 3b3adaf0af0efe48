import { readFileSync } from "node:fs";
import { type AgentName, type Spend, type Tier, tiers } from "../contract/job.js";
import type { AgentSettings, Price } from "./settings.js";

interface Catalog {
  /** Each agent's model for each tier. */
  defaults: Partial<Record<AgentName, Record<Tier, string>>>;
  /** The largest budget of each Gemini model that takes a budget and not a level. */
  thinkingBudgets: Record<string, number>;
  contextTokens: Record<string, number>;
  /** List prices, only for models whose price does not depend on the prompt's length. */
  prices: Record<string, Price>;
}

export const catalog: Catalog = JSON.parse(readFileSync(new URL("./models.json", import.meta.url), "utf8"));

export function modelFor(settings: AgentSettings, tier: Tier): string | undefined {
  return settings.model ?? settings.models?.[tier] ?? catalog.defaults[settings.name]?.[tier];
}

/** A model for every tier. A tier with none takes `fallback`, or else the strongest model named. */
export function modelsFor(settings: AgentSettings, fallback?: string): Record<Tier, string> | undefined {
  const [fast, standard, strong] = tiers.map((tier) => modelFor(settings, tier));
  const other = fallback ?? strong ?? standard ?? fast;
  if (other === undefined) return undefined;
  return { fast: fast ?? other, standard: standard ?? other, strong: strong ?? other };
}

/** Splits `provider/model`. The model's own name may hold slashes. */
export function splitModel(name: string): { provider: string; model: string } | undefined {
  const [, provider, model] = /^([^/]+)\/(.+)$/.exec(name) ?? [];
  return provider && model ? { provider, model } : undefined;
}

/** Levels of reasoning, highest first. Codex's `ultra` and `persistent` delegate or run on; they reason no harder. */
const efforts = ["max", "xhigh", "high", "medium", "low", "minimal"];

export function highestEffort(offered: string[]): string | undefined {
  return efforts.find((effort) => offered.includes(effort));
}

/** For a Gemini model that takes a thinking budget: each effort's share of the largest. */
export const budgetShares = new Map(Object.entries({ low: 1 / 8, medium: 1 / 2, high: 1 }));

/** Undefined for a model that takes a level instead. */
export function thinkingBudgetOf(model: string, effort: string): number | undefined {
  const [largest, share] = [catalog.thinkingBudgets[model], budgetShares.get(effort)];
  return largest && share && largest * share;
}

export function priceOf(settings: AgentSettings, model: string): Price | undefined {
  return settings.prices?.[model] ?? settings.prices?.[splitModel(model)?.model ?? model] ?? catalog.prices[model];
}

export interface Tokens {
  /** Includes the two below. */
  input: number;
  cacheRead?: number;
  cacheWrite?: number;
  /** Includes reasoning. */
  output: number;
}

export function spendOf(calls: Tokens[], price: Price | undefined): Spend {
  const sum = (part: keyof Tokens) => calls.reduce((total, call) => total + (call[part] ?? 0), 0);
  const microUsd =
    price &&
    (sum("input") - sum("cacheRead") - sum("cacheWrite")) * price.input +
      sum("cacheRead") * (price.cachedInput ?? price.input) +
      sum("cacheWrite") * (price.cacheWrite ?? price.input) +
      sum("output") * price.output;
  return {
    inputTokens: sum("input"),
    outputTokens: sum("output"),
    costUsd: microUsd === undefined ? null : microUsd / 1e6,
  };
}

/** The smallest of the context windows that are known. */
export function smallest(windows: (number | undefined)[]): number | undefined {
  return windows.filter(Boolean).sort((a = 0, b = 0) => a - b)[0];
}
