import type { CheckRun } from "../../contract/result.js";
import type { Snapshot } from "../../repo/types.js";
import type { Workspace } from "../../sandbox/types.js";

export interface Check {
  tool: string;
  dir: string;
  command: string;
}

export function detectChecks(
  _snapshot: Snapshot,
  configured: { name: string; command: string; dir?: string }[],
): Check[] {
  return configured.map(({ name, command, dir = "." }) => ({ tool: name, dir, command }));
}

export async function runChecks(
  checks: Check[],
  _snapshot: Snapshot,
  _workspace: Workspace | undefined,
  _options: { signal?: AbortSignal; timeoutMs?: number } = {},
): Promise<CheckRun[]> {
  return checks.map((check) => ({ ...check, outcome: "not-run", diagnostics: [], output: "" }));
}

export function describeToolchains(): { name: string; program: string; howToGet: string }[] {
  return [];
}
