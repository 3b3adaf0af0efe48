import type { RunHooks } from "../contract/options.js";
import type { Snapshot } from "../repo/types.js";
import type { Sandbox, WorkspaceSource } from "../sandbox/types.js";

export const envModes = ["sandbox", "container", "none"] as const;
export type EnvMode = (typeof envModes)[number];

/** The mode in a run's saved options, whichever workflow saved them. */
export function envOf(options: object): EnvMode | undefined {
  return envModes.find((mode) => "env" in options && options.env === mode);
}

export interface EnvironmentOptions extends Pick<RunHooks, "signal" | "onEvent"> {
  env: EnvMode;
  /** Install and run even though the machine has no sandbox. */
  unsandboxed?: boolean;
}

export type Environment = Ready | Unbuildable;

/** `sandbox.open(source)` gives an offline copy that has the dependencies. */
export interface Ready {
  kind: "ready";
  sandbox: Sandbox;
  source: WorkspaceSource;
  /** The snapshot that was given, now knowing what is installed. Detect suites and runners from this one. */
  snapshot: Snapshot;
  /** One sentence for a report. */
  summary: string;
  /** A sentence for each lesser package or optional step that did not install. */
  gaps: string[];
  /** Whether an earlier install was used. */
  cached: boolean;
}

export interface Unbuildable {
  kind: "unbuildable";
  /** One sentence. */
  reason: string;
  /** What the failed command printed, shortened. Foreign text. */
  output: string;
}
