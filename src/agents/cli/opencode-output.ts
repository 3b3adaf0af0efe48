import { z } from "zod";
import { brief, classify, endedEarly, limitIn, retryAfterIn, stoppedShort } from "../failure.js";
import { spendOf } from "../models.js";
import type { Exited, Invocation } from "../process.js";
import type { Price } from "../settings.js";
import type { Reply } from "../types.js";
import { maybe, parseEvents, parseOutput, someAmount, someText } from "./json.js";
import { type Cli, crashed } from "./program.js";

/** How OpenCode ends a step whose reply broke off. */
const brokenOff = new Set<string | undefined>(["unknown", "other"]);

/**
 * OpenCode's retries cannot be configured: it makes six attempts, even with no quota left, and waits as long as it
 * is told to. After a reply that breaks off it asks again at once, without end. It does report each failure, so it is
 * stopped at an exhausted quota or the third failure in a row.
 */
export function retryWatcher(): Invocation["hasSeenEnough"] {
  let failures = 0;
  return (stream, line) => {
    if (stream === "stderr") {
      const errors = loggedErrors(line);
      failures += errors.length;
      return failures >= 3 || errors.some((error) => limitIn(error) === "exhausted");
    }
    const { type, part } = parseOutput(eventSchema, line) ?? {};
    if (type === "step_finish") failures = brokenOff.has(part?.reason) ? failures + 1 : 0;
    return failures >= 3;
  };
}

function loggedErrors(log: string): string[] {
  const lines = log.split("\n").filter((line) => line.includes('message="stream error"'));
  return lines.flatMap((line) => / error\.error="(?:\w+: )?(.*)"/s.exec(line)?.[1] ?? []);
}

const tokensSchema = z.object({
  input: someAmount,
  output: someAmount,
  reasoning: someAmount,
  cache: maybe(z.object({ read: someAmount, write: someAmount })),
});

const errorDataSchema = z.object({
  message: someText,
  statusCode: someAmount,
  responseHeaders: maybe(z.record(z.string(), z.string())),
});

const eventSchema = z.object({
  type: someText,
  part: maybe(
    z.object({ messageID: someText, text: someText, reason: someText, cost: someAmount, tokens: maybe(tokensSchema) }),
  ),
  error: maybe(z.object({ name: someText, data: maybe(errorDataSchema) })),
});

export function replyFrom(opencode: Cli, exited: Exited, price: Price | undefined, isPriced: boolean): Reply {
  const events = parseEvents(eventSchema, exited.stdout);
  const steps = events.flatMap(({ type, part }) => (type === "step_finish" && part ? [part] : []));
  const calls = steps.map(({ tokens: { input = 0, output = 0, reasoning = 0, cache = {} } = {} }) => {
    const { read = 0, write = 0 } = cache;
    return { input: input + read + write, cacheRead: read, cacheWrite: write, output: output + reasoning };
  });
  const spend = spendOf(calls, price);
  if (isPriced) spend.costUsd ??= steps.reduce((total, step) => total + (step.cost ?? 0), 0);

  const last = steps.at(-1);
  const short = stoppedShort(last?.reason);
  if (short) return { ...short, spend };
  const error = events.findLast(({ type }) => type === "error")?.error;
  if (error) {
    const { message = `${error.name}`, statusCode, responseHeaders } = error.data ?? {};
    const status = error.name === "ProviderAuthError" ? 401 : statusCode;
    return {
      ...classify({ message, status, retryAfterMs: retryAfterIn(responseHeaders) }, opencode.loginRemedy),
      spend,
    };
  }
  const retried = last?.reason === "stop" ? undefined : loggedErrors(exited.stderr).at(-1);
  if (retried) return { kind: limitIn(retried) ?? "busy", reason: brief(retried), spend };
  if (exited.code !== 0 && brokenOff.has(last?.reason)) return { ...endedEarly, spend };
  const hasFinished = last && (exited.code === 0 || last.reason === "stop");
  if (!hasFinished) return { ...crashed(opencode, exited), spend };
  const texts = events.filter(({ type, part }) => type === "text" && part?.messageID === last.messageID);
  return { kind: "answered", text: texts.map(({ part }) => part?.text).join(""), spend };
}
