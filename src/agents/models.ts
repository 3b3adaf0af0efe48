import { readFileSync } from "node:fs";
import type { AgentName, Tier } from "../contract/job.js";
import type { AgentSettings } from "./settings.js";

interface Catalog {
  /** Each agent's model for each tier. */
  defaults: Partial<Record<AgentName, Record<Tier, string>>>;
}

const catalog: Catalog = JSON.parse(readFileSync(new URL("./models.json", import.meta.url), "utf8"));

export function modelFor(settings: AgentSettings, tier: Tier): string | undefined {
  return settings.model ?? settings.models?.[tier] ?? catalog.defaults[settings.name]?.[tier];
}
