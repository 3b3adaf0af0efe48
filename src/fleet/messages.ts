// What the workflow, its activities and its clients say to each other. All of it is written to Temporal's history.
import type { Limits, Spend, Usage } from "../contract/job.js";
import type { Reserve, Spent } from "../jobs/budget.js";
import type { SharedSettings } from "./options.js";
import type { RepoProgress } from "./types.js";

export const stateQuery = "state";
export const refusalQuery = "refusal";
/** The type of an activity's failure when the worker's agent is not set up. */
export const agentFailure = "AgentSetup";

export const noUsage: Usage = { jobs: 0, cachedJobs: 0, inputTokens: null, outputTokens: null, costUsd: null };

/** Jobs have a queue of their own, so that its rate limit and its slots hold back no replay. */
export function jobQueueOf(taskQueue: string): string {
  return `${taskQueue}-jobs`;
}

export function isOpen({ status }: RepoProgress): boolean {
  return status === "queued" || status === "running";
}

/** The workflow's input, its result, and all that it carries when it continues as new. */
export interface FleetState {
  version: 1;
  /** Tells this audit from an earlier one of the same list, which had the same workflow id. */
  audit: string;
  /** By the server's clock. The workflow sets it. */
  startedAt?: number;
  settings: SharedSettings;
  limits: Limits;
  concurrency: number;
  usage: Usage;
  /** Why no job of any repository may be issued. */
  halt?: string;
  repos: RepoState[];
}

export interface RepoState extends RepoProgress {
  address: string;
  /** The key of its `AuditResult`, once it has one. */
  result?: string;
  /** It failed because the worker's agent is not set up. */
  lacksAgent?: boolean;
  /** Dropped when it ends. */
  work?: Work;
}

export interface Work {
  rounds: number;
  /** The key of the latest `Round`. */
  round?: string;
  /** That round's jobs, in order, and how many of them have been issued. */
  stages: Stage[];
  issued: number;
  /** Why no worker could finish a job of that round, by the job's index. */
  lost: Record<number, string>;
  failuresInARow: number;
  halt?: string;
}

/** Jobs in a row that leave the same part of the budget to later ones. */
export interface Stage {
  jobs: number;
  reserve?: Reserve;
}

/** The fleet's budget at one moment. */
export interface Allowance {
  limits: Limits;
  spent: Spent;
  halt?: string;
}

export interface ReplayRequest extends Pick<Work, "round" | "lost"> {
  audit: string;
  address: string;
  settings: SharedSettings;
  allowance: Allowance;
}

export type ReplayOutcome = { commit: string } & (
  | { kind: "waiting"; round: string; stages: Stage[] }
  | { kind: "complete" | "partial"; result: string; reason?: string; cachedJobs: number }
);

export interface JobRequest {
  round: string;
  index: number;
  reserve?: Reserve;
}

export type JobOutcome = { spend?: Spend } & (
  | { kind: "answered" }
  /** An earlier audit paid for it. */
  | { kind: "reused" }
  /** The budget refused it, or this worker's replay did not lead to it. The next replay decides anew. */
  | { kind: "not-asked" }
  | { kind: "failed"; reason: string }
  /** No job can be answered for now. */
  | { kind: "halted"; reason: string }
);

export interface Activities {
  replay(request: ReplayRequest): Promise<ReplayOutcome>;
  job(request: JobRequest): Promise<JobOutcome>;
}
