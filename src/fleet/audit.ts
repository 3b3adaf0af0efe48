import { randomUUID } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { WorkflowExecutionAlreadyStartedError } from "@temporalio/client";
import { UsageError } from "../contract/errors.js";
import type { Emit } from "../contract/events.js";
import { hashOf } from "../contract/hash.js";
import { defined, type RunHooks } from "../contract/options.js";
import type { AuditResult } from "../contract/result.js";
import { count } from "../contract/words.js";
import { limitsOf } from "../jobs/session.js";
import { loadUserConfig } from "../jobs/user-config.js";
import { writeAtomically } from "../repo/stored.js";
import { isInProgress, lookAt, progressOf } from "./control.js";
import { type FleetState, isOpen, noUsage } from "./messages.js";
import { type FleetAuditSettings, sharedSchema } from "./options.js";
import { inputOf, Parcels } from "./parcels.js";
import { Publisher } from "./publish.js";
import { setRateLimit, workersOf } from "./queues.js";
import { planRepos } from "./repos.js";
import { patiently, type Server, withServer } from "./server.js";
import type { FleetResult } from "./types.js";

const defaultConcurrency = 500;
const noAgent = "No model read the code. Choose one with --agent, here or on the workers.";
/** Each look costs a query, so they grow rarer as the audit goes on. */
const lookEveryMs = { first: 500, last: 15_000, share: 0.02 };

export async function runFleetAudit(settings: FleetAuditSettings, { onEvent, signal }: RunHooks): Promise<FleetResult> {
  const emit: Emit = onEvent ?? (() => {});
  const cwd = resolve(settings.cwd ?? ".");
  const plan: FleetState = {
    version: 1,
    audit: randomUUID(),
    settings: defined(sharedSchema.parse(settings)),
    limits: limitsOf(settings, loadUserConfig().limits),
    concurrency: settings.concurrency ?? defaultConcurrency,
    usage: noUsage,
    repos: planRepos(settings.repos, cwd, emit),
  };
  return withServer(settings, async (server) => {
    const out = resolve(cwd, settings.out ?? "fleet-report");
    prepareFolder(out);
    // The id comes from the list, so that the same command joins the audit in progress and never doubles it.
    const id = `${server.taskQueue}-${hashOf(plan.repos.map(({ address }) => address).sort()).slice(0, 10)}`;
    if (await isInProgress(server, id, signal)) await requireSameOptions(server, id, plan, signal);
    if (settings.jobsPerMinute !== undefined) await setRateLimit(server, settings.jobsPerMinute);
    await startOrJoin(server, id, plan, emit, signal);
    const state = await follow(server, id, emit, signal);
    requireAgent(state);

    const parcels = new Parcels(server);
    const publisher = new Publisher(out, state.repos);
    for (const repo of state.repos) {
      const result = repo.result ? await parcels.get<AuditResult>(repo.result, signal) : undefined;
      if (result?.run.agent.name === "none" && !settings.agent)
        emit({ type: "notice", level: "warning", message: noAgent });
      const expired = repo.result && !result && { status: "failed" as const, reason: "Its result has expired." };
      await publisher.add({ ...progressOf(repo), ...expired }, repo.address, result);
    }
    return publisher.finish(id, state.usage);
  });
}

/** Shows, before anything is spent, that reports can be written. They quote code, so a new folder ignores itself. */
function prepareFolder(out: string): void {
  if (!existsSync(out)) writeAtomically(join(out, ".gitignore"), "*\n");
  const probe = join(out, `.${randomUUID()}`);
  writeAtomically(probe, "");
  rmSync(probe);
}

async function startOrJoin(
  server: Server,
  id: string,
  plan: FleetState,
  emit: Emit,
  signal?: AbortSignal,
): Promise<void> {
  const { client, taskQueue } = server;
  const say = (message: string, level: "info" | "warning" = "info"): void => emit({ type: "notice", level, message });
  if ((await workersOf(server)).length === 0) {
    say(`No worker is on the task queue ${taskQueue} yet. The audit waits for a \`redhanded worker\`.`, "warning");
  }
  try {
    await patiently(() => client.workflow.start("fleetAudit", { workflowId: id, taskQueue, args: [plan] }), signal);
    say(`Started ${id}, on ${count(plan.repos.length, "repository", "repositories")}.`);
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    await requireSameOptions(server, id, plan, signal);
    say(`Joined ${id}, which is in progress.`);
  }
}

async function requireSameOptions(server: Server, id: string, plan: FleetState, signal?: AbortSignal): Promise<void> {
  const [{ settings, limits }] = (await inputOf(server, id, signal)) as [FleetState];
  if (isDeepStrictEqual([settings, limits], [plan.settings, plan.limits])) return;
  throw new UsageError(
    `An audit of this list is in progress, with other options: ${JSON.stringify({ ...settings, ...limits })}.`,
    `Give the same options to join it, or stop it with \`redhanded fleet cancel ${id}\`.`,
  );
}

async function follow(server: Server, id: string, emit: Emit, signal?: AbortSignal): Promise<FleetState> {
  const since = Date.now();
  const told = new Set<string>();
  let progress = "";
  let unanswered = 0;
  try {
    for (;;) {
      const { status, state, stale } = await lookAt(server, id, signal);
      // A cancelled audit's finished repositories are worth a few more tries.
      const isLast = status !== "running" && (!stale || ++unanswered > 3);
      const ended = stale && !isLast ? [] : state.repos.filter((repo) => !isOpen(repo));
      for (const { repo, status, reason } of ended.filter(({ repo }) => !told.has(repo))) {
        told.add(repo);
        const level = status === "failed" ? "warning" : "info";
        emit({ type: "notice", level, message: `${repo}: ${status}${reason ? ` (${reason})` : ""}` });
      }
      if (isLast) return state;
      const detail = `${ended.length} of ${state.repos.length} repositories, ${count(state.usage.jobs, "job")}`;
      if (!stale && detail !== progress) emit({ type: "stage", stage: "fleet", detail });
      if (!stale) progress = detail;
      const { first, last, share } = lookEveryMs;
      const pauseMs = Math.min(first + (Date.now() - since) * share, last);
      await sleep(first, undefined, { signal });
      if (pauseMs > 2 * first) await untilEnded(server, id, pauseMs - first, signal);
    }
  } catch (error) {
    const message = `The audit goes on without this command. \`redhanded fleet cancel ${id}\` stops it.`;
    emit({ type: "notice", level: "warning", message });
    signal?.throwIfAborted();
    throw error;
  }
}

/** Waits for `mostMs`, or until the audit's run has ended. */
async function untilEnded({ client }: Server, id: string, mostMs: number, signal?: AbortSignal): Promise<void> {
  const over = new AbortController();
  const waiting = AbortSignal.any([over.signal, ...(signal ? [signal] : [])]);
  const ended = client.withAbortSignal(waiting, () => client.workflow.getHandle(id).result());
  // However it ends, the next look tells.
  await Promise.race([ended.catch(() => {}), sleep(mostMs, undefined, { signal: waiting })]).finally(() =>
    over.abort(),
  );
}

/** With no repository audited, a worker's unusable agent is the user's to mend, as it is in a local audit. */
function requireAgent({ repos }: FleetState): void {
  const refused = repos.find(({ lacksAgent }) => lacksAgent);
  if (!refused || repos.some(({ result }) => result)) return;
  throw new UsageError(
    `A worker cannot use the agent: ${refused.reason}`,
    "Agents are set up where they run: an agent's command and credentials go to `redhanded worker`.",
  );
}
