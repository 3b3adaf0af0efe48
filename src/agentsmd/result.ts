import type { Rejection, RunInfo, RunResult } from "../contract/result.js";
import type { MinedRule } from "./rule.js";

/** What `agentsmd --json` prints. */
export interface AgentsmdResult extends RunResult {
  /** Absent while the run waits. A draft may hold no rule; `limitations` then says why. */
  outcome?: "drafted" | "thin-corpus";
  corpus: { source: string; pullRequests: number; reviewed: number; botComments: number };
  /** All empty for a thin corpus. */
  parts: Record<"mine" | "select" | "score", PartSize>;
  /** The draft's rules, in its order. */
  rules: MinedRule[];
  cut: MinedRule[];
  /** Null when nothing was scored. */
  scores: Scores | null;
  ab?: AbResult;
  /** Where they were written. */
  draft?: string;
  ledger?: string;
  rejected: Rejection[];
  agent: RunInfo["agent"];
  /** What was sampled, left out or not checked, one a line. */
  limitations: string[];
  /** Why the status is `partial`. */
  stoppedBy?: string;
}

export interface PartSize {
  pullRequests: number;
  comments: number;
  /** Comments on these pull requests that were written or edited after the next part began. No job sees them. */
  withheld: number;
  /** When its first and last pull requests were opened. */
  from?: string;
  to?: string;
}

/** A 95% interval that treats each pull request as one cluster. */
export type Interval = [low: number, high: number];

export interface Coverage {
  covered: number;
  /** From 0 to 1. */
  coverage: number;
  interval: Interval;
}

export interface Difference {
  difference: number;
  interval: Interval;
}

export interface FileScore extends Coverage {
  rules: number;
  characters: number;
}

export interface Scores {
  /** Reviewers' comments in the held-out part, one for each thread; those sampled; those both labelled and judged. */
  comments: number;
  sampled: number;
  judged: number;
  /** Judged comments that ask for a change, and the pull requests that they are on. Coverage is a share of these. */
  corrections: number;
  pullRequests: number;
  mined: FileScore;
  placebo: FileScore;
  existing: (FileScore & { file: string }) | null;
  /** The draft and the existing file together. */
  combined: Coverage | null;
  minedOverPlacebo: Difference;
}

export const arms = ["none", "placebo", "mined"] as const;
export type Arm = (typeof arms)[number];

export interface AbResult {
  /** The pull requests that all three arms attempted and that were graded. */
  pullRequests: number[];
  corrections: number;
  arms: Record<Arm, ArmScore>;
  /** In the share of corrections avoided. */
  minedOverPlacebo: Difference;
  minedOverNone: Difference;
}

export interface ArmScore {
  /** Patches that applied, and those that do what the merged change does. */
  applied: number;
  matched: number;
  /** Corrections that the patch would not have drawn, although it holds the code in question. */
  avoided: Coverage;
}
