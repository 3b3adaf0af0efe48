// Bundled into Temporal's deterministic sandbox: nothing that this file loads may touch Node.
import {
  ActivityFailure,
  ApplicationFailure,
  CancellationScope,
  CancelledFailure,
  condition,
  continueAsNew,
  defineQuery,
  isCancellation,
  proxyActivities,
  setHandler,
  workflowInfo,
} from "@temporalio/workflow";
import type { Limits } from "../contract/job.js";
import { addSpend, Budget, type Reserve } from "../jobs/budget.js";
import {
  type Activities,
  type Allowance,
  agentFailure,
  type FleetState,
  isOpen,
  type JobOutcome,
  jobQueueOf,
  type RepoState,
  refusalQuery,
  stateQuery,
  type Work,
} from "./messages.js";

const reposAtOnce = 200;
const mostFailuresInARow = 8;
/** A deep audit takes about twenty. More mean that the workers' replays keep disagreeing. */
const mostRounds = 60;
/**
 * Continuing as new waits for the jobs in flight, so it is put off to this multiple of the length at which the server
 * suggests it: by default 16,384 events, of the 51,200 that it allows.
 */
const historyStretch = 4;

/** A dead worker is noticed by its heartbeat. The agent's own time limit, a day at most, ends a job that hangs. */
const timeouts = { heartbeatTimeout: "30s", startToCloseTimeout: "25h" } as const;

/** Its history holds its input, and that is all it is for; see parcels.ts. */
export async function parcel(): Promise<void> {}

/** Replays each repository's audit, has the jobs that it waits for answered, and replays it again, until it ends. */
export async function fleetAudit(state: FleetState): Promise<FleetState> {
  const run = new Run(state);
  setHandler(defineQuery(stateQuery), () => state);
  // A job may wait long in the queue, so it asks again when a worker takes it. Its place in --max-jobs is its own.
  setHandler(defineQuery<string | null, [number, Reserve?, string?]>(refusalQuery), (now, reserve, round) => {
    const { work } = state.repos.find((repo) => round && repo.work?.round === round) ?? {};
    return work?.halt ?? refusalOf(run.allowance(now, { ...state.limits, maxJobs: undefined }), reserve) ?? null;
  });

  const open = state.repos.filter(isOpen);
  const lane = async (): Promise<void> => {
    for (let repo = open.shift(); repo && !run.isDraining(); repo = open.shift()) await run.audit(repo);
  };
  await Promise.all(open.slice(0, reposAtOnce).map(lane));
  if (!state.repos.some(isOpen)) return state;
  // A request to cancel does not carry over to the next run.
  if (CancellationScope.current().consideredCancelled) throw new CancelledFailure("The audit was cancelled.");
  return continueAsNew<typeof fleetAudit>(state);
}

/** One run of the workflow, up to its end or its continuation. */
class Run {
  readonly #replays = proxyActivities<Activities>({ ...timeouts, retry: { maximumAttempts: 5 } });
  /** The pause lets a worker that was cut off hand in its answer before another asks again. */
  readonly #jobs = proxyActivities<Activities>({
    ...timeouts,
    taskQueue: jobQueueOf(workflowInfo().taskQueue),
    retry: { maximumAttempts: 5, initialInterval: "5s" },
  });
  readonly #startedAt: number;
  #inFlight = 0;
  #longestHistory?: number;

  constructor(private readonly state: FleetState) {
    state.startedAt ??= Date.now();
    this.#startedAt = state.startedAt;
  }

  allowance(now = Date.now(), limits: Limits = this.state.limits): Allowance {
    const { usage, halt } = this.state;
    return { limits, halt, spent: { ...usage, jobs: usage.jobs + this.#inFlight, activeMs: now - this.#startedAt } };
  }

  isDraining(): boolean {
    const { continueAsNewSuggested, historyLength } = workflowInfo();
    if (continueAsNewSuggested) this.#longestHistory ??= historyLength * historyStretch;
    return historyLength >= (this.#longestHistory ?? Number.POSITIVE_INFINITY);
  }

  /** Returns when the repository has ended, or the run is draining and none of its jobs is in flight. */
  async audit(repo: RepoState): Promise<void> {
    repo.status = "running";
    repo.work ??= { rounds: 0, stages: [], issued: 0, lost: {}, failuresInARow: 0 };
    try {
      while (repo.work) {
        await this.#issueJobs(repo, repo.work);
        if (this.isDraining()) return;
        await this.#replay(repo, repo.work);
      }
    } catch (error) {
      if (isCancellation(error) || !(error instanceof ActivityFailure)) throw error;
      const lacksAgent = error.cause instanceof ApplicationFailure && error.cause.type === agentFailure;
      Object.assign(repo, { status: "failed", reason: reasonOf(error), lacksAgent, work: undefined });
    }
  }

  async #replay(repo: RepoState, work: Work): Promise<void> {
    const { audit, settings, usage } = this.state;
    work.rounds += 1;
    if (work.rounds > mostRounds) work.halt ??= `the workers did not agree on its jobs in ${mostRounds} rounds`;
    const allowance = { ...this.allowance(), halt: work.halt ?? this.state.halt };
    const { round, lost } = work;
    const outcome = await this.#replays.replay({ audit, address: repo.address, settings, allowance, round, lost });
    repo.commit = outcome.commit;
    if (outcome.kind === "waiting") {
      Object.assign(work, { round: outcome.round, stages: outcome.stages, issued: 0, lost: {} });
      return;
    }
    for (const total of [usage, repo.usage]) total.cachedJobs += outcome.cachedJobs;
    Object.assign(repo, { status: outcome.kind, reason: outcome.reason, result: outcome.result, work: undefined });
  }

  async #issueJobs(repo: RepoState, work: Work): Promise<void> {
    const reserves = work.stages.flatMap(({ jobs, reserve }) => Array<Reserve | undefined>(jobs).fill(reserve));
    const hasRoom = (): boolean => this.#inFlight < this.state.concurrency;
    const asked: Promise<void>[] = [];
    for (; work.issued < reserves.length; work.issued += 1) {
      // Every waiting repository is woken for one free place.
      while (!hasRoom()) await condition(hasRoom);
      if (this.isDraining()) break;
      const reserve = reserves[work.issued];
      if (!work.halt && !refusalOf(this.allowance(), reserve)) asked.push(this.#ask(repo, work, work.issued, reserve));
    }
    await Promise.all(asked);
  }

  /** Never rejects. A cancellation is met again by whatever the repository does next. */
  async #ask(repo: RepoState, work: Work, index: number, reserve: Reserve | undefined): Promise<void> {
    this.#inFlight += 1;
    try {
      this.#takeStock(repo, work, await this.#jobs.job({ round: work.round ?? "", index, reserve }));
    } catch (error) {
      if (isCancellation(error)) return;
      const reason = `no worker could finish it: ${reasonOf(error)}`;
      if (Object.keys(work.lost).length < mostFailuresInARow) work.lost[index] = reason;
      else work.halt ??= reason;
      this.#takeStock(repo, work, { kind: "failed", reason });
    } finally {
      this.#inFlight -= 1;
    }
  }

  #takeStock(repo: RepoState, work: Work, outcome: JobOutcome): void {
    const { kind } = outcome;
    for (const usage of [this.state.usage, repo.usage]) {
      Object.assign(usage, addSpend(usage, outcome.spend));
      if (kind === "answered" || kind === "failed") usage.jobs += 1;
      if (kind === "reused") usage.cachedJobs += 1;
    }
    if (kind === "halted") this.state.halt ??= outcome.reason;
    if (kind === "answered") work.failuresInARow = 0;
    if (kind !== "failed") return;
    work.failuresInARow += 1;
    if (work.failuresInARow >= mostFailuresInARow) {
      work.halt ??= `${mostFailuresInARow} jobs failed in a row, the last because ${outcome.reason}`;
    }
  }
}

function refusalOf({ limits, spent, halt }: Allowance, reserve: Reserve | undefined): string | undefined {
  return halt ?? new Budget(limits, spent, () => 0).refusal(reserve);
}

function reasonOf(error: unknown): string {
  return error instanceof ActivityFailure ? (error.cause ?? error).message : String(error);
}
