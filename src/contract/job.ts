import type { Finding } from "./finding.js";

/** Cheapest first. */
export const tiers = ["fast", "standard", "strong"] as const;
export type Tier = (typeof tiers)[number];

export const agentNames = ["claude", "codex", "opencode", "gemini", "api", "command", "host", "none"] as const;
export type AgentName = (typeof agentNames)[number];

/** One question for a model. */
export interface Job {
  id: string;
  role: string;
  tier: Tier;
  /** Complete: a model needs nothing else. It ends with the answer's schema. */
  prompt: string;
  /** JSON Schema (draft-07) of the answer. */
  schema: object;
  /** Where the code can be read. */
  cwd: string;
  /** The files that this job must cover. */
  files: string[];
  findings: Pick<Finding, "id" | "file" | "startLine" | "endLine" | "title">[];
  /** PNG files that the model must look at, by absolute path. Only an agent that can see images is given any. */
  images?: string[];
}

/** `null` where the agent does not say. Input tokens include those read from a cache. */
export interface Spend {
  inputTokens: number | null;
  outputTokens: number | null;
  costUsd: number | null;
}

export interface Usage extends Spend {
  /** Jobs that this run issued, across its resumes. */
  jobs: number;
  /** Answers that it reused from earlier runs. */
  cachedJobs: number;
}

export interface Limits {
  maxJobs?: number;
  maxTokens?: number;
  maxCost?: number;
  maxMinutes?: number;
}
