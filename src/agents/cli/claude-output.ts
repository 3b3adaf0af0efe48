import { z } from "zod";
import type { Spend } from "../../contract/job.js";
import { sum } from "../../contract/lists.js";
import { brief, classify } from "../failure.js";
import { priceOf, spendOf } from "../models.js";
import type { Exited } from "../process.js";
import type { AgentSettings } from "../settings.js";
import type { Reply } from "../types.js";
import { maybe, parseEvents, someAmount, someText } from "./json.js";
import { type Cli, crashed } from "./program.js";

const messageSchema = z.object({
  id: someText,
  model: someText,
  content: maybe(z.array(z.object({ name: someText, input: z.unknown().optional() }))),
  usage: maybe(
    z.object({
      input_tokens: someAmount,
      cache_read_input_tokens: someAmount,
      cache_creation_input_tokens: someAmount,
      output_tokens: someAmount,
    }),
  ),
});

const modelUsageSchema = z.object({
  inputTokens: someAmount,
  cacheReadInputTokens: someAmount,
  cacheCreationInputTokens: someAmount,
  outputTokens: someAmount,
});

const eventSchema = z.object({
  type: someText,
  subtype: someText,
  message: maybe(messageSchema),
  retry_delay_ms: someAmount,
  is_error: maybe(z.boolean()),
  result: someText,
  errors: maybe(z.array(z.string())),
  stop_reason: someText,
  structured_output: z.unknown().optional(),
  api_error_status: someAmount,
  total_cost_usd: someAmount,
  modelUsage: maybe(z.record(z.string(), modelUsageSchema)),
});

export function replyFrom(claude: Cli, exited: Exited, settings: AgentSettings): Reply {
  const events = parseEvents(eventSchema, exited.stdout);
  const messages = events.flatMap(({ type, message }) => (type === "assistant" && message ? [message] : []));
  const result = events.findLast((event) => event.type === "result");
  if (!result) return { ...crashed(claude, exited), spend: spendSoFar(messages, settings) };
  const spend = spendIn(result);
  const said = result.result ?? result.errors?.join(" ") ?? `${result.subtype}`;
  if (result.stop_reason === "refusal") return { kind: "failed", reason: `The model refused. ${brief(said)}`, spend };
  if (result.subtype === "error_max_structured_output_retries") {
    // The engine can keep the sound findings of an answer that Claude Code rejects as a whole.
    const rejected = messages
      .flatMap(({ content = [] }) => content)
      .findLast(({ name }) => name === "StructuredOutput");
    if (rejected?.input) return { kind: "answered", text: JSON.stringify(rejected.input), spend };
  }
  if (!result.is_error) {
    const text = result.structured_output ? JSON.stringify(result.structured_output) : said;
    return { kind: "answered", text, spend };
  }
  const status = result.api_error_status;
  // Claude Code does not pass Retry-After on, but its own wait follows it. One under a second is only its back-off.
  const waited = events.findLast((event) => event.retry_delay_ms)?.retry_delay_ms ?? 0;
  const retryAfterMs = status === 429 && waited >= 1000 ? waited : undefined;
  return { ...classify({ message: said, status, retryAfterMs }, claude.loginRemedy), spend };
}

function spendIn({ modelUsage = {}, total_cost_usd }: z.infer<typeof eventSchema>): Spend {
  const total = (part: keyof z.infer<typeof modelUsageSchema>) =>
    sum(Object.values(modelUsage), (used) => used[part] ?? 0);
  return {
    inputTokens: total("inputTokens") + total("cacheReadInputTokens") + total("cacheCreationInputTokens"),
    outputTokens: total("outputTokens"),
    costUsd: total_cost_usd ?? null,
  };
}

/** For a run that ended before its totals. Each block of a message comes as an event, with the message's usage. */
function spendSoFar(messages: z.infer<typeof messageSchema>[], settings: AgentSettings): Spend | undefined {
  const calls = [...new Map(messages.map(({ id, usage = {} }) => [id, usage])).values()].map((usage) => {
    const { cache_read_input_tokens: cacheRead = 0, cache_creation_input_tokens: cacheWrite = 0 } = usage;
    const input = (usage.input_tokens ?? 0) + cacheRead + cacheWrite;
    return { input, cacheRead, cacheWrite, output: usage.output_tokens ?? 0 };
  });
  return messages[0] && spendOf(calls, priceOf(settings, `anthropic/${messages[0].model}`));
}
