import type { Limits, Spend } from "../contract/job.js";

/** What a run has used, across its resumes. Time spent waiting for a host or a person is not in it. */
export interface Spent extends Spend {
  jobs: number;
  activeMs: number;
}

export const nothingSpent: Spent = { jobs: 0, activeMs: 0, inputTokens: null, outputTokens: null, costUsd: null };

/** The part of each limit that a stage leaves for the stages after it. */
export interface Reserve {
  share: number;
  /** At least this many jobs, if the limit is higher than that. */
  jobs: number;
}

export const limitFlags = {
  maxJobs: "--max-jobs",
  maxTokens: "--max-tokens",
  maxCost: "--max-cost",
  maxMinutes: "--max-minutes",
} as const satisfies Record<keyof Limits, string>;

export const limitNames = Object.keys(limitFlags) as (keyof Limits)[];

export class Budget {
  readonly #spent: Spent;
  #since: number;
  #inFlight = 0;

  constructor(
    readonly limits: Limits,
    spent: Spent,
    /** In milliseconds. One that stands still gives the same answers at every replay. */
    private readonly clock: () => number = () => performance.now(),
  ) {
    this.#spent = { ...spent };
    this.#since = clock();
  }

  get spent(): Spent {
    return { ...this.#spent, activeMs: this.#spent.activeMs + this.clock() - this.#since };
  }

  /** How much of each limit that is set may still be used. */
  room(reserve?: Reserve): Limits {
    const { jobs, inputTokens, outputTokens, costUsd, activeMs } = this.spent;
    const used = {
      maxJobs: jobs + this.#inFlight,
      maxTokens: (inputTokens ?? 0) + (outputTokens ?? 0),
      maxCost: costUsd ?? 0,
      maxMinutes: activeMs / 60_000,
    };
    const room: Limits = {};
    for (const name of limitNames) {
      const limit = this.limits[name];
      if (limit !== undefined) room[name] = limit - keptBack(name, limit, reserve) - used[name];
    }
    return room;
  }

  /** Why no further job may be issued, if that is so. */
  refusal(reserve?: Reserve): string | undefined {
    const room = this.room(reserve);
    const reached = limitNames.find((name) => (room[name] ?? 1) <= 0);
    if (!reached) return undefined;
    const limit = `${limitFlags[reached]} ${this.limits[reached]}`;
    const isReserved = (this.room()[reached] ?? 0) > 0;
    return isReserved ? `the rest of ${limit} was kept back to verify findings` : `${limit} was reached`;
  }

  startJob(): void {
    this.#inFlight += 1;
  }

  /** A job that was cut off through no fault of its own is not `counted`; what it cost still is. */
  endJob(spend: Spend | undefined, counted: boolean): void {
    this.#inFlight -= 1;
    if (counted) this.#spent.jobs += 1;
    Object.assign(this.#spent, addSpend(this.#spent, spend));
  }

  /** Runs `wait` with the clock stopped. */
  async pausedFor<T>(wait: () => Promise<T>): Promise<T> {
    const from = this.clock();
    try {
      return await wait();
    } finally {
      this.#since += this.clock() - from;
    }
  }
}

export function addSpend(a: Spend | undefined, b: Spend | undefined): Spend {
  const add = (key: keyof Spend): number | null =>
    (a?.[key] ?? b?.[key] ?? null) === null ? null : (a?.[key] ?? 0) + (b?.[key] ?? 0);
  return { inputTokens: add("inputTokens"), outputTokens: add("outputTokens"), costUsd: add("costUsd") };
}

function keptBack(name: keyof Limits, limit: number, reserve: Reserve | undefined): number {
  if (!reserve) return 0;
  if (name !== "maxJobs") return limit * reserve.share;
  return limit > reserve.jobs ? Math.max(reserve.jobs, Math.floor(limit * reserve.share)) : 0;
}
