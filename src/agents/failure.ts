import { stripVTControlCharacters } from "node:util";
import type { Reply } from "./types.js";

export interface Failure {
  message: string;
  /** The HTTP status, where it is known. */
  status?: number;
  retryAfterMs?: number;
}

const quota =
  /insufficient[_ ](quota|credits?|balance|funds)|quota (is |has been |was )?(exceeded|exhausted|reached)|(exceeded|exhausted|out of|reached) (\w+ ){0,3}(quota|credits?)\b|credit balance|usage[_ ]limits?|hit your (\w+ )?limit|spend(ing)? (limit|cap)/i;
/** Google words a limit per minute just as it words a limit per day. */
const shortQuota = /per[ _-]?(minute|second)/i;
const rateLimit = /rate[ _-]?limit|too many requests|overloaded|\b(HTTP|status|error|code)\W{0,3}429\b/i;
const tooLong =
  /(prompt|input|request) (is )?too (long|large)|context[_ ](length|window|size)|exceeds the maximum number of tokens/i;
const refusal = /content[_ ]filter|(usage|content|cyber)[_ ]polic|flagged (as|for)/i;
const noLogin = /not logged in|api[_ -]?key (is )?(not valid|invalid|missing)|(invalid|incorrect) (x-)?api[_ -]?key/i;
const noModel =
  /model[_ ]?not[_ ]?found|requested entity was not found|(unknown|invalid|no such|not a valid) model|\bmodels?\b.{0,100}(not found|not exist|is not supported when|retired|deprecated|decommissioned|no longer)/i;
const badEffort = /\b(reasoning[._ ])?effort\b|thinking[._ ]?(level|budget)|support thinking/i;
const lostConnection =
  /ECONN|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|EPIPE|fetch failed|socket|(cannot|unable to) connect|connection (error|refused|reset|closed|failed)|error sending request|stream disconnected|timed out|terminated|high demand|at capacity/i;

/** Sorts a provider's error by what the engine should do next. `loginRemedy` says how to fix a refused credential. */
export function classify({ message, status, retryAfterMs }: Failure, loginRemedy: string): Reply {
  const reason = brief(status && !message.includes(`${status}`) ? `HTTP ${status}: ${message}` : message);
  if (status === 402 || saysQuota(message)) return { kind: "exhausted", reason };
  if (status === 413 || tooLong.test(message)) return { kind: "failed", reason: `The prompt is too long. ${reason}` };
  if (refusal.test(message)) return { kind: "failed", reason: `The model refused. ${reason}` };
  if (status === 408 || status === 429 || (status ?? 0) >= 500 || rateLimit.test(message)) {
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
  if (saysQuota(output)) return "exhausted";
  return rateLimit.test(output) || (quota.test(output) && shortQuota.test(output)) ? "busy" : undefined;
}

function saysQuota(message: string): boolean {
  return quota.test(message) && !shortQuota.test(message);
}

/** The wait that a message asks for, as in "try again in 1.5s" or "Retry-After: 20". */
export function waitIn(message: string): number | undefined {
  const match = /(?:try again in|retry in|retry[- ]after:?|retryDelay\W+) ?(\d+(?:\.\d+)?) ?(ms|m)?/i.exec(message);
  if (!match) return undefined;
  const unit = match[2]?.toLowerCase();
  return Math.ceil(Number(match[1]) * (unit === "ms" ? 1 : unit === "m" ? 60_000 : 1000));
}

/** Reads Retry-After, in seconds or as a date, from headers with lower-case names. */
export function retryAfterIn(headers: Record<string, string> | undefined): number | undefined {
  const value = headers?.["retry-after"];
  if (!value) return undefined;
  const wait = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

/** One line of bounded length, fit for a report. */
export function brief(text: string): string {
  const line = stripVTControlCharacters(text).replace(/\s+/g, " ").trim();
  return line.length > 600 ? `${line.slice(0, 300)} … ${line.slice(-300)}` : line;
}

/** By the AI SDK's finish reason. A cut-off answer is not passed on: what it leaves out would look clean. */
export function stoppedShort(finishReason: string | undefined): Reply | undefined {
  if (finishReason === "content-filter") return { kind: "failed", reason: "The model refused." };
  if (finishReason === "length")
    return { kind: "failed", reason: "The answer was cut off at the model's token limit." };
  return undefined;
}
