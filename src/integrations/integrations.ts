import { resolve } from "node:path";
import { UsageError } from "../contract/errors.js";
import { defined, type RunHooks, validate } from "../contract/options.js";
import { locateRepository } from "../repo/locate.js";
import type { Repository } from "../repo/types.js";
import { approvedClusters } from "./ledger.js";
import {
  type IntegrationsOptions,
  type IntegrationsSettings,
  integrationsOptionsSchema,
  isCodeOnly,
} from "./options.js";
import { readProfile } from "./profile.js";
import type { IntegrationsResult } from "./result.js";
import { triageFile } from "./triage.js";

/**
 * Triages a host by scenario test matrix or, with `fromLedger`, repairs the named regressions on a new branch.
 * Called again with the same options, it goes on where it stopped. Rejects with a `UsageError` for bad input.
 */
export async function integrations(options: IntegrationsOptions = {}): Promise<IntegrationsResult> {
  const { repository, settings, hooks } = await settle(options);
  const { fromLedger, fromMatrix, triageOnly, clusters } = settings;
  if (fromLedger && (fromMatrix || triageOnly))
    throw new UsageError("--from-ledger repairs, so it takes no --from-matrix or --triage-only.", "Leave one out.");
  if (clusters && !fromLedger)
    throw new UsageError("--clusters names clusters of a ledger.", "Add --from-ledger <file>.");
  if (fromLedger) approvedClusters(fromLedger, clusters ?? []);

  if (fromMatrix && isCodeOnly(settings)) {
    const profile = readProfile(repository.root);
    const runsNothing = !profile?.matrixAdapter && !profile?.commands.fingerprint;
    if (runsNothing) return triageFile(repository, fromMatrix, profile);
  }
  return (await import("./run.js")).runIntegrations(repository, settings, hooks, "start");
}

/** Drafts the profile if there is none, validates it, and waits at the PROFILE gate. `fromMatrix` names the hosts. */
export async function initIntegrations(options: IntegrationsOptions = {}): Promise<IntegrationsResult> {
  const { repository, settings, hooks } = await settle(options);
  const { runIntegrations } = await import("./run.js");
  return runIntegrations(repository, { ...settings, agent: "none", init: true }, hooks, "start");
}

async function settle({ onEvent, signal, confirm, ...options }: IntegrationsOptions): Promise<{
  repository: Repository;
  settings: IntegrationsSettings;
  hooks: RunHooks;
}> {
  const given = validate(
    integrationsOptionsSchema,
    defined(options),
    "An option",
    "See `redhanded integrations --help`.",
  );
  const cwd = resolve(given.cwd ?? ".");
  const [fromMatrix, fromLedger] = [given.fromMatrix, given.fromLedger].map((path) => path && resolve(cwd, path));
  const { repository } = await locateRepository([], cwd);
  return { repository, settings: { ...given, cwd, fromMatrix, fromLedger }, hooks: { onEvent, signal, confirm } };
}
