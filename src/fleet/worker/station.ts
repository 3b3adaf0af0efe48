import { ApplicationFailure } from "@temporalio/activity";
import { UsageError } from "../../contract/errors.js";
import type { Emit } from "../../contract/events.js";
import type { Staff } from "../../jobs/staff.js";
import { agentFailure } from "../messages.js";
import type { SharedSettings, WorkerSettings } from "../options.js";
import type { Parcels } from "../parcels.js";
import type { Server } from "../server.js";
import { settingsFor, staffFor } from "./crew.js";
import type { Replayed } from "./replay.js";
import type { Replayers } from "./replayers.js";
import type { Round, Rounds } from "./rounds.js";
import type { Site, Sites } from "./sites.js";

/** All that a worker's activities share. */
export interface Station {
  settings: WorkerSettings;
  server: Server;
  parcels: Parcels;
  rounds: Rounds;
  sites: Sites;
  replayers: Replayers;
  emit: Emit;
}

/** Replays a round in this worker's checkout. The caller has the site's turn. */
export async function replayRound(station: Station, site: Site, round: Round, signal: AbortSignal): Promise<Replayed> {
  const task = {
    repository: site.repository,
    settings: settingsFor(station.settings, round.settings),
    startedAt: round.startedAt,
    allowance: round.allowance,
    memory: await station.rounds.memoryAt(round, signal),
  };
  const replayed = await station.replayers.run(task, signal);
  if (replayed.kind === "waiting") site.toolServer = replayed.toolServer;
  return replayed;
}

/** Where this worker lacks the agent or its login, Temporal offers the work to another. */
export async function readyStaff({ settings }: Station, audit: SharedSettings): Promise<Staff> {
  try {
    return await staffFor(settingsFor(settings, audit));
  } catch (error) {
    throw error instanceof UsageError ? ApplicationFailure.retryable(error.message, agentFailure) : error;
  }
}

/** An ordinary error, so that Temporal offers the work to another worker. */
export function requireCrew(round: Round, own: string): void {
  if (round.crew === own) return;
  throw new Error(`Workers must be set up alike: one runs ${round.crew}, and another ${own}.`);
}
