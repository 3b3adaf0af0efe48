import { ApplicationFailure, Context } from "@temporalio/activity";
import { DefaultLogger, NativeConnection, Runtime, Worker, type WorkerOptions } from "@temporalio/worker";
import { messageOf, UsageError } from "../../contract/errors.js";
import type { Emit } from "../../contract/events.js";
import type { RunHooks } from "../../contract/options.js";
import { packagePath } from "../../contract/package.js";
import { describeStaff } from "../../jobs/staff.js";
import { jobQueueOf } from "../messages.js";
import type { WorkerSettings } from "../options.js";
import { Parcels } from "../parcels.js";
import { withServer } from "../server.js";
import { settingsFor, staffFor } from "./crew.js";
import { jobActivity } from "./job-activity.js";
import { replayActivity } from "./replay-activity.js";
import { Replayers, replaysAtOnce } from "./replayers.js";
import { Rounds } from "./rounds.js";
import { safeReason } from "./seal.js";
import { Sites } from "./sites.js";
import type { Station } from "./station.js";

const defaultConcurrency = 4;
/** A cancellation reaches an activity only in the reply to a heartbeat. */
const heartbeatMs = 3000;
const sweepMs = 5 * 60_000;

/** Runs until `signal` aborts. Jobs in flight are then stopped, and Temporal hands them to other workers. */
export async function runWorker(settings: WorkerSettings, { onEvent, signal }: RunHooks): Promise<void> {
  const emit: Emit = onEvent ?? (() => {});
  const staff = await staffFor(settingsFor(settings, {}));
  await withServer(settings, async (server) => {
    installRuntime(emit);
    const parcels = new Parcels(server);
    const [rounds, sites, replayers] = [new Rounds(parcels), new Sites(), new Replayers()];
    const sweep = (): Promise<void> => {
      rounds.clearCache();
      return sites.sweep().catch((error) => emit({ type: "notice", level: "warning", message: messageOf(error) }));
    };
    const sweeper = setInterval(sweep, sweepMs);
    try {
      await sweep();
      const ready = `Worker ready on ${server.access.address}, task queue ${server.taskQueue}, agent ${describeStaff(staff).name}.`;
      await poll({ settings, server, parcels, rounds, sites, replayers, emit }, ready, signal);
    } finally {
      clearInterval(sweeper);
      replayers.close();
      await sites.close();
    }
  });
}

async function poll(station: Station, ready: string, signal: AbortSignal | undefined): Promise<void> {
  const connection = await NativeConnection.connect(station.server.access);
  const workers: Worker[] = [];
  try {
    for (const options of queuesOf(station)) workers.push(await Worker.create({ ...options, connection }));
    await runAll(workers, () => station.emit({ type: "notice", level: "info", message: ready }), signal);
  } finally {
    // A worker lets go of its connection only once it has run.
    const unused = workers.filter((worker) => worker.getState() === "INITIALIZED");
    await Promise.allSettled(unused.map((worker) => worker.runUntil(Promise.resolve())));
    await connection.close();
  }
}

function queuesOf(station: Station): WorkerOptions[] {
  const { namespace, taskQueue } = station.server;
  const common = { namespace, maxHeartbeatThrottleInterval: heartbeatMs };
  return [
    {
      ...common,
      taskQueue,
      workflowsPath: packagePath("dist/fleet/workflows.js"),
      activities: { replay: activity(station, replayActivity) },
      maxConcurrentActivityTaskExecutions: replaysAtOnce,
      // So long does an audit stand still when the worker that had it in memory dies.
      stickyQueueScheduleToStartTimeout: "3s",
    },
    {
      ...common,
      taskQueue: jobQueueOf(taskQueue),
      activities: { job: activity(station, jobActivity) },
      maxConcurrentActivityTaskExecutions: station.settings.concurrency ?? defaultConcurrency,
    },
  ];
}

/** When one worker ends, so do the others. */
async function runAll(workers: Worker[], onReady: () => void, signal: AbortSignal | undefined): Promise<void> {
  const stop = (): void => {
    for (const worker of workers) if (worker.getState() === "RUNNING") worker.shutdown();
  };
  const running = Promise.allSettled(workers.map((worker) => worker.run().finally(stop)));
  signal?.addEventListener("abort", stop);
  if (signal?.aborted) stop();
  else onReady();

  const endings = await running;
  signal?.removeEventListener("abort", stop);
  for (const ending of endings) if (ending.status === "rejected") throw ending.reason;
}

/** Adds the heartbeat, and lets no error reach the history with its stack, its cause or a secret. */
function activity<Request, Result>(
  station: Station,
  work: (station: Station, request: Request, signal: AbortSignal) => Promise<Result>,
): (request: Request) => Promise<Result> {
  return async (request) => {
    const context = Context.current();
    const beat = setInterval(() => context.heartbeat(), heartbeatMs);
    try {
      return await work(station, request, context.cancellationSignal);
    } catch (error) {
      context.cancellationSignal.throwIfAborted();
      const message = safeReason(messageOf(error));
      station.emit({ type: "notice", level: "warning", message });
      const known = error instanceof ApplicationFailure ? error : undefined;
      const nonRetryable = known?.nonRetryable ?? isAboutTheRepository(error);
      throw ApplicationFailure.create({ message, type: known?.type ?? undefined, nonRetryable });
    } finally {
      clearInterval(beat);
    }
  };
}

/** A broken config is broken on every worker; a full disk is only this one's. */
function isAboutTheRepository(error: unknown): boolean {
  return error instanceof UsageError && !error.problem.startsWith("Cannot write");
}

/** Temporal would log every step, and take over Ctrl-C. */
function installRuntime(emit: Emit): void {
  const logger = new DefaultLogger("ERROR", ({ message, meta }) => {
    emit({ type: "notice", level: "warning", message: `Temporal: ${message} ${messageOf(meta?.error ?? "")}` });
  });
  try {
    Runtime.install({
      logger,
      shutdownSignals: [],
      telemetryOptions: { logging: { filter: { core: "ERROR", other: "ERROR" }, forward: {} } },
    });
  } catch {
    // A process has one runtime, and this one has set its own up already.
  }
}
