import {
  APICallError,
  type FinishReason,
  jsonSchema,
  type LanguageModel,
  type LanguageModelUsage,
  type ModelMessage,
  Output,
  RetryError,
  streamText,
  tool,
} from "ai";
import { bounds, megabyte } from "../../contract/bounds.js";
import { messageOf } from "../../contract/errors.js";
import type { Job } from "../../contract/job.js";
import { type Failure, retryAfterIn } from "../failure.js";
import type { Tokens } from "../models.js";
import { strictSchema } from "../strict-schema.js";
import type { JobContext } from "../types.js";
import type { Endpoint, Options } from "./providers.js";

/** What the provider refuses is dropped from here, for every job. */
export interface Model {
  endpoint: Endpoint;
  client: LanguageModel;
  contextTokens?: number;
  outputTokens?: number;
  /** The first is in use. */
  efforts: Options[];
  takesTools: boolean;
}

export type Step =
  /** `tokens` is undefined where the server reports none. */
  | { kind: "finished"; text: string; finishReason: FinishReason; messages: ModelMessage[]; tokens?: Tokens }
  /** `tokens` is an estimate, and undefined where the reply never began. */
  | { kind: "broken"; failure: Failure; tokens?: Tokens };

const charactersPerToken = 3;
/** A stream frames each token in some hundreds of bytes, so it may be longer than the reply that it carries. */
const streamBytes = 4 * bounds.replyBytes;
const tooLarge = `The reply is larger than ${bounds.replyBytes / megabyte} MB.`;
/** How some OpenAI-compatible servers say "stop". The SDK does not know them. */
const otherStops = /^(eos|eos_token|end_turn|stop_sequence)$/i;

// The SDK would print its warnings on stdout and stderr, which belong to the caller.
globalThis.AI_SDK_LOG_WARNINGS ??= false;

/** One request to the model, and the tool calls that it asks for. */
export async function takeStep(
  model: Model,
  job: Job,
  context: JobContext,
  messages: ModelMessage[],
  mustAnswer: boolean,
): Promise<Step> {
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
  const overflow = new AbortController();
  let error: unknown;
  let received: number | undefined;
  const result = streamText({
    model: model.client,
    messages,
    ...(tools.length > 0 && { tools: Object.fromEntries(tools), toolChoice: mustAnswer ? "none" : "auto" }),
    output: schema && Output.object({ schema: jsonSchema(schema) }),
    maxOutputTokens: model.outputTokens,
    providerOptions: { [protocol.id]: { ...protocol.options?.(job.id), ...model.efforts[0] } },
    // The engine retries a job. Retrying here saves the steps that are already paid for.
    maxRetries: messages.length > 1 ? 2 : 0,
    abortSignal: AbortSignal.any([signal, overflow.signal]),
    onChunk: ({ chunk }) => {
      received =
        (received ?? 0) + Buffer.byteLength("text" in chunk ? chunk.text : "delta" in chunk ? chunk.delta : "");
      if (received > bounds.replyBytes) overflow.abort();
    },
    onError: (event) => {
      error ??= event.error;
    },
  });
  try {
    const [step] = await result.steps;
    if (step && error === undefined && !overflow.signal.aborted) {
      const finishReason = otherStops.test(step.rawFinishReason ?? "") ? "stop" : step.finishReason;
      const { text, response, usage } = step;
      return { kind: "finished", text, finishReason, messages: response.messages, tokens: tokensIn(usage) };
    }
  } catch (thrown) {
    error ??= thrown;
  }
  const failure = overflow.signal.aborted ? { message: tooLarge } : failureIn(error);
  if (received === undefined) return { kind: "broken", failure };
  // Providers charge for a reply that breaks off, but report usage only at its end.
  const tokens = { input: estimateTokens(messages), output: Math.ceil(received / charactersPerToken) };
  return { kind: "broken", failure, tokens };
}

/** Of the text alone: an image's bytes say nothing of its tokens. */
export function estimateTokens(messages: ModelMessage[]): number {
  const text = JSON.stringify(messages, (key, value) => (key === "image" ? undefined : value));
  return Math.ceil(text.length / charactersPerToken);
}

/** `fetch`, but a body that goes on without end breaks off. */
export const boundedFetch: typeof fetch = async (input, init) => {
  const response = await fetch(input, init);
  if (!response.body) return response;
  let room = response.ok ? streamBytes : bounds.replyBytes;
  const meter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      room -= chunk.length;
      if (room < 0) controller.error(new Error(tooLarge));
      else controller.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(meter), response);
};

function failureIn(thrown: unknown): Failure {
  const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  if (APICallError.isInstance(error)) {
    // The body also has the error's code and the parameter at fault.
    const message = error.responseBody || `${error.message} ${error.cause ? messageOf(error.cause) : ""}`;
    return { message, status: error.statusCode, retryAfterMs: retryAfterIn(error.responseHeaders) };
  }
  if (error instanceof Error) return { message: error.message };
  if (error === undefined || error === null) return { message: "The stream ended without a reply." };
  // An error in the middle of a stream arrives as the provider's own object.
  const { statusCode, code, type } = error as Record<string, unknown>;
  const stated = [statusCode, code].map(Number).find((status) => status >= 400 && status < 600);
  const isServers = [code, type].some((name) => name === "api_error" || name === "server_error");
  return { message: JSON.stringify(error), status: stated ?? (isServers ? 500 : undefined) };
}

function tokensIn({ inputTokens, outputTokens, inputTokenDetails }: LanguageModelUsage): Tokens | undefined {
  if (inputTokens === undefined || outputTokens === undefined) return undefined;
  const { cacheReadTokens: cacheRead, cacheWriteTokens: cacheWrite } = inputTokenDetails;
  return { input: inputTokens, output: outputTokens, cacheRead, cacheWrite };
}
