import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { UsageError } from "../../contract/errors.js";
import { packagePath } from "../../contract/package.js";
import type { ChildReply } from "./child.js";
import type { Replayed, ReplayTask } from "./replay.js";

/** Parsers and test runners use several cores themselves. */
export const replaysAtOnce = Math.min(Math.max(Math.floor(availableParallelism() / 2), 2), 4);

/**
 * Long-lived processes that replay. A large repository holds its process for seconds on end and may exhaust its
 * memory; in the worker's own, that would stop the heartbeats of every other repository's jobs.
 */
export class Replayers {
  readonly #idle = new Set<ChildProcess>();
  readonly #limit = pLimit(replaysAtOnce);

  /** They load while the worker connects, so that its first audit does not wait for them. */
  constructor() {
    while (this.#idle.size < replaysAtOnce) this.#idle.add(this.#start());
  }

  run(task: ReplayTask, signal: AbortSignal): Promise<Replayed> {
    return this.#limit(async () => {
      signal.throwIfAborted();
      const [child = this.#start()] = this.#idle;
      this.#idle.delete(child);
      const reply = await exchange(child, task, signal);
      this.#idle.add(child);
      if (reply.kind !== "error") return reply;
      throw reply.remedy ? new UsageError(reply.problem, reply.remedy) : new Error(reply.problem);
    });
  }

  close(): void {
    for (const child of this.#idle) child.kill();
  }

  #start(): ChildProcess {
    const child = fork(packagePath("dist/fleet/worker/child.js"), { execArgv: [], stdio: ["ignore", 2, 2, "ipc"] });
    return child.on("error", () => this.#idle.delete(child)).on("exit", () => this.#idle.delete(child));
  }
}

async function exchange(child: ChildProcess, task: ReplayTask, signal: AbortSignal): Promise<ChildReply> {
  const settled = new AbortController();
  const stop = (): void => void child.kill();
  signal.addEventListener("abort", stop);
  try {
    child.send(task);
    const [reply] = await Promise.race([
      once(child, "message", { signal: settled.signal }),
      once(child, "exit", { signal: settled.signal }).then(([code, killedBy]) => {
        throw new Error(`The process that audited it ended with ${killedBy ?? `exit code ${code}`}.`);
      }),
    ]);
    signal.throwIfAborted();
    return reply;
  } finally {
    settled.abort();
    signal.removeEventListener("abort", stop);
  }
}
