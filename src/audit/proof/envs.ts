// A proof needs the dependencies that it was made with. The mode is kept in the cache, so no repository can choose it.
import { join } from "node:path";
import type { Finding } from "../../contract/finding.js";
import { type EnvMode, envOf } from "../../environment/types.js";
import type { Folders } from "../../jobs/folders.js";
import type { Session } from "../../jobs/session.js";
import { readStored, writeStored } from "../../repo/stored.js";

export function noteProofEnvs({ folders, record }: Session, findings: Finding[]): void {
  const env = envOf(record.options) ?? "none";
  const made = findings.filter(({ proof }) => proof).map(({ id }) => [id, env]);
  if (made.length > 0) writeStored(pathOf(folders), 1, { envs: [...proofEnvs(folders), ...made] });
}

/** By the finding's id. */
export function proofEnvs(folders: Folders): Map<string, EnvMode> {
  return new Map(readStored<{ envs: [string, EnvMode][] }>(pathOf(folders), 1)?.envs);
}

function pathOf({ cache }: Folders): string {
  return join(cache, "proof-envs.json");
}
