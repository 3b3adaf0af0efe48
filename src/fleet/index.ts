import { createRequire } from "node:module";
import { UsageError } from "../contract/errors.js";
import {
  checked,
  type FleetAuditOptions,
  type FleetControlOptions,
  type FleetWorkerOptions,
  fleetAuditSchema,
  fleetControlSchema,
  workerSchema,
} from "./options.js";
import type { FleetResult, FleetStatus } from "./types.js";

export type { FleetResult, FleetStatus, RepoProgress, RepoResult, RepoStatus } from "./types.js";
export type { FleetAuditOptions, FleetControlOptions, FleetWorkerOptions };

/**
 * Audits the repositories on the fleet's workers, and writes their reports and the roll-up. Called again with the same
 * list, it joins the audit in progress. Aborting `signal` stops the waiting, not the audit.
 */
export async function fleetAudit({ onEvent, signal, ...options }: FleetAuditOptions): Promise<FleetResult> {
  requireTemporal("client");
  const settings = checked(fleetAuditSchema, options, "fleet audit");
  return (await import("./audit.js")).runFleetAudit(settings, { onEvent, signal });
}

/** Works for the fleet until `signal` aborts. */
export async function fleetWorker({ onEvent, signal, ...options }: FleetWorkerOptions): Promise<void> {
  requireTemporal("client", "worker", "workflow", "activity");
  const settings = checked(workerSchema, options, "worker");
  return (await import("./worker/worker.js")).runWorker(settings, { onEvent, signal });
}

/** How far an audit has come: the one with this `id`, or else the latest. */
export async function fleetStatus(options: FleetControlOptions): Promise<FleetStatus> {
  requireTemporal("client");
  return (await import("./control.js")).readStatus(checked(fleetControlSchema, options, "fleet status"));
}

/** Stops the audit with this `id`, or else the only one in progress. Returns the ids of what it stopped. */
export async function fleetCancel(options: FleetControlOptions): Promise<{ schemaVersion: 1; cancelled: string[] }> {
  requireTemporal("client");
  const settings = checked(fleetControlSchema, options, "fleet cancel");
  return { schemaVersion: 1, cancelled: await (await import("./control.js")).cancelAudit(settings) };
}

function requireTemporal(...parts: string[]): void {
  const names = parts.map((part) => `@temporalio/${part}`);
  try {
    for (const name of names) createRequire(import.meta.url).resolve(name);
  } catch {
    throw new UsageError(
      "This command needs Temporal's packages, which are optional and not installed.",
      `Install them beside redhanded (with -g if it is global): npm install ${names.join(" ")}`,
    );
  }
}
