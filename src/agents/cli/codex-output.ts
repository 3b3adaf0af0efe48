import { z } from "zod";
import { classify } from "../failure.js";
import { spendOf } from "../models.js";
import type { Exited } from "../process.js";
import type { Price } from "../settings.js";
import type { Reply } from "../types.js";
import { maybe, parseEvents, someAmount, someText } from "./json.js";
import { type Cli, crashed } from "./program.js";

const eventSchema = z.object({
  type: someText,
  item: maybe(z.object({ type: someText, text: someText })),
  error: maybe(z.object({ message: someText })),
  usage: maybe(
    z.object({
      input_tokens: someAmount,
      cached_input_tokens: someAmount,
      cache_write_input_tokens: someAmount,
      output_tokens: someAmount,
    }),
  ),
});

export function replyFrom(codex: Cli, exited: Exited, price: Price | undefined): Reply {
  const events = parseEvents(eventSchema, exited.stdout);
  const end = events.findLast(({ type }) => type === "turn.completed" || type === "turn.failed");
  if (!end) return crashed(codex, exited);
  if (end.type === "turn.failed") {
    const message = end.error?.message ?? "Codex gave no reason.";
    const status = Number(/\bstatus"?:? ?(\d{3})\b/.exec(message)?.[1]) || undefined;
    return classify({ message, status }, codex.loginRemedy);
  }
  const { usage = {} } = end;
  const tokens = {
    input: usage.input_tokens ?? 0,
    cacheRead: usage.cached_input_tokens,
    cacheWrite: usage.cache_write_input_tokens,
    output: usage.output_tokens ?? 0,
  };
  const text = events.findLast(({ item }) => item?.type === "agent_message")?.item?.text ?? "";
  return { kind: "answered", text, spend: spendOf([tokens], price) };
}
