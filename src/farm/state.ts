import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Finding } from "../contract/finding.js";
import type { Baseline } from "../fix/baseline.js";
import type { GitHub } from "../github/client.js";
import type { Asker } from "../jobs/asker.js";
import type { Decision } from "../jobs/gates.js";
import type { Session } from "../jobs/session.js";
import { readStored, writeStored } from "../repo/stored.js";
import type { FarmGate } from "./gates.js";
import type { FarmSettings } from "./options.js";
import type { Policy, PolicyFile } from "./policy.js";
import type { Terms } from "./rank.js";
import type { Assessment } from "./security.js";
import type { Issue, Upstream } from "./upstream.js";

const version = 1;

export interface Candidate {
  /** `owner/repo#123`. */
  id: string;
  repository: string;
  number: number;
  title: string;
  url: string;
  score: number;
  terms: Terms;
  policy: Pick<Policy, "ai" | "citation">;
}

export interface Dropped {
  id: string;
  reason: string;
}

/** How the work on a target ended. docs/farm.md explains each. */
export interface Outcome {
  outcome:
    | "draft"
    | "advisory"
    | "held"
    | "rejected"
    | "skipped"
    | "not-upheld"
    | "untriaged"
    | "unfixed"
    | "unfarmable"
    | "failed";
  reason: string;
  /** The pull request. */
  url?: string;
  /** The advisory, or a patch that was not sent. */
  file?: string;
}

/** Why the work on a target cannot go on yet. */
export type Pause = { waits: "gate"; gate: FarmGate } | { waits: "host" } | { waits: "retry"; reason: string };

/** A verified change, as a commit on no branch. */
export interface Repair {
  tip: string;
  fixed: Finding[];
  /** For people. Bytes that are not UTF-8 are lost in it. */
  diff: string;
  /** The agent and models that wrote it, in words. */
  writer?: string;
  /** Why each of the target's other bugs is not fixed, and where the last patch that was tried for them is. */
  leftOver?: string;
}

/** An issue or an audit on its way to an outcome. Each step fills in its part, so a replay skips what is done. */
export interface Target {
  id: string;
  upstream: Upstream;
  /** Absent for an audit of the whole repository. */
  issue?: Issue;
  policy: Policy;
  ownerDefaults: PolicyFile[];
  base?: string;
  baseline?: Baseline;
  bugs?: Finding[];
  /** How many of the fixer's tiers are approved. */
  tiersAllowed: number;
  /** The last failure, while a stronger model waits for approval. */
  escalation?: string;
  repair?: Repair | Outcome;
  /** Null when no model gave one. */
  assessment?: Assessment | null;
  /** Whether GitHub's private vulnerability reporting is on. Undefined when it would not say. */
  takesPrivateReports?: boolean;
  ending?: Outcome;
}

/** All that a run must know after a wait or a kill. */
export interface FarmState {
  /** Hashes the command, less its limits. */
  command: string;
  candidates: Candidate[];
  dropped: Dropped[];
  notes: string[];
  targets: Target[];
  /** By the hash of the gate and what it showed. */
  decisions: Record<string, Decision["verdict"]>;
  /** How often the run has stopped short. */
  stops: number;
}

/** One invocation of the farm. */
export interface Farm {
  session: Session;
  settings: FarmSettings;
  github: GitHub;
  state: FarmState;
  /** One for each target, so that a job that waits holds up no other target. */
  askers: Map<Target, Asker>;
}

export function loadState(session: Session): FarmState | undefined {
  return readStored<FarmState>(pathOf(session), version);
}

export function saveState({ session, state }: Pick<Farm, "session" | "state">): void {
  writeStored(pathOf(session), version, state);
}

export function clearState(session: Session): void {
  rmSync(pathOf(session), { force: true });
}

/** Not among the run's own files, so that it outlives a limit: the same command then goes on with a new budget. */
function pathOf({ folders }: Session): string {
  return join(folders.cache, "farm.json");
}
