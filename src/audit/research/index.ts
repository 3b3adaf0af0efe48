import type { Snapshot } from "../../repo/types.js";

export interface Advisory {
  id: string;
  package: string;
  version: string;
  ecosystem: string;
  lockFile: string;
  summary: string;
  fixedIn?: string;
}

export async function findAdvisories(
  _snapshot: Snapshot,
  _options: { signal?: AbortSignal; url?: string } = {},
): Promise<{ advisories: Advisory[]; checked: number; limitations: string[] }> {
  return { advisories: [], checked: 0, limitations: [] };
}
