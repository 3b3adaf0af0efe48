// The real agent CLIs from test/tools/agents, each set up as a user whose only model is the mock.
import { existsSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { makeFolder, writeFiles } from "../support/folders.js";
import { npmTool } from "../support/needs.js";
import type { MockModel } from "./mock-model.js";

export const clis = {
  claude: npmTool("agents", "@anthropic-ai/claude-code"),
  codex: npmTool("agents", "@openai/codex"),
  opencode: npmTool("agents", "opencode-ai"),
  gemini: npmTool("agents", "@google/gemini-cli"),
};
export type CliName = keyof typeof clis;
export const cliNames = Object.keys(clis) as CliName[];

export const madeUpKey = ["made", "up", "key"].join("-");

/** What a CLI may need beside itself. Nothing else is on its PATH, so no other agent can be found there. */
const systemPrograms = ["git", "sh", "bash", "env", "cat", "bwrap", "prlimit", "rg"];

/** A whole environment: a new home, no credential, and the mock as the proxy, which refuses every other host. */
export function bareEnvironment(mock: MockModel, ...installed: CliName[]): Record<string, string> {
  const bin = makeFolder();
  symlinkSync(process.execPath, join(bin, "node"));
  for (const name of installed) symlinkSync(join(clis[name].modules, ".bin", name), join(bin, name));
  for (const name of systemPrograms) {
    const found = process.env.PATH.split(delimiter)
      .map((folder) => join(folder, name))
      .find(existsSync);
    if (found) symlinkSync(found, join(bin, name));
  }
  return {
    PATH: bin,
    // OpenCode would install its plugin kit.
    HOME: makeFolder({ ".npmrc": "offline=true\n" }),
    TMPDIR: makeFolder(),
    HTTP_PROXY: mock.url,
    HTTPS_PROXY: mock.url,
    NO_PROXY: "127.0.0.1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
  };
}

/** `bareEnvironment`, with this CLI logged in to the mock. */
export function cliEnvironment(name: CliName, mock: MockModel): Record<string, string> {
  const env = bareEnvironment(mock, name);
  if (name === "claude") return { ...env, ANTHROPIC_BASE_URL: mock.url, ANTHROPIC_API_KEY: madeUpKey };
  if (name === "gemini") return { ...env, GOOGLE_GEMINI_BASE_URL: mock.url, GEMINI_API_KEY: madeUpKey };
  if (name === "codex") {
    writeFiles(env.HOME, { ".codex/config.toml": `openai_base_url = "${mock.url}/v1"\n` });
    return { ...env, CODEX_API_KEY: madeUpKey };
  }
  writeFiles(env.HOME, { ".config/opencode/opencode.json": JSON.stringify(opencodeConfig(mock)) });
  return env;
}

export function opencodeConfig(mock: MockModel) {
  const variants = { low: { reasoningEffort: "low" }, high: { reasoningEffort: "high" } };
  const models = { m: { variants, cost: { input: 10, output: 100, cache_read: 1 } } };
  const options = { baseURL: `${mock.url}/v1`, apiKey: madeUpKey };
  return { model: "mock/m", provider: { mock: { npm: "@ai-sdk/openai-compatible", options, models } } };
}
