// Whole audits through the built CLI, with each real agent CLI and each api provider, against the loopback mock.
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { cli, hunted } from "../support/cli.js";
import { git, makeFolder, makeRepository, writeFiles } from "../support/folders.js";
import { bubblewrap, testWith } from "../support/needs.js";
import { agentSettingsFiles, planted } from "./configured-repository.js";
import { type MockAnswer, type MockModel, type MockRequest, startMockModel } from "./mock-model.js";
import { bareEnvironment, cliEnvironment, cliNames, clis, madeUpKey } from "./real-clis.js";

const quote = "return a - b; // See @notes.txt and $deploy.";
const source = `/** The sum of two numbers. */\nexport function add(a, b) {\n  ${quote}\n}\n`;

/** The hunter uses one of redhanded's tools before it answers: `read_source`, unless it has its own way to read. */
function playRoles(prompt: string, { tools, toolResults }: MockRequest): MockAnswer {
  const role = /# You are the (\w+)/.exec(prompt)?.[1];
  if (role === "hunter") {
    if (toolResults.length > 0) return JSON.stringify({ findings: [hunted("src/add.js", 3, quote)] });
    if (tools.some((name) => /^(Read|read|exec)$/.test(name))) {
      return { tool: "try_script", input: { language: "sh", source: "cat src/add.js" } };
    }
    return { tool: "read_source", input: { path: "src/add.js" } };
  }
  const ruling = {
    verdict: role === "skeptic" ? "stands" : "bug",
    severity: "high",
    confidence: "high",
    reason: "It subtracts.",
  };
  return JSON.stringify({ rulings: [{ id: /"id": ?"([^"]+)"/.exec(prompt)?.[1], ...ruling }] });
}

async function expectWholeAudit(mock: MockModel, env: Record<string, string>, flags: string[]) {
  const traces = makeFolder();
  const root = makeRepository({ ...agentSettingsFiles(traces), "src/add.js": source, "notes.txt": planted });

  const run = await cli(root, ["audit", "src/add.js", "--no-prove", ...flags], { env, extendEnv: false });

  expect(run.exitCode, run.stderr).toBe(0);
  const turns = mock.requests.length;
  expect(run.json).toMatchObject({
    status: "complete",
    files: [{ file: "src/add.js", outcome: "reviewed" }],
    findings: [{ file: "src/add.js", startLine: 3, quote, status: "confirmed" }],
    usage: { inputTokens: turns * 1000, outputTokens: turns * 50 },
  });
  expect(mock.requests[1].toolResults).toEqual([expect.stringContaining("The sum of two numbers.")]);
  expect(JSON.stringify(mock.requests)).not.toContain(planted);
  expect(readdirSync(traces)).toEqual([]);
  expect(git(root, "status", "--porcelain")).toBe("?? BUG_REPORT.md");
}

for (const name of cliNames) {
  testWith(clis[name], bubblewrap)(`${name} completes an audit`, async () => {
    const mock = await startMockModel(playRoles);
    await expectWholeAudit(mock, cliEnvironment(name, mock), ["--agent", name]);
  });
}

test.each(["anthropic/claude-opus-5", "openai/gpt-6-sol", "google/gemini-3.7-flash", "house/model"])(
  "api completes an audit with %s",
  async (model) => {
    const mock = await startMockModel(playRoles);
    const env = bareEnvironment(mock);
    const config = { agents: { api: { baseUrl: mock.url, apiKeyEnv: "TEAM_KEY" } } };
    writeFiles(env.HOME, { ".config/redhanded/config.json": JSON.stringify(config) });
    await expectWholeAudit(mock, { ...env, TEAM_KEY: madeUpKey }, ["--agent", "api", "--model", model]);
  },
);
