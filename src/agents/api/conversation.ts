import { readFileSync } from "node:fs";
import {
  APICallError,
  jsonSchema,
  type LanguageModel,
  type LanguageModelUsage,
  type ModelMessage,
  Output,
  RetryError,
  streamText,
  tool,
  type UserContent,
} from "ai";
import { messageOf } from "../../contract/errors.js";
import type { Job } from "../../contract/job.js";
import { classify, type Failure, retryAfterIn, stoppedShort } from "../failure.js";
import type { Tokens } from "../models.js";
import { strictSchema } from "../strict-schema.js";
import type { JobContext, Reply } from "../types.js";
import type { Endpoint, Options } from "./providers.js";

export interface Model {
  endpoint: Endpoint;
  client: LanguageModel;
  contextTokens?: number;
  /** The first is in use. It is dropped, for every job, when the provider refuses it. */
  efforts: Options[];
  /** False once the server has said that this model cannot call tools. */
  takesTools: boolean;
}

const maxSteps = 40;
/** Past this share of the context, the rest is kept for the answer. */
const fullShare = 0.75;
const assumedContextTokens = 128_000;
const charactersPerToken = 3;
const answerNow = "You can call no more tools. Give your final answer now, as the JSON that was asked for.";

// The SDK would print its warnings on stdout and stderr, which belong to the caller.
globalThis.AI_SDK_LOG_WARNINGS ??= false;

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
    const { efforts, takesTools } = model;
    const step = await takeStep(model, job, context, messages, mustAnswer);
    context.signal.throwIfAborted();
    if (step.failure) {
      const { status, message } = step.failure;
      if (calls.length > 0) return failedReply(step.failure, model.endpoint);
      if (takesTools && /does not support tools|tools param requires|support tool use/i.test(message)) {
        model.takesTools = false;
      } else if (efforts.length > 1 && (status === 400 || status === 422) && /effort|thinking/i.test(message)) {
        if (model.efforts === efforts) model.efforts = efforts.slice(1);
      } else return failedReply(step.failure, model.endpoint);
      continue;
    }

    const tokens = tokensIn(step.usage);
    calls.push(tokens);
    const failure =
      stoppedShort(step.finishReason) ?? (calls.length === 1 ? droppedPrompt(model, job, tokens) : undefined);
    if (failure) return failure;
    const results = step.messages.filter(({ role }) => role === "tool");
    if (results.length === 0 && step.finishReason === "other") {
      return { kind: "busy", reason: "The server's reply ended before the model had finished." };
    }
    if (results.length === 0 || mustAnswer) return { kind: "answered", text: step.text };

    messages.push(...step.messages);
    const used = tokens ? tokens.input + tokens.output + estimate(results) : estimate(messages);
    mustAnswer = calls.length + 1 >= maxSteps || used > fullShare * (model.contextTokens ?? assumedContextTokens);
    if (mustAnswer) messages.push({ role: "user", content: answerNow });
  }
}

function contentOf({ prompt, images }: Job): UserContent {
  if (!images) return prompt;
  const parts = images.map((path) => ({ type: "image" as const, image: readFileSync(path), mediaType: "image/png" }));
  return [...parts, { type: "text", text: prompt }];
}

async function takeStep(model: Model, job: Job, context: JobContext, messages: ModelMessage[], mustAnswer: boolean) {
  const { protocol } = model.endpoint;
  const { signal } = context;
  const tools = (model.takesTools ? context.tools : []).map(({ name, description, input, run }) => [
    name,
    tool({
      description,
      inputSchema: input,
      strict: protocol.id === "openai" ? false : undefined,
      execute: (args) => run(args, signal),
    }),
  ]);
  // Only OpenAI takes a schema beside tools for every model. Elsewhere the prompt carries it.
  const schema = protocol.id === "openai" ? strictSchema(job.schema) : undefined;
  let error: unknown;
  const result = streamText({
    model: model.client,
    messages,
    ...(tools.length > 0 && { tools: Object.fromEntries(tools), toolChoice: mustAnswer ? "none" : "auto" }),
    output: schema && Output.object({ schema: jsonSchema(schema) }),
    providerOptions: { [protocol.id]: { ...protocol.options?.(job.id), ...model.efforts[0] } },
    // The engine retries a job. Retrying here saves the steps that are already paid for.
    maxRetries: messages.length > 1 ? 2 : 0,
    abortSignal: signal,
    onError: (event) => {
      error ??= event.error;
    },
  });
  try {
    const [step] = await result.steps;
    if (step && error === undefined) {
      return { text: step.text, finishReason: step.finishReason, usage: step.usage, messages: step.response.messages };
    }
  } catch (thrown) {
    error ??= thrown;
  }
  return { failure: failureIn(error) };
}

function failureIn(thrown: unknown): Failure {
  const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  if (APICallError.isInstance(error)) {
    // The body also has the error's code and the parameter at fault.
    const message = error.responseBody || `${error.message} ${error.cause ? messageOf(error.cause) : ""}`;
    return { message, status: error.statusCode, retryAfterMs: retryAfterIn(error.responseHeaders) };
  }
  // An error in the middle of a stream arrives as the provider's own object.
  return { message: error instanceof Error ? error.message : JSON.stringify(error ?? "The server sent nothing.") };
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
  if (job.prompt.replace(/(\W)\1+/g, "$1").length < tokens.input * 8) return undefined;
  const reason = `The server read only ${tokens.input} tokens of the prompt. Raise its context, or set contextTokens.`;
  return { kind: "failed", reason };
}

function tokensIn({ inputTokens, outputTokens, inputTokenDetails }: LanguageModelUsage): Tokens | undefined {
  if (inputTokens === undefined || outputTokens === undefined) return undefined;
  const { cacheReadTokens: cacheRead, cacheWriteTokens: cacheWrite } = inputTokenDetails;
  return { input: inputTokens, output: outputTokens, cacheRead, cacheWrite };
}

function estimate(messages: ModelMessage[]): number {
  return JSON.stringify(messages).length / charactersPerToken;
}
