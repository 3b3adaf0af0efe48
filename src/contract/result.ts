import type { Finding, Place } from "./finding.js";
import type { Usage } from "./job.js";

export type RunStatus = "complete" | "partial" | "waiting";
export const depths = ["quick", "standard", "deep"] as const;
export type Depth = (typeof depths)[number];
export const reportFormats = ["markdown", "json", "sarif", "html"] as const;
export type ReportFormat = (typeof reportFormats)[number];

/** 1 is always read closely, 2 as the budget allows, 3 is only skimmed. */
export type ReviewTier = 1 | 2 | 3;

export interface FileOutcome {
  file: string;
  outcome: "reviewed" | "static-only" | "skipped" | "unreviewed";
  reason?: string;
  language?: string;
  tier?: ReviewTier;
  lines?: number;
}

/** A message from a compiler, a linter or one of our rules. */
export interface Diagnostic {
  /** Relative to the repository. */
  file: string;
  line: number;
  endLine?: number;
  /** The tool's own name for it: `TS2322`, `F821`. */
  code?: string;
  message: string;
  /** An `error` is a compile or type error, and becomes a finding. A `lead` is only shown to the hunter. */
  kind: "error" | "lead";
}

/** One tool, run on one package. */
export interface CheckRun {
  tool: string;
  /** The package's folder, `.` for the root. */
  dir: string;
  command: string;
  /** `unavailable` is a missing tool or dependency. `not-run` is for want of a sandbox. Neither is a bug. */
  outcome: "passed" | "found" | "unavailable" | "not-run" | "timed-out" | "failed";
  reason?: string;
  diagnostics: Diagnostic[];
  /** What it printed, shortened. */
  output: string;
}

/** Something that a model said and the engine did not accept. */
export interface Rejection {
  job: string;
  reason: string;
  title?: string;
  file?: string;
}

export interface RunInfo {
  repository: string;
  commit: string | null;
  branch: string | null;
  /** True when the audited content differs from `commit`. */
  dirty: boolean;
  /** ISO 8601. */
  date: string;
  /** In words: "the whole repository", "src/, lib/a.js", "3 files changed on feature since main". */
  scope: string;
  depth: Depth;
  /** `access` is what the agent could do, and `payer` which credential paid. */
  agent: { name: string; models: string[]; access: string; payer?: string };
  /** What confined the repository's and the model's code, in words. */
  sandbox: string;
  /** What the run did, one stage a line. */
  method: string[];
  /** What it did not do or could not see, one a line. */
  limitations: string[];
  /** Why the status is `partial`. */
  stoppedBy?: string;
  version: string;
}

/** What every workflow's result holds. */
export interface RunResult {
  schemaVersion: 1;
  status: RunStatus;
  usage: Usage;
  /** The gate at which the run waits for a person. */
  gate?: string;
}

/** What `audit --json` prints, and all that a report is rendered from. */
export interface AuditResult extends RunResult {
  files: FileOutcome[];
  /** Worst first. Dismissed ones too. */
  findings: Finding[];
  /** Earlier findings whose file was reviewed again without them. */
  gone: (Place & Pick<Finding, "id" | "title">)[];
  rejected: Rejection[];
  checks: CheckRun[];
  run: RunInfo;
  /** Where the report was written. */
  report?: string;
  /** With `dryRun`, the jobs that the hunt would issue. */
  plan?: PlannedJob[];
  branch?: string;
}

export interface PlannedJob {
  role: string;
  label: string;
  files: string[];
  estimatedTokens: number;
}
