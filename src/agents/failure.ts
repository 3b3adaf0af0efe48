import { stripVTControlCharacters } from "node:util";
import type { Reply } from "./types.js";

export interface Failure {
  message: string;
  /** The HTTP status, where it is known. */
  status?: number;
  retryAfterMs?: number;
}

const quota =
  /insufficient[_ ](quota|credits?|balance|funds)|quota (is |has been |was )?(exceeded|exhausted|reached)|(exceeded|exhausted|out of|reached) (\w+ ){0,3}(quota|credits?)\b|credit balance|(?<!not your )usage[_ ]limits?|(hit|you.ve reached) your (?!rate )(\w+ )?limit|spend(ing)? (limit|cap)|out of (extra )?usage|exhausted your capacity|(seat type|plan) does(n.t| not) include|plan, upgrade to/i;
/** Google words a limit per minute just as it words a limit per day, and asks for a short wait after either. */
const shortQuota = /per[ _-]?(minute|second)/i;
const lastingQuota = /per[ _-]?day|daily|limit: 0(?!\.?\d)/i;
const longestShortWaitMs = 2 * 60_000;
const rateLimit =
  /rate[ _-]?limit|too many requests|limiting requests|overloaded|\b(HTTP|status|error|code)\W{0,3}429\b/i;
const tooLong =
  /(prompt|input|request) (is )?too (long|large)|context[_ ](length|window|size)|exceeds the maximum (number of tokens|length)/i;
const refusal = /content[_ ]filter|(usage|content|cyber)[_ ]polic|flagged (as|for)|policy violation|blocked due to/i;
const noLogin =
  /not logged in|api[_ -]?key (is )?(not valid|invalid|missing)|(invalid|incorrect) (x-)?api[_ -]?key|login expired|token (has been |was )?revoked|token could not be refreshed/i;
const noModel =
  /model[_ ]?not[_ ]?found|requested entity was not found|(unknown|invalid|no such|not a valid) model|\bmodels?\b.{0,100}(not found|not exist|is not supported when|retired|deprecated|decommissioned|no longer)/i;
const badEffort = /\b(reasoning[._ ])?effort\b|thinking[._ ]?(level|budget)|support thinking/i;
const lostConnection =
  /ECONN|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|EPIPE|fetch failed|socket|(cannot|unable to) connect|connection (error|refused|reset|closed|failed)|error sending request|stream disconnected|timed out|terminated|high demand|at capacity|capacity (is )?unavailable|stream ended without|empty or malformed response|transient|server had an error|error occurred while processing/i;

/** Sorts a provider's error by what the engine should do next. `loginRemedy` says how to fix a refused credential. */
export function classify({ message, status, retryAfterMs }: Failure, loginRemedy: string): Reply {
  const reason = brief(status && !message.includes(`${status}`) ? `HTTP ${status}: ${message}` : message);
  const limit = limitIn(message);
  if (status === 402 || limit === "exhausted") return { kind: "exhausted", reason };
  if (status === 413 || tooLong.test(message)) return { kind: "failed", reason: `The prompt is too long. ${reason}` };
  if (refusal.test(message)) return { kind: "failed", reason: `The model refused. ${reason}` };
  if (status === 408 || status === 429 || (status ?? 0) >= 500 || limit === "busy") {
    return { kind: "busy", reason, retryAfterMs: retryAfterMs ?? waitIn(message) };
  }
  if (status === 404 || noModel.test(message)) {
    return { kind: "misconfigured", reason, remedy: "Name a model that this account and server offer, with --model." };
  }
  if (status === 401 || status === 403 || noLogin.test(message)) {
    return { kind: "misconfigured", reason, remedy: loginRemedy };
  }
  if (status === 400 && badEffort.test(message)) {
    return { kind: "misconfigured", reason, remedy: "Name an effort that this model offers, with --effort." };
  }
  return lostConnection.test(message) ? { kind: "busy", reason } : { kind: "failed", reason };
}

/** For text that may say anything: only a plain statement of a limit counts. */
export function limitIn(output: string): "exhausted" | "busy" | undefined {
  if (!quota.test(output)) return rateLimit.test(output) ? "busy" : undefined;
  const passes = shortQuota.test(output) || (waitIn(output) ?? Number.POSITIVE_INFINITY) <= longestShortWaitMs;
  return passes && !lastingQuota.test(output) ? "busy" : "exhausted";
}

const asksToWait = /(?:try again in|retry in|(?:retry|reset)[- ]after:?|retryDelay\W{1,10}) ?(?=\d)/i;
const amounts = /(\d{1,12}(?:\.\d+)?) ?(ms|milli|[dhms])?[a-z]*(?:,? (?:and )?)?/giy;
const unitMs: Record<string, number> = { ms: 1, milli: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** The wait that a message asks for, as in "try again in 1m30.5s" or "Retry-After: 20". */
export function waitIn(message: string): number | undefined {
  const asked = asksToWait.exec(message);
  if (!asked) return undefined;
  const start = asked.index + asked[0].length;
  let wait = 0;
  for (const { 1: amount, 2: unit, index } of message.slice(start, start + 100).matchAll(amounts)) {
    if (unit || index === 0) wait += Number(amount) * (unitMs[unit?.toLowerCase() ?? "s"] ?? 0);
    if (!unit) break;
  }
  return Math.ceil(wait);
}

/** Reads Retry-After, in seconds or as a date, or OpenAI's finer one, from headers with lower-case names. */
export function retryAfterIn(headers: Record<string, string> | undefined): number | undefined {
  const { "retry-after": given = "", "retry-after-ms": finer = "" } = headers ?? {};
  const waits = [Number(finer || Number.NaN), Number(given || Number.NaN) * 1000, Date.parse(given) - Date.now()];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

/** One line of bounded length, fit for a report. */
export function brief(text: string): string {
  const ends = text.length > 8000 ? `${text.slice(0, 4000)} … ${text.slice(-4000)}` : text;
  const line = stripVTControlCharacters(ends).replace(/\s+/g, " ").trim();
  return line.length > 600 ? `${line.slice(0, 300)} … ${line.slice(-300)}` : line;
}

export const endedEarly: Reply = { kind: "busy", reason: "The server's reply ended before the model had finished." };

/** By the AI SDK's finish reason. A cut-off answer is not passed on: what it leaves out would look clean. */
export function stoppedShort(finishReason: string | undefined): Reply | undefined {
  if (finishReason === "content-filter") return { kind: "failed", reason: "The model refused." };
  if (finishReason === "length")
    return { kind: "failed", reason: "The answer was cut off at the model's token limit." };
  return undefined;
}
