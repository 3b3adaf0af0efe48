import type { z } from "zod";
import type { AgentName, Job, Spend, Tier } from "../contract/job.js";

/** Gets one job answered. It knows nothing of roles, retries, budgets or the journal. */
export interface Agent {
  name: AgentName;
  /** What it can do while it works, in words for the report. */
  access: string;
  /** Which credential pays, in words for the report; never the secret itself. */
  payer?: string;
  /** A limit on what it cannot measure is a usage error. */
  measures: { tokens: boolean; cost: boolean };
  /** Whether the tools in `JobContext` reach the model. */
  takesTools: boolean;
  /** Whether a job's `images` reach the model. */
  seesImages?: boolean;
  /** The model's context window, where it is known. Jobs are sized to fit. */
  contextTokens?: number;
  effort?: string;
  /** Undefined where the agent's own default is used. */
  model(tier: Tier): string | undefined;
  /** One attempt. Rejects only when `signal` aborts, once every process that it started has stopped. */
  answer(job: Job, context: JobContext): Promise<Reply>;
}

export interface JobContext {
  signal: AbortSignal;
  /** For an agent that calls tools in this process. */
  tools: Tool[];
  /** A stdio MCP server that offers the same tools, for an agent CLI. */
  toolServer?: { command: string; args: string[]; env: Record<string, string> };
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  run(input: z.infer<Input>, signal?: AbortSignal): Promise<string>;
}

export type Reply = { spend?: Spend } /** Not validated: it may be prose, or JSON of the wrong shape. */ & (
  | { kind: "answered"; text: string }
  /** A 429, a 5xx or a lost connection: worth another attempt. */
  | { kind: "busy"; reason: string; retryAfterMs?: number }
  /** This job cannot be answered (a refusal, a prompt too long); others may be. */
  | { kind: "failed"; reason: string }
  /** Quota or credit has run out: no job can be answered for now. */
  | { kind: "exhausted"; reason: string }
  /** No login, no such model, no such program: no job can be answered until the user acts. */
  | { kind: "misconfigured"; reason: string; remedy: string }
);
