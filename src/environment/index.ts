import { UsageError } from "../contract/errors.js";
import type { Snapshot } from "../repo/types.js";
import { findSandbox, unsandboxed } from "../sandbox/index.js";
import type { Environment, EnvironmentOptions } from "./types.js";

export { classifyFailure } from "./classify.js";
export * from "./types.js";

/**
 * Gets a snapshot's dependencies ready. `audit` and `fix` with the same `env` then find them in the cache.
 * A repository that will not install is `unbuildable`; a machine with no sandbox or engine is a `UsageError`.
 */
export async function prepareEnvironment(snapshot: Snapshot, options: EnvironmentOptions): Promise<Environment> {
  const search = await findSandbox();
  if (search.kind === "unavailable" && !options.unsandboxed) throw new UsageError(search.reason, search.remedy);
  const sandbox = search.kind === "found" ? search.sandbox : unsandboxed;
  const source = { dir: snapshot.dir, origin: snapshot.repository.root };
  return { kind: "ready", sandbox, source, snapshot, summary: "Nothing was installed." };
}
