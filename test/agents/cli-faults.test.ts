// Replies that break off, limits, and time running out, where the real CLIs differ.
import { expect, test } from "vitest";
import { claude } from "../../src/agents/cli/claude.js";
import { replyFrom as claudeReply } from "../../src/agents/cli/claude-output.js";
import { opencode } from "../../src/agents/cli/opencode.js";
import { replyFrom } from "../../src/agents/cli/opencode-output.js";
import { answerWith } from "../../src/agents/cli/program.js";
import { createAgent } from "../../src/agents/index.js";
import { runProgram } from "../../src/agents/process.js";
import { testWith } from "../support/needs.js";
import { goodAnswer, makeContext, makeJob, useEnvironment } from "./jobs.js";
import { startMockModel } from "./mock-model.js";
import { type CliName, cliEnvironment, clis } from "./real-clis.js";

async function ask(name: CliName, answer: Parameters<typeof startMockModel>[0], prompt = "Find the bugs.") {
  const mock = await startMockModel(answer);
  useEnvironment(cliEnvironment(name, mock));
  const agent = await createAgent({ name });
  return { reply: await agent.answer(makeJob({ prompt }), makeContext()), requests: mock.requests };
}

testWith(clis.opencode)("opencode is stopped when it keeps asking after replies that break off", async () => {
  const { reply } = await ask("opencode", () => ({ text: goodAnswer, rewrite: ([text]) => [text] }));
  expect(reply).toMatchObject({ kind: "busy", reason: "The server's reply ended before the model had finished." });
});

testWith(clis.claude)("claude's own short back-off does not pass for the provider's wait", async () => {
  const { reply } = await ask("claude", () => ({ status: 429, message: "Slow down" }));
  expect(reply).toMatchObject({ kind: "busy", retryAfterMs: undefined });
});

testWith(clis.claude)("claude's finished steps are counted when it dies", async () => {
  const mock = await startMockModel((_, { toolResults }) =>
    toolResults.length === 0 ? { tool: "Glob", input: { pattern: "*" } } : goodAnswer,
  );
  useEnvironment(cliEnvironment("claude", mock));
  const args = ["--print", "--output-format", "stream-json", "--verbose", "--tools", "Glob"];
  const run = await runProgram({ program: "claude", args, cwd: makeJob().cwd, env: process.env, stdin: "Go" }, 600_000);
  const stdout = run.kind === "exited" ? run.stdout.trimEnd().replace(/.*"type":"result".*/, "") : "";
  expect(claudeReply(claude, { kind: "exited", code: null, stdout, stderr: "" }, { name: "claude" })).toMatchObject({
    kind: "failed",
    spend: { inputTokens: 2000, outputTokens: 100 },
  });
});

testWith(clis.gemini)("gemini is not given a prompt that it would cut short", async () => {
  const { reply, requests } = await ask("gemini", () => goodAnswer, "é".repeat(2 ** 22));
  expect([reply, requests]).toEqual([{ kind: "failed", reason: "The prompt is too long. Gemini CLI reads 8 MB." }, []]);
});

const toolStep = [
  { type: "text", part: { messageID: "m", text: "Let me look." } },
  { type: "step_finish", part: { messageID: "m", reason: "tool-calls", tokens: { input: 7, output: 3 } } },
].map((event) => JSON.stringify(event));

test.each([
  ["crashes", "exit 1", "opencode exited with 1 and gave no answer."],
  ["prints without end", "yes", "opencode printed more than 64 MB."],
])("a CLI that %s after a step fails, and the step is counted", async (_, ending, reason) => {
  const args = ["-c", `printf '%s\\n' "$@"; ${ending} >&2`, "sh", ...toolStep];
  const answer = answerWith(
    opencode,
    { name: "opencode" },
    async () => ({ program: "/bin/sh", args, cwd: "/", env: process.env }),
    (exited) => replyFrom(opencode, exited, undefined, false),
  );
  expect(await answer(makeJob(), makeContext())).toEqual({
    kind: "failed",
    reason: expect.stringContaining(reason),
    spend: { inputTokens: 7, outputTokens: 3, costUsd: null },
  });
});

test("an argument too long for the system is an outcome", async () => {
  const invocation = { program: "/bin/sh", args: ["x".repeat(2 ** 22)], cwd: "/", env: {} };
  expect(await runProgram(invocation, 60_000)).toEqual({ kind: "not-started", reason: "spawn E2BIG" });
});
