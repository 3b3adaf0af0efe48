import { brief, classify, limitIn, retryAfterIn, stoppedShort } from "../failure.js";
import { spendOf } from "../models.js";
import type { Exited, Invocation } from "../process.js";
import type { Price } from "../settings.js";
import type { Reply } from "../types.js";
import { parseEvents } from "./json.js";
import { type Cli, crashed } from "./program.js";

/**
 * OpenCode's retries cannot be configured: it makes six attempts, even with no quota left, and waits as long as it
 * is told to. It does log each failure, so it is stopped at an exhausted quota or the third failure in a row.
 */
export function retryWatcher(): Invocation["hasSeenEnough"] {
  let failures = 0;
  return (stream, text) => {
    const errors = stream === "stderr" ? loggedErrors(text) : [];
    failures = stream === "stdout" ? 0 : failures + errors.length;
    return failures >= 3 || errors.some((error) => limitIn(error) === "exhausted");
  };
}

function loggedErrors(log: string): string[] {
  return [...log.matchAll(/message="stream error".* error\.error="(?:\w+: )?(.*)"/g)].map(([, error = ""]) => error);
}

interface Event {
  type?: string;
  part?: {
    messageID?: string;
    text?: string;
    reason?: string;
    cost?: number;
    tokens?: { input?: number; output?: number; reasoning?: number; cache?: { read?: number; write?: number } };
  };
  error?: { name?: string; data?: { message?: string; statusCode?: number; responseHeaders?: Record<string, string> } };
}

export function replyFrom(opencode: Cli, exited: Exited, price: Price | undefined, isPriced: boolean): Reply {
  const events = parseEvents<Event>(exited.stdout);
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
  if (!last) return crashed(opencode, exited);
  const texts = events.filter(({ type, part }) => type === "text" && part?.messageID === last.messageID);
  return { kind: "answered", text: texts.map(({ part }) => part?.text).join(""), spend };
}
