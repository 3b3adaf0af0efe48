import { type ChildProcess, fork } from "node:child_process";
import { availableParallelism, totalmem } from "node:os";
import { messageOf } from "../contract/errors.js";

export type TaskOutcome<Result> = { kind: "done"; value: Result } | { kind: "crashed"; reason: string };

export interface PoolOptions {
  signal?: AbortSignal;
  /** How long one task may take before its child is killed. */
  taskLimitMs?: number;
  /** The JavaScript heap of each child. */
  heapLimitMb?: number;
}

/** Tasks sent ahead of their turn, so that a child never waits for its parent. */
const tasksAhead = 8;
/** Small work is finished by the first child before a second one would have loaded. */
const growAfterMs = 250;
const startLimitMs = 120_000;
const keptOfStderr = 16_000;
const bytesForEachChild = 1024 ** 3;

/**
 * Runs `script`, which calls `serveTasks`, in child processes on all cores. Outcomes are in the order of `tasks`.
 * A task that throws, segfaults, hangs or runs out of memory costs only itself. Tasks and results cross by
 * structured clone. Rejects when aborted, or when the script cannot start; no child outlives the call.
 */
export async function mapInChildren<Task, Result>(
  script: string,
  tasks: readonly Task[],
  { signal, taskLimitMs = 120_000, heapLimitMb = 2048 }: PoolOptions = {},
): Promise<TaskOutcome<Result>[]> {
  signal?.throwIfAborted();
  if (tasks.length === 0) return [];
  const outcomes = new Array<TaskOutcome<Result>>(tasks.length);
  const waiting = tasks.map((_, index) => index).reverse();
  const children = new Set<ChildProcess>();
  const size = Math.max(1, Math.min(availableParallelism(), Math.floor(totalmem() / bytesForEachChild)));
  let unfinished = tasks.length;
  let ended = false;
  let succeed: () => void;
  let fail: (error: unknown) => void = () => {};
  const finished = new Promise<void>((resolve, reject) => {
    succeed = resolve;
    fail = reject;
  });

  function record(index: number, outcome: TaskOutcome<Result>) {
    outcomes[index] = outcome;
    if (--unfinished === 0) succeed();
  }

  function startChild() {
    const child = fork(script, {
      // Every core already has a child, so threads that help to collect garbage would only compete with them.
      execArgv: [`--max-old-space-size=${heapLimitMb}`, "--single-threaded-gc"],
      serialization: "advanced",
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    children.add(child);
    const sent: number[] = [];
    let ready = false;
    let hung = false;
    let spoilt = false;
    let stderr = "";
    const starting = setTimeout(() => child.kill("SIGKILL"), startLimitMs).unref();
    const watchdog = setTimeout(() => {
      hung = ready && sent.length > 0;
      if (hung) child.kill("SIGKILL");
    }, taskLimitMs).unref();

    child.stderr?.on("data", (chunk) => {
      stderr = (stderr + chunk).slice(-keptOfStderr);
    });
    child.on("error", fail);
    child.on("message", (message: "ready" | TaskOutcome<Result>) => {
      if (hung || spoilt || ended) return;
      if (message === "ready") ready = true;
      else record(sent.shift() as number, message);
      clearTimeout(starting);
      watchdog.refresh();
      // A throw may have left a parser's WASM memory in any state, so the next task gets a new child.
      spoilt = message !== "ready" && message.kind === "crashed";
      if (spoilt) return void child.kill("SIGKILL");
      // Near the end, tasks are handed out one at a time, so that no child idles while another has a queue.
      while (waiting.length > 0 && sent.length < Math.min(tasksAhead, waiting.length / size)) {
        const index = waiting.pop() as number;
        sent.push(index);
        // A failed send means that the child has died, which "close" deals with.
        child.send({ task: tasks[index] }, () => {});
      }
    });
    child.on("close", (code, killedBy) => {
      clearTimeout(starting);
      clearTimeout(watchdog);
      children.delete(child);
      if (ended) return;
      if (!ready) return fail(new Error(`${script} could not start (${killedBy ?? `exit ${code}`}).\n${stderr}`));
      const running = spoilt ? undefined : sent.shift();
      waiting.push(...sent.reverse());
      const reason = hung ? `took more than ${taskLimitMs / 1000} s` : causeOfDeath(code, killedBy, stderr);
      if (running !== undefined) record(running, { kind: "crashed", reason });
      if (waiting.length > 0) startChild();
    });
  }

  const abort = () => fail(signal?.reason);
  signal?.addEventListener("abort", abort);
  startChild();
  const growth = setTimeout(() => {
    while (children.size < Math.min(size, waiting.length + 1)) startChild();
  }, growAfterMs);
  try {
    await finished;
    return outcomes;
  } finally {
    ended = true;
    clearTimeout(growth);
    signal?.removeEventListener("abort", abort);
    for (const child of children) child.kill("SIGKILL");
  }
}

function causeOfDeath(code: number | null, killedBy: NodeJS.Signals | null, stderr: string): string {
  if (stderr.includes("out of memory")) return "ran out of memory";
  return killedBy ? `killed by ${killedBy}` : `exited with code ${code}`;
}

/** The child's side of `mapInChildren`. Tasks run one at a time. */
export function serveTasks<Task, Result>(handler: (task: Task) => Result | Promise<Result>): void {
  // Each answer is flushed before the next task starts, so that a crash is blamed on the right task.
  const send = (message: "ready" | TaskOutcome<Result>) =>
    new Promise<void>((resolve) => process.send?.(message, undefined, undefined, () => resolve()));
  let queue = send("ready");
  process.on("message", ({ task }: { task: Task }) => {
    queue = queue.then(async () => {
      try {
        await send({ kind: "done", value: await handler(task) });
      } catch (error) {
        await send({ kind: "crashed", reason: isStackOverflow(error) ? "nested too deeply" : messageOf(error) });
      }
    });
  });
  process.on("disconnect", () => process.exit());
}

function isStackOverflow(error: unknown): boolean {
  return error instanceof RangeError && error.message.includes("call stack");
}
