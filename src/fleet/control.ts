import { WorkflowNotFoundError } from "@temporalio/client";
import { UsageError } from "../contract/errors.js";
import { type FleetState, isOpen, noUsage, type RepoState, stateQuery } from "./messages.js";
import type { FleetControlOptions } from "./options.js";
import { inputOf } from "./parcels.js";
import { rateLimitOf, workersOf } from "./queues.js";
import { patiently, type Server, withServer } from "./server.js";
import type { FleetStatus, RepoProgress } from "./types.js";

/** Longer than a query takes to get past a dead worker. */
const queryMs = 8000;

export interface Sighting {
  status: Exclude<FleetStatus["status"], "none">;
  state: FleetState;
  stale: boolean;
}

export function readStatus(options: FleetControlOptions): Promise<FleetStatus> {
  return withServer(options, async (server) => {
    const running = await auditIds(server, "ExecutionStatus = 'Running'");
    const id = options.id ?? running[0] ?? (await auditIds(server, "ExecutionStatus != 'ContinuedAsNew'", 1))[0];
    const fleet = { workers: await workersOf(server), jobsPerMinute: await rateLimitOf(server), running };
    if (!id) return { schemaVersion: 1, id: null, status: "none", repos: [], usage: noUsage, stale: false, ...fleet };
    const { status, state, stale } = await lookAt(server, id);
    return { schemaVersion: 1, id, status, repos: state.repos.map(progressOf), usage: state.usage, stale, ...fleet };
  });
}

export function cancelAudit(options: FleetControlOptions): Promise<string[]> {
  return withServer(options, async (server) => {
    const [id, ...others] = options.id ? [options.id] : await auditIds(server, "ExecutionStatus = 'Running'");
    if (others.length > 0) {
      throw new UsageError(
        `Several audits are in progress: ${[id, ...others].join(", ")}.`,
        "Name one: redhanded fleet cancel <id>.",
      );
    }
    if (!id || (await executionStatus(server, id)) !== "RUNNING") return [];
    await server.client.workflow.getHandle(id).cancel();
    return [id];
  });
}

/** Only a worker can say how far an unfinished audit has come. Without one, this gives what its latest run began with. */
export async function lookAt(server: Server, id: string, signal?: AbortSignal): Promise<Sighting> {
  const { client } = server;
  const handle = client.workflow.getHandle(id);
  const execution = await executionStatus(server, id, signal);
  if (execution === "COMPLETED") {
    const state: FleetState = await patiently(() => handle.result(), signal);
    const isWhole = state.repos.every(({ status }) => status === "complete");
    return { status: isWhole ? "complete" : "partial", state, stale: false };
  }
  const asking = client.withDeadline(Date.now() + queryMs, () => handle.query<FleetState>(stateQuery));
  const live = await asking.catch(() => undefined);
  const state = live ?? ((await inputOf(server, id, signal))?.[0] as FleetState);
  if (execution === "RUNNING" || execution === "CONTINUED_AS_NEW") return { status: "running", state, stale: !live };

  const status = execution === "CANCELLED" || execution === "TERMINATED" ? "cancelled" : "failed";
  for (const repo of state.repos) if (isOpen(repo)) repo.status = status;
  return { status, state, stale: !live };
}

export function progressOf({ repo, status, reason, commit, usage }: RepoState): RepoProgress {
  return { repo, status, reason, commit, usage };
}

export async function isInProgress(server: Server, id: string, signal?: AbortSignal): Promise<boolean> {
  return (await findStatus(server, id, signal)) === "RUNNING";
}

async function executionStatus(server: Server, id: string, signal?: AbortSignal): Promise<string> {
  const status = await findStatus(server, id, signal);
  if (status) return status;
  throw new UsageError(`There is no fleet audit ${id}.`, "`redhanded fleet status` names the latest.");
}

async function findStatus({ client }: Server, id: string, signal?: AbortSignal): Promise<string | undefined> {
  try {
    const { type, status } = await patiently(() => client.workflow.getHandle(id).describe(), signal);
    return type === "fleetAudit" ? status.name : undefined;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return undefined;
    throw error;
  }
}

/** In Temporal's order: those in progress, then the latest to end. */
async function auditIds({ client, taskQueue }: Server, filter: string, most = 100): Promise<string[]> {
  const query = `WorkflowType = 'fleetAudit' AND TaskQueue = ${JSON.stringify(taskQueue)} AND ${filter}`;
  const ids = new Set<string>();
  for await (const { workflowId } of client.workflow.list({ query, pageSize: most })) {
    if (ids.add(workflowId).size >= most) break;
  }
  return [...ids];
}
