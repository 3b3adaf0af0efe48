// Logins, models and efforts, where the real CLIs differ.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type AgentSettings, createAgent, probeAgents } from "../../src/agents/index.js";
import { makeFolder, projectRoot, writeFiles } from "../support/folders.js";
import { testWith } from "../support/needs.js";
import { goodAnswer, makeContext, makeJob, useEnvironment } from "./jobs.js";
import { startMockModel } from "./mock-model.js";
import {
  bareEnvironment,
  type CliName,
  cliEnvironment,
  cliNames,
  clis,
  madeUpKey,
  opencodeConfig,
} from "./real-clis.js";

/** Answers one job as a user with these files at home and these variables. `$URL` in either is the mock's. */
async function answerAs(settings: AgentSettings, home: Record<string, string>, variables: Record<string, string> = {}) {
  const mock = await startMockModel(() => goodAnswer);
  const fill = (value: object) => JSON.parse(JSON.stringify(value).replaceAll("$URL", mock.url));
  const env = bareEnvironment(mock, settings.name as CliName);
  writeFiles(env.HOME, fill(home));
  useEnvironment({ ...env, ...fill(variables) });
  const agent = await createAgent(fill(settings));
  const reply = await agent.answer(makeJob(), makeContext());
  expect(reply).toMatchObject({ kind: "answered", text: goodAnswer });
  return { agent, reply, ...mock.requests[0] };
}

const claudeLogin = {
  ".claude/.credentials.json": JSON.stringify({
    claudeAiOauth: {
      accessToken: "stored-login",
      expiresAt: 4e12,
      scopes: ["user:inference"],
      subscriptionType: "max",
    },
  }),
};

testWith(clis.claude)("claude names the credential that it sends", async () => {
  const settings = { name: "claude", baseUrl: "$URL" } as const;
  const login = await answerAs(settings, claudeLogin);
  expect(login.agent.payer).toBe("the Claude Code login (claude.ai; costs are list prices)");
  expect(login.headers.authorization).toBe("Bearer stored-login");

  const both = await answerAs(settings, claudeLogin, { ANTHROPIC_API_KEY: madeUpKey });
  expect(both.agent.payer).toBe("the API key in ANTHROPIC_API_KEY, not a Claude login");
  expect([both.headers["x-api-key"], both.headers.authorization]).toEqual([madeUpKey, undefined]);
});

testWith(clis.claude)("claude keeps the gateway and key helper of the user's own settings", async () => {
  const own = JSON.stringify({ apiKeyHelper: "echo from-helper", env: { ANTHROPIC_BASE_URL: "$URL" } });
  const { agent, headers } = await answerAs({ name: "claude" }, { ...claudeLogin, ".claude/settings.json": own });
  expect(agent.payer).toBe("the key from apiKeyHelper, not a Claude login");
  expect(headers["x-api-key"]).toBe("from-helper");
});

testWith(clis.claude)("claude maps tiers to models, and passes on an answer that its own check rejects", async () => {
  const partlyGood = '{"findings":[{"title":1},{"title":"Sound"}]}';
  const mock = await startMockModel(() => partlyGood);
  useEnvironment(cliEnvironment("claude", mock));
  const agent = await createAgent({ name: "claude" });
  for (const [tier, family] of [
    ["fast", "haiku"],
    ["standard", "sonnet"],
    ["strong", "opus"],
  ] as const) {
    expect(await agent.answer(makeJob({ tier }), makeContext())).toMatchObject({ kind: "answered", text: partlyGood });
    expect(mock.requests.at(-1).body.model).toContain(family);
  }
});

testWith(clis.claude)("claude puts no other model in place of a retired one that the user named", async () => {
  const model = "claude-opus-4-8";
  const mock = await startMockModel((_, { body }) =>
    body.model === model ? { status: 404, message: `model: ${model}`, code: "not_found_error" } : goodAnswer,
  );
  useEnvironment(cliEnvironment("claude", mock));
  const reply = await (await createAgent({ name: "claude", model })).answer(makeJob(), makeContext());
  expect(reply).toMatchObject({ kind: "misconfigured", reason: expect.stringContaining(model) });
});

testWith(clis.codex)("codex names the credential that it sends", async () => {
  const settings = { name: "codex", baseUrl: "$URL/v1" } as const;
  const stored = { ".codex/auth.json": JSON.stringify({ OPENAI_API_KEY: "stored-key" }) };
  const login = await answerAs(settings, stored);
  expect([login.agent.payer, login.headers.authorization]).toEqual([
    "the API key stored by `codex login`",
    "Bearer stored-key",
  ]);

  const both = await answerAs(settings, stored, { CODEX_API_KEY: madeUpKey });
  expect(both.agent.payer).toBe("the API key in CODEX_API_KEY, not a Codex login");
  expect(both.headers.authorization).toBe(`Bearer ${madeUpKey}`);
});

testWith(clis.codex)("codex sends a ChatGPT login", async () => {
  const claims = {
    exp: 4e9,
    "https://api.openai.com/auth": { chatgpt_account_id: "account", chatgpt_plan_type: "pro" },
  };
  const token = `e30.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.c2ln`;
  const tokens = { id_token: token, access_token: token, refresh_token: "unused", account_id: "account" };
  const { agent, headers } = await answerAs(
    { name: "codex", baseUrl: "$URL/v1" },
    {
      ".codex/auth.json": JSON.stringify({ auth_mode: "chatgpt", tokens, last_refresh: new Date() }),
      ".codex/config.toml": 'chatgpt_base_url = "$URL"',
    },
  );
  expect([agent.payer, headers.authorization]).toEqual(["the ChatGPT login", `Bearer ${token}`]);
});

testWith(clis.codex)("codex keeps the provider of the user's own config", async () => {
  const config = `model = "house"\nmodel_provider = "gate"\n[model_providers.gate]\nname = "Gate"\nbase_url = "$URL/v1"\nexperimental_bearer_token = "gate-key"\nhttp_headers = { "x-team" = "red" }`;
  const prices = { house: { input: 10, output: 100, cachedInput: 1 } };
  const { agent, reply, headers, body } = await answerAs({ name: "codex", prices }, { ".codex/config.toml": config });
  expect(agent.payer).toBe(`the "gate" provider in Codex's config`);
  expect([headers.authorization, headers["x-team"], body.model]).toEqual(["Bearer gate-key", "red", "house"]);
  expect(reply.spend.costUsd).toBe(0.0114);
});

testWith(clis.codex)("codex uses the highest effort that the model has, and refuses one that it lacks", async () => {
  const settings = { name: "codex", baseUrl: "$URL/v1", model: "gpt-5.5" } as const;
  const { body } = await answerAs(settings, {}, { CODEX_API_KEY: madeUpKey });
  expect(body.reasoning.effort).toBe("xhigh");
  await expect(createAgent({ name: "codex", model: "gpt-5.5", effort: "max" })).rejects.toThrow(
    'gpt-5.5 has no effort "max".\nChoose one of: low, medium, high, xhigh.',
  );
});

testWith(clis.opencode)("opencode names the credential that it sends", async () => {
  const { agent, headers, body } = await answerAs(
    { name: "opencode", model: "anthropic/claude-opus-5", baseUrl: "$URL/v1" },
    { ".local/share/opencode/auth.json": JSON.stringify({ anthropic: { type: "api", key: "stored-key" } }) },
    { ANTHROPIC_API_KEY: madeUpKey },
  );
  expect([agent.payer, headers["x-api-key"]]).toEqual(["OpenCode's stored login for anthropic", "stored-key"]);
  expect([agent.contextTokens, body.output_config.effort]).toEqual([1_000_000, "max"]);
});

testWith(clis.opencode)("opencode never picks a model by itself, and rejects an unknown one at the start", async () => {
  const mock = await startMockModel(() => goodAnswer);
  const env = bareEnvironment(mock, "opencode");
  writeFiles(env.HOME, {
    ".config/opencode/opencode.json": JSON.stringify({ provider: opencodeConfig(mock).provider }),
  });
  useEnvironment(env);
  await expect(createAgent({ name: "opencode" })).rejects.toThrow("No model is named for OpenCode");
  await expect(createAgent({ name: "opencode", model: "mock/old" })).rejects.toThrow("OpenCode has no model mock/old");
});

testWith(clis.gemini)(
  "gemini takes a named key over a login, and gives an older model its largest budget",
  async () => {
    const { agent, headers, body } = await answerAs(
      { name: "gemini", model: "gemini-2.5-pro", baseUrl: "$URL", apiKeyEnv: "TEAM_KEY" },
      { ".gemini/settings.json": '// Mine\n{ "security": { "auth": { "selectedType": "oauth-personal" } } }' },
      { TEAM_KEY: madeUpKey },
    );
    expect([agent.payer, headers["x-goog-api-key"]]).toEqual([
      "the API key in TEAM_KEY, not a Google login",
      madeUpKey,
    ]);
    expect(body.generationConfig.thinkingConfig).toEqual({ includeThoughts: true, thinkingBudget: 32768 });
    process.env.GEMINI_API_KEY = madeUpKey;
    expect((await createAgent({ name: "gemini" })).payer).toBe("the Google login, not an API key");
  },
);

testWith(clis.gemini)("gemini's quotes match code that seems to name its working folder", async () => {
  const code = '\t@param  a\\b @./ ?(@.) [@\\.] @.name @"." @../x';
  const mock = await startMockModel((prompt) => JSON.stringify({ quote: prompt.split("CODE:")[1].trimEnd() }));
  useEnvironment(cliEnvironment("gemini", mock));
  const reply = await (await createAgent({ name: "gemini" })).answer(
    makeJob({ prompt: `CODE:${code}` }),
    makeContext(),
  );
  expect(reply).toMatchObject({ text: JSON.stringify({ quote: code }) });
});

testWith(...Object.values(clis))("the probe reports versions and logins, and asks no model", async () => {
  const mock = await startMockModel(() => goodAnswer);
  useEnvironment({ ...bareEnvironment(mock, ...cliNames), CODEX_API_KEY: madeUpKey });
  const pinned = JSON.parse(readFileSync(join(projectRoot, "test/tools/agents/package.json"), "utf8")).dependencies;
  const logins = { claude: "no", codex: "yes", opencode: "unknown", gemini: "no" };

  expect(await probeAgents()).toMatchObject([
    ...cliNames.map((name) => ({ name, installed: true, version: pinned[clis[name].name], login: logins[name] })),
    { name: "api", login: "no" },
  ]);
  expect([mock.requests, mock.refusedHosts]).toEqual([[], []]);

  delete process.env.CODEX_API_KEY;
  for (const name of ["claude", "codex", "gemini"] as const) {
    await expect(createAgent({ name })).rejects.toThrow(`\`${name}\` is not logged in.`);
  }
});

test("a CLI that is not installed is a usage error, and the probe says how to get it", async () => {
  useEnvironment({ PATH: makeFolder(), HOME: makeFolder(), DEEPSEEK_API_KEY: madeUpKey });
  await expect(createAgent({ name: "codex" })).rejects.toMatchObject({
    name: "UsageError",
    problem: "`codex` is not on PATH.",
    remedy: "Install Codex: npm install -g @openai/codex",
  });
  expect(await probeAgents()).toMatchObject([
    ...cliNames.map((name) => ({ name, installed: false, remedy: expect.stringContaining("npm install -g") })),
    { name: "api", login: "yes", detail: "found DEEPSEEK_API_KEY; needs --model provider/model" },
  ]);
});

testWith(clis.codex)("codex sends a named key to the provider of the user's profile", async () => {
  const config = `profile = "work"\n[profiles.work]\nmodel = "house"\nmodel_provider = "gate"\n[model_providers.gate]\nname = "Gate"\nbase_url = "$URL/v1"\nexperimental_bearer_token = "old-key"`;
  const settings = { name: "codex", apiKeyEnv: "TEAM_KEY" } as const;
  const { headers, body } = await answerAs(settings, { ".codex/config.toml": config }, { TEAM_KEY: madeUpKey });
  expect([headers.authorization, body.model]).toEqual([`Bearer ${madeUpKey}`, "house"]);
});

testWith(clis.codex)("baseUrl redirects Codex's local provider, and is refused for its cloud one", async () => {
  const settings = { name: "codex", baseUrl: "$URL/v1", model: "house" } as const;
  await answerAs(settings, { ".codex/config.toml": 'model_provider = "lmstudio"' });
  await expect(answerAs(settings, { ".codex/config.toml": 'model_provider = "amazon-bedrock"' })).rejects.toThrow(
    "baseUrl cannot redirect",
  );
});

testWith(clis.opencode)("opencode gets a key that is not named for its provider, and shares none", async () => {
  const settings = { name: "opencode", model: "zai/glm-4.6", baseUrl: "$URL/v1" } as const;
  const { headers } = await answerAs(settings, {}, { ZHIPU_API_KEY: madeUpKey });
  expect(headers.authorization).toBe(`Bearer ${madeUpKey}`);
  await expect(
    createAgent({ name: "opencode", models: { fast: "a/m", strong: "b/m" }, apiKeyEnv: "ZHIPU_API_KEY" }),
  ).rejects.toThrow("cannot serve several providers");
});

testWith(clis.opencode)("opencode keeps a key named for its provider, and one gateway serves several", async () => {
  const models = { fast: "zai/glm-4.6", standard: "zai/glm-4.6", strong: "zhipuai/glm-4.6" };
  const options = { options: { apiKey: "{env:ZAI_API_KEY}" } };
  const files = { ".config/opencode/opencode.json": JSON.stringify({ provider: { zai: options, zhipuai: options } }) };
  const settings = { name: "opencode", models, baseUrl: "$URL/v1" } as const;
  const { headers } = await answerAs(settings, files, { ZAI_API_KEY: madeUpKey });
  expect(headers.authorization).toBe(`Bearer ${madeUpKey}`);
});

testWith(clis.codex)("the probe goes by the user's settings", async () => {
  useEnvironment({ ...bareEnvironment(await startMockModel(() => goodAnswer), "codex"), TEAM_KEY: madeUpKey });
  const probes = await probeAgents({ codex: { apiKeyEnv: "TEAM_KEY" }, api: { model: "ollama/small" } });
  expect(probes.filter(({ installed }) => installed)).toMatchObject([
    { name: "codex", login: "yes", detail: "would use the API key in TEAM_KEY, not a Codex login" },
    { name: "api", login: "yes", detail: "would use ollama/small" },
  ]);
});
