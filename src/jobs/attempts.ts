import { setTimeout as sleep } from "node:timers/promises";
import type { Agent, JobContext, Reply } from "../agents/types.js";
import type { Emit } from "../contract/events.js";
import type { Job, Spend } from "../contract/job.js";
import { addSpend } from "./budget.js";
import type { Journal } from "./journal.js";
import { fenced } from "./prompt.js";
import { type Role, readReply } from "./role.js";

const backOffMs = [1_000, 4_000, 15_000, 45_000];
/** A longer `Retry-After` is a quota in all but name: stop, and let the user resume. */
const longestWaitMs = 5 * 60_000;
const longestEchoedReply = 60_000;

export type Settled = { spend?: Spend } & (
  | { kind: "answered"; answer: unknown }
  | Exclude<Reply, { kind: "answered" | "busy" }>
);

interface Attempt {
  agent: Agent;
  role: Role;
  context: JobContext;
  journal: Journal;
  emit: Emit;
  /** Told what each attempt cost, since an abort returns nothing. */
  onSpend?(spend: Spend | undefined): void;
}

/** Gets a valid answer to one job: backs off while the agent is busy, and asks once for a repair. */
export async function settle(job: Job, attempt: Attempt): Promise<Settled> {
  let spend: Spend | undefined;
  let prompt = job.prompt;
  for (let round = 1; ; round += 1) {
    const reply = await askPatiently({ ...job, prompt }, attempt);
    spend = addSpend(spend, reply.spend);
    if (reply.kind !== "answered") return { ...reply, spend };

    const reading = readReply(attempt.role, reply.text);
    if (reading.kind === "valid") return { kind: "answered", answer: reading.value, spend };
    const kept = attempt.journal.keepReply(job.id, round, reply.text);
    if (round === 2) {
      return {
        kind: "failed",
        reason: `the reply was not a valid answer (${reading.reason}); it is kept in ${kept}`,
        spend,
      };
    }
    attempt.emit({
      type: "job-retry",
      id: job.id,
      role: job.role,
      reason: "the reply was not a valid answer",
      waitMs: 0,
    });
    prompt = repairPrompt(job, reply.text, reading.reason);
  }
}

async function askPatiently(job: Job, attempt: Attempt): Promise<Exclude<Reply, { kind: "busy" }>> {
  const { agent, context, emit, onSpend } = attempt;
  let spend: Spend | undefined;
  for (let retries = 0; ; retries += 1) {
    const reply = await agent.answer(job, context);
    onSpend?.(reply.spend);
    spend = addSpend(spend, reply.spend);
    if (reply.kind !== "busy") return { ...reply, spend };

    const backOff = backOffMs[retries];
    if (backOff === undefined) return { kind: "failed", reason: `${reply.reason} (tried ${retries + 1} times)`, spend };
    const waitMs = reply.retryAfterMs ?? Math.round(backOff * (1 + Math.random() / 4));
    if (waitMs > longestWaitMs) {
      return { kind: "exhausted", reason: `${reply.reason} (retry in ${Math.ceil(waitMs / 60_000)} minutes)`, spend };
    }
    emit({ type: "job-retry", id: job.id, role: job.role, reason: reply.reason, waitMs });
    await sleep(waitMs, undefined, { signal: context.signal });
  }
}

function repairPrompt(job: Job, reply: string, reason: string): string {
  return [
    job.prompt,
    "## Your last reply",
    `It could not be used: ${reason}. Keep what it says, and send it again as one JSON object that fits the schema.`,
    fenced(reply.slice(-longestEchoedReply)),
  ].join("\n\n");
}
