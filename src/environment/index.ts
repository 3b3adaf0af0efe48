import { UsageError } from "../contract/errors.js";
import type { Snapshot } from "../repo/types.js";
import { chooseSandbox } from "../sandbox/index.js";
import type { Environment, EnvironmentOptions } from "./types.js";

export { classifyFailure } from "./classify.js";
export * from "./types.js";

/**
 * Gets a snapshot's dependencies ready. `audit` and `fix` with the same `env` then find them in the cache.
 * A repository that will not install is `unbuildable`; a machine with no sandbox or engine is a `UsageError`.
 */
export async function prepareEnvironment(snapshot: Snapshot, options: EnvironmentOptions): Promise<Environment> {
  if (options.env === "container") return (await import("./prepare.js")).prepareInContainer(snapshot, options);
  const choice = await chooseSandbox(options.unsandboxed);
  if (!choice.sandbox)
    throw new UsageError(`A repository's code runs only in a sandbox. ${choice.reason}`, choice.remedy);
  const { sandbox } = choice;
  if (options.env === "sandbox") return (await import("./prepare.js")).prepareInSandbox(snapshot, sandbox, options);
  const source = { dir: snapshot.dir, origin: snapshot.repository.root };
  return { kind: "ready", sandbox, source, snapshot, summary: "Nothing was installed.", gaps: [], cached: false };
}
