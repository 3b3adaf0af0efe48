// The real AI SDK and its providers, against the loopback mock.
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { type AgentSettings, createAgent } from "../../src/agents/index.js";
import type { Tool } from "../../src/agents/types.js";
import { goodAnswer, makeContext, makeJob, useEnvironment } from "./jobs.js";
import { type MockAnswer, startMockModel } from "./mock-model.js";
import { madeUpKey } from "./real-clis.js";

const shout: Tool = {
  name: "shout",
  description: "Shouts a word.",
  input: z.object({ word: z.string(), times: z.number().optional() }),
  async run({ word }) {
    if (word === "throw") throw new Error("Too hoarse");
    return `${word}`.toUpperCase();
  },
};
const callShout = { tool: "shout", input: { word: "hello" } };

async function setUp(model: string, answer: Parameters<typeof startMockModel>[0], more: Partial<AgentSettings> = {}) {
  const mock = await startMockModel(answer);
  useEnvironment({ TEAM_KEY: madeUpKey });
  const agent = await createAgent({ name: "api", model, baseUrl: mock.url, apiKeyEnv: "TEAM_KEY", ...more });
  const ask = (prompt = "Find the bugs.", signal = new AbortController().signal) =>
    agent.answer(makeJob({ prompt }), makeContext({ tools: [shout], signal }));
  return { agent, ask, mock, requests: mock.requests };
}

const firstRequests = {
  "anthropic/claude-opus-5": {
    thinking: { type: "adaptive" },
    output_config: { effort: "max" },
    cache_control: { type: "ephemeral" },
  },
  "openai/gpt-6-sol": {
    reasoning: { effort: "max" },
    store: false,
    prompt_cache_key: "job-1",
    text: { format: { strict: true } },
  },
  "google/gemini-3.7-flash": { generationConfig: { thinkingConfig: { thinkingLevel: "high" } } },
  "openrouter/vendor/model": { model: "vendor/model", reasoning_effort: "high" },
};

describe.each(Object.keys(firstRequests))("%s", (model) => {
  test("calls a tool, answers, and counts tokens and cost", async () => {
    const prices = { [model]: { input: 10, output: 100, cachedInput: 1 } };
    const { agent, ask, requests } = await setUp(
      model,
      (_, { toolResults }) => (toolResults[0] ? goodAnswer : callShout),
      { prices },
    );

    expect(await ask()).toEqual({
      kind: "answered",
      text: goodAnswer,
      spend: { inputTokens: 2000, outputTokens: 100, costUsd: 0.0228 },
    });
    expect(agent.measures).toEqual({ tokens: true, cost: true });
    expect(requests[0]).toMatchObject({ prompt: "Find the bugs.", tools: ["shout"], body: firstRequests[model] });
    expect(JSON.stringify(requests[0].headers)).toContain(madeUpKey);
    expect(requests[1].toolResults).toEqual([expect.stringContaining("HELLO")]);
  });

  test("gets an answer from a model that would call tools for ever", async () => {
    const { agent, ask, requests } = await setUp(model, (prompt) =>
      prompt.includes("final answer") ? goodAnswer : callShout,
    );

    expect(await ask()).toEqual({
      kind: "answered",
      text: goodAnswer,
      spend: { inputTokens: 40_000, outputTokens: 2000, costUsd: null },
    });
    expect(agent.measures.cost).toBe(false);
    const { tool_choice, toolConfig } = requests.at(-1).body;
    expect(JSON.stringify(tool_choice ?? toolConfig)).toMatch(/"none"/i);
  });

  test.each<[string, MockAnswer, object]>([
    [
      "a bad key",
      { status: 401, message: `Bad key ${madeUpKey}` },
      {
        kind: "misconfigured",
        reason: expect.stringContaining("Bad key [the key]"),
        remedy: "Put a valid key in TEAM_KEY.",
      },
    ],
    [
      "a retired model",
      { status: 404, message: "model: old" },
      { kind: "misconfigured", remedy: expect.stringContaining("--model") },
    ],
    [
      "a rate limit",
      { status: 429, message: "Slow down", headers: { "retry-after": "7" } },
      { kind: "busy", retryAfterMs: 7000 },
    ],
    ["no quota", { status: 429, message: "Sorry", code: "insufficient_quota" }, { kind: "exhausted" }],
    ["a server error", { status: 503, message: "Oops" }, { kind: "busy" }],
    ["a long prompt", { status: 400, message: "Over the maximum context length" }, { kind: "failed" }],
    [
      "a refusal",
      { text: "No.", stop: "refusal" },
      { kind: "failed", reason: "The model refused.", spend: { inputTokens: 1000 } },
    ],
    [
      "a cut-off answer",
      { text: '{"findings":[', stop: "length" },
      { kind: "failed", reason: expect.stringContaining("cut off") },
    ],
    ["prose", "No JSON here.", { kind: "answered", text: "No JSON here." }],
  ])("sorts %s in one request", async (_, answer, reply) => {
    const { ask, requests } = await setUp(model, () => answer);
    expect(await ask()).toMatchObject(reply);
    expect(requests).toHaveLength(1);
  });
});

test("steps down to the highest effort that the model takes, and remembers it", async () => {
  const refusal = { status: 400, message: "Unsupported value for 'reasoning.effort'." };
  const answer = (_, { body }) => (body.reasoning.effort === "high" ? goodAnswer : refusal);
  const { ask, requests } = await setUp("openai/gpt-5", answer);
  expect([(await ask()).kind, (await ask()).kind]).toEqual(["answered", "answered"]);
  expect(requests.map(({ body }) => body.reasoning.effort)).toEqual(["max", "xhigh", "high", "high"]);

  const chosen = await setUp("openai/gpt-5", answer, { effort: "max" });
  expect(await chosen.ask()).toMatchObject({ kind: "misconfigured", remedy: expect.stringContaining("--effort") });
});

test("jobs in flight all go on without tools when the model has none", async () => {
  const { ask } = await setUp("ollama/small", (_, { tools }) =>
    tools[0] ? { status: 400, message: "small does not support tools" } : goodAnswer,
  );
  expect(await Promise.all([ask(), ask()])).toMatchObject([{ text: goodAnswer }, { text: goodAnswer }]);
});

test("tells the model of a bad tool call, and goes on", async () => {
  const script = [
    { tool: "shout", input: { word: 1 } },
    { tool: "whisper", input: {} },
    { tool: "shout", input: { word: "throw" } },
  ];
  const { ask, requests } = await setUp(
    "ollama/small",
    (_, { toolResults }) => script[toolResults.length] ?? goodAnswer,
  );
  expect(await ask()).toMatchObject({ text: goodAnswer });
  expect(requests[3].toolResults).toEqual(
    ["Invalid input", "unavailable tool", "Too hoarse"].map((text) => expect.stringContaining(text)),
  );
});

test("asks for the answer when the context is nearly full, and fails a model that ignores that", async () => {
  const { agent, ask, requests } = await setUp("ollama/small", () => callShout, { contextTokens: 1200 });
  expect(agent.contextTokens).toBe(1200);
  expect(await ask()).toMatchObject({ kind: "failed", reason: expect.stringContaining("tool call") });
  expect(requests).toHaveLength(2);
});

test("a passing error in mid-job does not lose the steps already paid for", async () => {
  const script: MockAnswer[] = [
    callShout,
    { status: 429, message: "Slow down", headers: { "retry-after": "0" } },
    goodAnswer,
  ];
  const { ask } = await setUp("ollama/small", () => script.shift());
  expect(await ask()).toMatchObject({ text: goodAnswer, spend: { inputTokens: 2000 } });
});

test("an answer to a prompt that Ollama cut short does not count", async () => {
  const { ask } = await setUp("ollama/small", () => goodAnswer);
  expect(await ask("let a = b;\n".repeat(400))).toMatchObject({ kind: "answered" });
  expect(await ask("let a = b;\n".repeat(4000))).toMatchObject({
    kind: "failed",
    reason: expect.stringContaining("read only 1000 tokens"),
  });
});

test("rejects when interrupted, and fails at the time limit", async () => {
  const interrupt = new AbortController();
  const hang = () => new Promise<never>(() => interrupt.abort(new Error("Interrupted")));
  await expect((await setUp("ollama/small", hang)).ask("Go", interrupt.signal)).rejects.toThrow("Interrupted");
  expect(await (await setUp("ollama/small", hang, { timeoutMinutes: 0.002 })).ask()).toMatchObject({
    kind: "failed",
    reason: "The model did not answer within 0.002 minutes (timeoutMinutes).",
  });
});

test("a server that is not running is the user's to start", async () => {
  const { ask, mock } = await setUp("house/small", () => goodAnswer);
  await mock.stop();
  expect(await ask()).toMatchObject({ kind: "misconfigured", reason: `Nothing is listening at ${mock.url}.` });
});

test("a tier with no model takes the strongest one named", async () => {
  useEnvironment({ ANTHROPIC_API_KEY: madeUpKey });
  const agent = await createAgent({
    name: "api",
    models: { fast: "anthropic/claude-haiku-4-5", standard: "anthropic/claude-opus-5-5" },
  });
  expect(agent.model("strong")).toBe("anthropic/claude-opus-5-5");
  expect(agent).toMatchObject({
    contextTokens: 200_000,
    measures: { cost: true },
    payer: "the API key in ANTHROPIC_API_KEY, at api.anthropic.com",
  });
});

test.each<[Partial<AgentSettings>, string]>([
  [{}, "The `api` agent needs a model."],
  [{ model: "opus" }, 'The model "opus" names no provider.'],
  [{ model: "antropic/opus" }, 'There is no provider "antropic".'],
  [{ model: "google/any" }, "There is no API key for google."],
  [{ model: "ollama/any", apiKeyEnv: "TEAM_KEY" }, "TEAM_KEY, which apiKeyEnv names, is not set."],
  [
    { models: { fast: "a/m", strong: "b/m" }, baseUrl: "http://127.0.0.1:1" },
    "One baseUrl or apiKeyEnv cannot serve several providers.",
  ],
])("%j is a usage error", async (settings, problem) => {
  useEnvironment({});
  await expect(createAgent({ name: "api", ...settings })).rejects.toMatchObject({ name: "UsageError", problem });
});

test.each<[string, string, (events: ReturnType<typeof JSON.parse>[]) => (object | string)[]]>([
  ["house/small", "no finish", ([text]) => [text]],
  ["house/small", "a gateway's error", ([text]) => [text, { error: { code: 502, message: "Upstream broke" } }]],
  ["openai/gpt-6-sol", "no finish", (events) => events.slice(0, 3)],
  [
    "openai/gpt-6-sol",
    "a server error",
    (events) => [
      ...events.slice(0, 3),
      { type: "error", sequence_number: 4, error: { type: "server_error", code: "server_error", message: "Oops" } },
    ],
  ],
  [
    "anthropic/claude-opus-5",
    "a server error",
    (events) => [...events.slice(0, 3), { type: "error", error: { type: "api_error", message: "Oops" } }],
  ],
  [
    "google/gemini-3.7-flash",
    "a garbled tool call",
    ([{ candidates }]) => [{ candidates: [{ ...candidates[0], finishReason: "MALFORMED_FUNCTION_CALL" }] }],
  ],
])("%s is tried again after a stream with %s", async (model, _, rewrite) => {
  const { ask } = await setUp(model, () => ({ text: goodAnswer, rewrite }));
  expect(await ask()).toMatchObject({ kind: "busy" });
});

test("a reply that breaks off is paid for by an estimate, and a refused request is free", async () => {
  const script: MockAnswer[] = [
    { text: "x".repeat(300), rewrite: ([text]) => [text] },
    { status: 500, message: "Oops" },
  ];
  const { ask } = await setUp("house/small", () => script.shift());
  expect((await ask("x".repeat(2970))).spend).toMatchObject({ inputTokens: 1000, outputTokens: 100 });
  expect((await ask()).spend).toMatchObject({ inputTokens: 0, outputTokens: 0 });
});

test("a server may have its own word for stopping", async () => {
  const rewrite = ([text]) => [text, { choices: [{ index: 0, delta: {}, finish_reason: "eos" }] }];
  const { ask } = await setUp("house/small", () => ({ text: goodAnswer, rewrite }));
  expect(await ask()).toMatchObject({ kind: "answered", text: goodAnswer });
});

test.each([
  ["text", { choices: [{ index: 0, delta: { content: "x".repeat(2 ** 20) } }] }],
  ["padding", `{"choices":[]}\n\n: ${"x".repeat(2 ** 20)}`],
])("a stream of endless %s is cut off", async (_, event) => {
  function* rewrite() {
    for (;;) yield event;
  }
  const { ask } = await setUp("house/small", () => ({ text: "", rewrite }));
  expect(await ask()).toMatchObject({ kind: "failed", reason: expect.stringContaining("larger than 64 MB") });
});

test("a model that the SDK does not know gets room to answer, unless its server refuses that", async () => {
  const { ask, requests } = await setUp(
    "anthropic/house",
    (_, { body }) => (body.max_tokens > 8192 ? { status: 400, message: "max_tokens: too large" } : goodAnswer),
    { effort: "high" },
  );
  expect(await ask()).toMatchObject({ kind: "answered" });
  expect(requests.map(({ body }) => body.max_tokens)).toEqual([32_000, 4096]);
});

test("an effort is a budget for a Gemini model that takes no level", async () => {
  const { ask, requests } = await setUp("google/gemini-2.5-pro", () => goodAnswer, { effort: "medium" });
  await ask();
  expect(requests[0].body.generationConfig.thinkingConfig).toEqual({ thinkingBudget: 16_384 });
});
