// What the library returns. Nothing here may import Temporal, whose packages are optional.
import type { Finding } from "../contract/finding.js";
import type { Usage } from "../contract/job.js";
import type { RunResult } from "../contract/result.js";

export type RepoStatus = "queued" | "running" | "complete" | "partial" | "failed" | "cancelled";

export interface RepoProgress {
  /** Its line in the list, without any credential. */
  repo: string;
  status: RepoStatus;
  /** Why it is `partial` or `failed`. */
  reason?: string;
  commit?: string;
  usage: Usage;
}

export interface RepoResult extends RepoProgress {
  /** Worst first, dismissed ones too, with secrets masked. */
  findings: Finding[];
  /** Where its Markdown report was written. The HTML and JSON ones are beside it. */
  report?: string;
}

/** What `fleet audit --json` prints. It is `complete` only if every repository is. */
export interface FleetResult extends RunResult {
  /** The audit's workflow id. */
  id: string;
  repos: RepoResult[];
  /** Where the Markdown roll-up was written. The HTML one is beside it. */
  report: string;
}

/** What `fleet status --json` prints. */
export interface FleetStatus {
  schemaVersion: 1;
  /** Null when the task queue has had no audit. */
  id: string | null;
  status: "none" | "running" | "complete" | "partial" | "cancelled" | "failed";
  repos: RepoProgress[];
  usage: Usage;
  /** True when no worker answered, so that `repos` and `usage` may be behind. */
  stale: boolean;
  /** The workers that asked for work in the last few minutes. */
  workers: string[];
  /** The rate limit, if there is one. */
  jobsPerMinute: number | null;
  /** The ids of all audits in progress. */
  running: string[];
}
