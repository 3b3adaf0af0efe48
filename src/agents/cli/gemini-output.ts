import { z } from "zod";
import type { Job } from "../../contract/job.js";
import { classify } from "../failure.js";
import { spendOf } from "../models.js";
import type { Exited } from "../process.js";
import type { Price } from "../settings.js";
import type { Reply } from "../types.js";
import { blocksIn, maybe, parseOutput, someAmount, someText } from "./json.js";
import { type Cli, crashed } from "./program.js";

const tokensSchema = z.object({ prompt: someAmount, cached: someAmount, candidates: someAmount, thoughts: someAmount });

const outputSchema = z.object({
  response: someText,
  stats: maybe(z.object({ models: maybe(z.record(z.string(), z.object({ tokens: maybe(tokensSchema) }))) })),
  error: maybe(z.object({ message: someText, code: maybe(z.union([z.number(), z.string()])) })),
});

const authExitCode = 41;

export function replyFrom(gemini: Cli, exited: Exited, job: Job, price: Price | undefined): Reply {
  // An error's JSON comes last on stderr, after any stack traces.
  const output =
    parseOutput(outputSchema, exited.stdout) ?? parseOutput(outputSchema, blocksIn(exited.stderr).at(-1)?.json);
  if (exited.code === authExitCode) {
    return classify({ message: output?.error?.message ?? exited.stderr, status: 401 }, gemini.loginRemedy);
  }
  if (!output || (!output.error && exited.code !== 0)) return crashed(gemini, exited);
  const calls = Object.values(output.stats?.models ?? {}).map(({ tokens = {} }) => ({
    input: tokens.prompt ?? 0,
    cacheRead: tokens.cached,
    output: (tokens.candidates ?? 0) + (tokens.thoughts ?? 0),
  }));
  const spend = output.stats && spendOf(calls, price);
  if (!output.error) return { kind: "answered", text: restoreQuotes(output.response ?? "", job), spend };
  const { message = "Gemini CLI gave no reason.", code } = output.error;
  const status = Number(code) >= 400 ? Number(code) : undefined;
  return { ...classify({ message, status }, gemini.loginRemedy), spend };
}

/**
 * `@./` or `@.)` names the empty folder itself. Once any `@path` resolves, Gemini CLI respaces all the others.
 * One that had a backslash already gets a second, so that it can be told apart afterwards.
 */
export function escapeFolder(prompt: string): string {
  return prompt.replace(/(?<!\\)@(?=(\.\/|\\\.)[./]*(?![\w./-])|\.[,;:!?()[\]{}"'`])|(?<=\\)@(?=\\?\.)/g, "\\@");
}

/** Undoes `escapeFolder` in the JSON of an answer, so that its quotes match the source. */
function restoreQuotes(answer: string, { prompt }: Job): string {
  return escapeFolder(prompt) === prompt ? answer : answer.replace(/\\\\@(?=(\\\\)?\.)/g, "@");
}
