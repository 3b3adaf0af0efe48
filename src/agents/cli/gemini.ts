import { existsSync } from "node:fs";
import { mkdir, symlink, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { megabyte } from "../../contract/bounds.js";
import { UsageError } from "../../contract/errors.js";
import { type Tier, tiers } from "../../contract/job.js";
import { budgetShares, modelFor, priceOf, thinkingBudgetOf } from "../models.js";
import { type AgentSettings, namedKey } from "../settings.js";
import type { JobContext } from "../types.js";
import { googleCloudLogin, keepVariables } from "./environment.js";
import { escapeFolder, replyFrom } from "./gemini-output.js";
import { parseSettings } from "./json.js";
import { answerWith, type Cli, readUserFile, serverName, toolTimeoutMs } from "./program.js";

/**
 * Gemini CLI loads GEMINI.md from any folder that it may read, and expands `@path` there, with no way to turn either
 * off. So it is never given the repository: it reads through the tool server. It also gets a home of its own,
 * holding links to the user's login, which keeps out their hooks and keeps jobs out of their history.
 */
export const gemini: Cli = {
  name: "gemini",
  installRemedy: "Install Gemini CLI: npm install -g @google/gemini-cli",
  loginRemedy: "Run `gemini` and sign in, or set GEMINI_API_KEY to a valid key.",

  async login(_program, settings) {
    const { env, authType } = credentials(settings);
    if (authType === undefined) {
      return { state: existsSync(join(userFolder(), ".env")) ? "unknown" : "no", payer: "the key in ~/.gemini/.env" };
    }
    if (authType === "oauth-personal") {
      const stored = existsSync(join(userFolder(), "oauth_creds.json"));
      return { state: stored ? "yes" : "unknown", payer: "the Google login, not an API key" };
    }
    if (authType !== "gemini-api-key") return { state: "unknown", payer: `the user's ${authType} credentials` };
    if (!env.GEMINI_API_KEY) return { state: "unknown", payer: "the API key that Gemini CLI has stored" };
    return { state: "yes", payer: `the API key in ${settings.apiKeyEnv ?? "GEMINI_API_KEY"}, not a Google login` };
  },

  async create(program, settings) {
    const effort = settings.effort ?? "high";
    if (!budgetShares.has(effort)) {
      const remedy = `Choose one of: ${[...budgetShares.keys()].join(", ")}.`;
      throw new UsageError(`Gemini has no effort "${effort}".`, remedy);
    }
    const { env, authType } = credentials(settings);
    const model = (tier: Tier) => modelFor(settings, tier) ?? "";
    const priceAt = (tier: Tier) => priceOf(settings, model(tier));
    return {
      name: "gemini",
      access: "reads the audited snapshot only through redhanded's tools; no shell, writes or web access",
      measures: { tokens: true, cost: tiers.every(priceAt) },
      takesTools: true,
      contextTokens: settings.contextTokens,
      effort,
      model,
      answer: answerWith(
        gemini,
        settings,
        async (job, { toolServer }, scratch) => {
          const stdin = `The repository is not in your working directory. Only your tools can read it.\n\n${escapeFolder(job.prompt)}`;
          if (Buffer.byteLength(stdin) > stdinBytes) {
            return { kind: "failed", reason: `The prompt is too long. Gemini CLI reads ${stdinBytes / megabyte} MB.` };
          }
          const name = model(job.tier);
          const thinkingBudget = thinkingBudgetOf(name, effort);
          const thinkingConfig = thinkingBudget ? { thinkingBudget } : { thinkingLevel: effort.toUpperCase() };
          const override = { match: { model: name }, modelConfig: { generateContentConfig: { thinkingConfig } } };
          const policyFile = await makeHome(scratch.root, {
            ...quietSettings,
            security: { auth: { selectedType: authType } },
            modelConfigs: { customOverrides: [override] },
            mcpServers: serverFor(toolServer),
          });
          return {
            program,
            args: ["--output-format=json", `--model=${name}`, "--policy", policyFile, "--extensions", "none"],
            env: { ...env, ...switches, GEMINI_CLI_HOME: scratch.root },
            cwd: scratch.empty,
            stdin,
          };
        },
        (exited, job) => replyFrom(gemini, exited, job, priceAt(job.tier)),
      ),
    };
  },
};

/** Gemini CLI would drop the rest of a longer prompt, and answer as if it had read it all. */
const stdinBytes = 8 * megabyte;

/** The workspace that is trusted is the empty folder. */
const switches = { GEMINI_CLI_TRUST_WORKSPACE: "true", GEMINI_CLI_NO_RELAUNCH: "true", NO_BROWSER: "true" };

const quietSettings = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 2 },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  // Findings repeat their keys, which can pass for a loop; and a model at its highest effort is slow to start.
  model: { disableLoopDetection: true, requestTimeoutMs: 600_000 },
  context: { includeDirectoryTree: false, fileFiltering: { enableRecursiveFileSearch: false } },
  tools: { useRipgrep: false },
  skills: { enabled: false },
  hooksConfig: { enabled: false },
  experimental: { enableAgents: false },
};

const policy = `
[[rule]]
toolName = "*"
decision = "deny"
priority = 900

[[rule]]
mcpName = "${serverName}"
toolName = "*"
decision = "allow"
priority = 950
`;

const loginFiles = ["oauth_creds.json", "google_accounts.json", "gemini-credentials.json", ".env"];

function userFolder(): string {
  return join(process.env.GEMINI_CLI_HOME || homedir(), ".gemini");
}

/** Returns the policy's path. */
async function makeHome(home: string, settings: object): Promise<string> {
  const folder = join(home, ".gemini");
  await mkdir(folder);
  await writeFile(join(folder, "settings.json"), JSON.stringify(settings));
  for (const name of loginFiles) {
    if (existsSync(join(userFolder(), name))) await symlink(join(userFolder(), name), join(folder, name));
  }
  // Ends the search for a .env before it reaches the shared temporary folder.
  await writeFile(join(home, ".env"), "");
  const policyFile = join(home, "policy.toml");
  await writeFile(policyFile, policy);
  return policyFile;
}

function serverFor(server: JobContext["toolServer"]) {
  return server ? { [serverName]: { ...server, timeout: toolTimeoutMs } } : {};
}

function credentials(settings: AgentSettings) {
  type Own = { security: { auth?: { selectedType?: string } } };
  const own = readUserFile<Own>(join(userFolder(), "settings.json"), parseSettings);
  const env = keepVariables(process.env, [
    googleCloudLogin,
    /^(GEMINI_(API_KEY\w*|CLI_CUSTOM_HEADERS|FORCE_\w+_STORAGE)|GOOGLE_(API_KEY|GENAI_\w+|(GEMINI|VERTEX)_BASE_URL))$/,
  ]);
  if (settings.baseUrl) env.GOOGLE_GEMINI_BASE_URL = settings.baseUrl.replace(/\/v1beta\/?$/, "");
  const key = namedKey(settings);
  if (key) return { env: { ...env, GEMINI_API_KEY: key }, authType: "gemini-api-key" };
  return { env, authType: own.security?.auth?.selectedType ?? authTypeIn(env) };
}

function authTypeIn(env: NodeJS.ProcessEnv): string | undefined {
  if (env.GOOGLE_GENAI_USE_GCA === "true") return "oauth-personal";
  if (env.GOOGLE_GENAI_USE_VERTEXAI === "true") return "vertex-ai";
  return env.GEMINI_API_KEY ? "gemini-api-key" : undefined;
}
