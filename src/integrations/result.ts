import type { Usage } from "../contract/job.js";
import type { RunResult } from "../contract/result.js";
import type { CellId, CellStatus } from "./matrix/types.js";
import type { ClusterClass } from "./suspects.js";

export interface Cluster {
  /** `cl-001`. Regressions come first, and within a class the largest. */
  id: string;
  class: ClusterClass;
  signature: string;
  cells: CellId[];
  /** Why it has this class. */
  reason: string;
  /** Where to look first, by the fences and the graph. */
  leads?: string[];
}

/** Why a run could not go on. */
export interface Stop {
  reason:
    | "reference-red"
    | "reference-not-run"
    | "stale-matrix"
    | "other-build"
    | "no-result"
    | "profile-incomplete"
    | "profile-rejected";
  detail: string;
}

export interface Repair {
  cluster: string;
  /** `not-attempted` is for want of an agent or of budget. */
  outcome: "fixed" | "needs-human" | "failed" | "already-green" | "not-attempted";
  reason: string;
  commit?: string;
  /** The files that the commit changed, or that a person would have to. */
  files?: string[];
  /** For `needs-human`, the model's edits to shared files. They were not applied or tested. */
  diff?: string;
}

/** What `integrations --json` prints. */
export interface IntegrationsResult extends RunResult {
  /** Every red cell is in exactly one. Empty after a `stop`. */
  clusters: Cluster[];
  /** The five statuses add up to `cells`. */
  counts?: Record<CellStatus | "cells", number>;
  /** Cells that are neither red nor green. */
  notRun?: CellId[];
  stop?: Stop;
  /** What the run did not do or could not see. */
  limitations: string[];
  /** The paths of what was written. */
  profile?: string;
  ledger?: string;
  grid?: string;
  /** The commands that replace the drifted goldens, once the REBAKE gate is approved. */
  rebake?: string[];
  repairs?: Repair[];
  branch?: string;
}

const nothingUsed: Usage = { jobs: 0, cachedJobs: 0, inputTokens: null, outputTokens: null, costUsd: null };

export function resultOf(fields: Partial<IntegrationsResult>): IntegrationsResult {
  const status = fields.gate ? "waiting" : fields.stop ? "partial" : "complete";
  return { schemaVersion: 1, status, usage: nothingUsed, clusters: [], limitations: [], ...fields };
}
