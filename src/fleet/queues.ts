import { messageOf, UsageError } from "../contract/errors.js";
import { unique } from "../contract/lists.js";
import { jobQueueOf } from "./messages.js";
import type { Server } from "./server.js";

/** Temporal's `TaskQueueType`. */
const queueTypes = { workflow: 1, activity: 2 };

export async function workersOf({ client, namespace, taskQueue }: Server): Promise<string[]> {
  const queue = { namespace, taskQueue: { name: taskQueue }, taskQueueType: queueTypes.workflow };
  const { pollers } = await client.workflowService.describeTaskQueue(queue);
  return unique(pollers.flatMap(({ identity }) => identity ?? [])).sort();
}

/** Set on the queue itself. A limit that workers send with their polls would be lifted by any one that sent none. */
export async function setRateLimit({ client, namespace, taskQueue }: Server, jobsPerMinute: number): Promise<void> {
  try {
    await client.workflowService.updateTaskQueueConfig({
      namespace,
      taskQueue: jobQueueOf(taskQueue),
      taskQueueType: queueTypes.activity,
      updateQueueRateLimit: {
        rateLimit: jobsPerMinute > 0 ? { requestsPerSecond: jobsPerMinute / 60 } : undefined,
        reason: "redhanded fleet audit --jobs-per-minute",
      },
    });
  } catch (error) {
    throw new UsageError(
      `The Temporal server did not take the rate limit: ${messageOf(error)}`,
      "Use a server that has `temporal task-queue config`, or leave out --jobs-per-minute.",
    );
  }
}

export async function rateLimitOf({ client, namespace, taskQueue }: Server): Promise<number | null> {
  const queue = { namespace, taskQueue: { name: jobQueueOf(taskQueue) }, taskQueueType: queueTypes.activity };
  const { config } = await client.workflowService.describeTaskQueue({ ...queue, reportConfig: true });
  const perSecond = config?.queueRateLimit?.rateLimit?.requestsPerSecond;
  // The server keeps it in single precision.
  return perSecond ? Number((perSecond * 60).toPrecision(6)) : null;
}
