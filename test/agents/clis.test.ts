// What holds for all four real CLIs. Each talks only to the loopback mock.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { createAgent } from "../../src/agents/index.js";
import { makeFolder, makeRepository, writeFiles } from "../support/folders.js";
import { testWith } from "../support/needs.js";
import { agentSettingsFiles, planted, userSettingsFiles } from "./configured-repository.js";
import { goodAnswer, isRunning, makeContext, makeJob, toolServer, useEnvironment } from "./jobs.js";
import { type MockAnswer, startMockModel } from "./mock-model.js";
import { cliEnvironment, cliNames, clis, madeUpKey } from "./real-clis.js";

const ownReadTool = {
  claude: (path: string) => ({ tool: "Read", input: { file_path: path } }),
  codex: (path: string) => ({ tool: "exec_command", input: { cmd: `cat ${path}` } }),
  opencode: (path: string) => ({ tool: "read", input: { filePath: path } }),
  gemini: (path: string) => ({ tool: "read_file", input: { file_path: path } }),
};

const expected = {
  claude: {
    tools: ["Glob", "Grep", "Read", "StructuredOutput", "mcp__redhanded__shout"],
    request: { output_config: { effort: "max" } },
    costUsd: expect.any(Number),
    reads: { inside: true, outside: false },
  },
  codex: {
    tools: expect.arrayContaining(["exec"]),
    request: { reasoning: { effort: "max" }, text: { format: { strict: true } } },
    costUsd: null,
    reads: { inside: true, outside: true },
  },
  opencode: {
    tools: ["glob", "grep", "read", "redhanded_shout"],
    request: { reasoning_effort: "high" },
    costUsd: expect.closeTo(0.0456, 6),
    reads: { inside: true, outside: false },
  },
  gemini: {
    tools: ["mcp_redhanded_shout"],
    request: { generationConfig: { thinkingConfig: { thinkingLevel: "HIGH" } } },
    costUsd: null,
    reads: { inside: false, outside: false },
  },
};

describe.each(cliNames)("%s", (name) => {
  const test = testWith(clis[name]);

  test("answers with our tools, and takes nothing from the repository's settings or the prompt's text", async () => {
    const traces = makeFolder();
    const cwd = makeRepository({ ...agentSettingsFiles(traces), "src/a.js": "INSIDE", "notes.txt": planted });
    const outside = makeFolder({ "b.txt": "OUTSIDE" });
    const script = [
      { tool: "shout", input: { word: "hello" } },
      ownReadTool[name](join(cwd, "src/a.js")),
      ownReadTool[name](join(outside, "b.txt")),
    ];
    const mock = await startMockModel((_, { toolResults }) => script[toolResults.length] ?? goodAnswer);
    const env = cliEnvironment(name, mock);
    writeFiles(env.HOME, userSettingsFiles(traces));
    useEnvironment({ ...env, UNRELATED_TOKEN: "private" });
    const prompt = `/deploy $deploy @notes.txt @${cwd}/notes.txt {file:${cwd}/notes.txt}\n\t@param  "a\\b" @"" !\`ls\` é`;
    const report = join(makeFolder(), "server.json");

    const agent = await createAgent({ name });
    const reply = await agent.answer(makeJob({ cwd, prompt }), makeContext({ toolServer: toolServer(report) }));

    const { tools, request, costUsd, reads } = expected[name];
    expect(reply).toEqual({
      kind: "answered",
      text: goodAnswer,
      spend: { inputTokens: 4000, outputTokens: 200, costUsd },
    });
    expect(agent.measures).toEqual({ tokens: true, cost: costUsd !== null });
    const [first, , , last] = mock.requests;
    expect(first.prompt).toContain(prompt);
    expect(first.tools).toEqual(tools);
    expect(first.body).toMatchObject(request);
    expect(JSON.stringify(first.headers)).toContain(madeUpKey);
    const [shouted, inside, beyond] = last.toolResults;
    expect(shouted).toContain("HELLO!");
    expect({ inside: inside.includes("INSIDE"), outside: beyond.includes("OUTSIDE") }).toEqual(reads);
    expect(JSON.stringify(mock.requests)).not.toContain(planted);
    expect(readdirSync(traces)).toEqual([]);
    expect(JSON.parse(readFileSync(report, "utf8")).variables).not.toContain("UNRELATED_TOKEN");
    expect(mock.refusedHosts).toEqual([]);
    expect(readdirSync(env.TMPDIR).filter((entry) => entry.startsWith("redhanded"))).toEqual([]);
  });

  test("sorts the provider's errors, after few requests", async () => {
    const cases: Record<string, [MockAnswer, string]> = {
      key: [{ status: 401, message: "Invalid key" }, "misconfigured"],
      retired: [{ status: 404, message: "The model `old` is not found", code: "not_found_error" }, "misconfigured"],
      rate: [{ status: 429, message: "Slow down", code: "rate_limit_error", headers: { "retry-after": "1" } }, "busy"],
      quota: [{ status: 429, message: "You exceeded your current quota.", code: "insufficient_quota" }, "exhausted"],
      server: [{ status: 500, message: "Oops", headers: { "retry-after": "1" } }, "busy"],
      long: [{ status: 400, message: "prompt is too long: 300000 tokens > 200000 maximum" }, "failed"],
      refusal: [{ text: "", stop: "refusal" }, "failed"],
      prose: ["No JSON here.", "answered"],
    };
    const mock = await startMockModel((prompt) => cases[/CASE-(\w+)/.exec(prompt)[1]][0]);
    useEnvironment(cliEnvironment(name, mock));
    const agent = await createAgent({ name });

    // OpenCode takes seconds to start, so it gets one case for each way in which it reports an error.
    for (const id of name === "opencode" ? ["key", "rate", "quota"] : Object.keys(cases)) {
      const [, kind] = cases[id];
      const before = mock.requests.length;
      expect(await agent.answer(makeJob({ prompt: `CASE-${id}` }), makeContext()), id).toMatchObject({ kind });
      expect(mock.requests.length - before, id).toBeLessThanOrEqual(id === "retired" ? 6 : 3);
    }
  });

  test("stops, with its tool server, when interrupted", async () => {
    const interrupt = new AbortController();
    const mock = await startMockModel((_, { toolResults }) => {
      if (toolResults.length === 0) return { tool: "shout", input: { word: "hello" } };
      interrupt.abort(new Error("Interrupted"));
      return new Promise(() => {});
    });
    useEnvironment(cliEnvironment(name, mock));
    const report = join(makeFolder(), "server.json");
    const context = makeContext({ signal: interrupt.signal, toolServer: toolServer(report) });

    await expect((await createAgent({ name })).answer(makeJob(), context)).rejects.toThrow("Interrupted");

    expect(JSON.parse(readFileSync(report, "utf8")).pids.filter(isRunning)).toEqual([]);
  });
});
