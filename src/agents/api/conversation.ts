import { readFileSync } from "node:fs";
import type { ModelMessage, UserContent } from "ai";
import type { Job } from "../../contract/job.js";
import { classify, endedEarly, type Failure, stoppedShort } from "../failure.js";
import type { Tokens } from "../models.js";
import type { JobContext, Reply } from "../types.js";
import type { Endpoint } from "./providers.js";
import { estimateTokens, type Model, takeStep } from "./request.js";

const maxSteps = 40;
/** Past this share of the context, the rest is kept for the answer. */
const fullShare = 0.75;
const assumedContextTokens = 128_000;
const answerNow = "You can call no more tools. Give your final answer now, as the JSON that was asked for.";

/** Lets the model call tools until it answers. Adds each request's tokens to `calls`, or undefined if unreported. */
export async function converse(
  model: Model,
  job: Job,
  context: JobContext,
  calls: (Tokens | undefined)[],
): Promise<Reply> {
  const messages: ModelMessage[] = [{ role: "user", content: contentOf(job) }];
  let mustAnswer = false;
  for (;;) {
    const asked = { ...model };
    const step = await takeStep(asked, job, context, messages, mustAnswer);
    const { tokens } = step;
    if (tokens || step.kind === "finished") calls.push(tokens);
    context.signal.throwIfAborted();
    if (step.kind === "broken") {
      if (calls.length === 0 && askForLess(model, asked, step.failure)) continue;
      return failedReply(step.failure, model.endpoint);
    }

    const failure =
      stoppedShort(step.finishReason) ?? (calls.length === 1 ? droppedPrompt(model, job, tokens) : undefined);
    if (failure) return failure;
    const results = step.messages.filter(({ role }) => role === "tool");
    if (results.length === 0 && (step.finishReason === "other" || step.finishReason === "error")) return endedEarly;
    if (results.length === 0 || mustAnswer) return { kind: "answered", text: step.text };

    messages.push(...step.messages);
    const used = tokens ? tokens.input + tokens.output + estimateTokens(results) : estimateTokens(messages);
    mustAnswer = calls.length + 1 >= maxSteps || used > fullShare * (model.contextTokens ?? assumedContextTokens);
    if (mustAnswer) messages.push({ role: "user", content: answerNow });
  }
}

function contentOf({ prompt, images }: Job): UserContent {
  if (!images) return prompt;
  const parts = images.map((path) => ({ type: "image" as const, image: readFileSync(path), mediaType: "image/png" }));
  return [...parts, { type: "text", text: prompt }];
}

/** Drops from `model` what the provider refused in `asked`, unless another job has already. False if there is nothing. */
function askForLess(model: Model, asked: Model, { status, message }: Failure): boolean {
  const isInvalid = status === 400 || status === 422;
  if (asked.takesTools && /does not support tools|tools param requires|support tool use/i.test(message)) {
    model.takesTools = false;
  } else if (isInvalid && asked.efforts.length > 1 && /effort|thinking/i.test(message)) {
    if (model.efforts === asked.efforts) model.efforts = asked.efforts.slice(1);
  } else if (isInvalid && asked.outputTokens && /max_tokens/.test(message)) {
    model.outputTokens = undefined;
  } else return false;
  return true;
}

function failedReply(failure: Failure, { apiKey, keyVariable, baseURL }: Endpoint): Reply {
  const message = apiKey && apiKey.length >= 8 ? failure.message.replaceAll(apiKey, "[the key]") : failure.message;
  if (/ECONNREFUSED/.test(message)) {
    const reason = `Nothing is listening at ${new URL(baseURL).origin}.`;
    return { kind: "misconfigured", reason, remedy: "Start the model server, or correct baseUrl in your config." };
  }
  const remedy = keyVariable
    ? `Put a valid key in ${keyVariable}.`
    : "Name the key's variable with apiKeyEnv in your config.";
  return classify({ ...failure, message }, remedy);
}

/** Ollama cuts a prompt to its context without a word. Runs aside, no text has eight characters a token. */
function droppedPrompt({ endpoint }: Model, job: Job, tokens: Tokens | undefined): Reply | undefined {
  if (endpoint.provider !== "ollama" || !tokens || tokens.input < 1000) return undefined;
  if (job.prompt.replace(/(\W)(?=\1)/g, "").length < tokens.input * 8) return undefined;
  const reason = `The server read only ${tokens.input} tokens of the prompt. Raise its context, or set contextTokens.`;
  return { kind: "failed", reason };
}
