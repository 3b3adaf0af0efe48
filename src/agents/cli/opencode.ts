import { homedir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { UsageError } from "../../contract/errors.js";
import { tiers } from "../../contract/job.js";
import { brief } from "../failure.js";
import { highestEffort, modelsFor, priceOf, smallest, splitModel } from "../models.js";
import { namedKey, requireOneProvider } from "../settings.js";
import type { JobContext } from "../types.js";
import { awsLogin, type Environment, googleCloudLogin, keepVariables } from "./environment.js";
import { blocksIn, maybe, parseOutput, parseSettings, someAmount, someText } from "./json.js";
import { replyFrom, retryWatcher } from "./opencode-output.js";
import { answerWith, type Cli, inquire, locatedPrompt, readUserFile, serverName, toolTimeoutMs } from "./program.js";

const modelRemedy = "Pass --model provider/model; `opencode models` lists them.";

export const opencode: Cli = {
  name: "opencode",
  installRemedy: "Install OpenCode: npm install -g opencode-ai",
  loginRemedy: "Run `opencode auth login`, or set the provider's API key.",

  async login(_program, settings) {
    if (namedKey(settings)) return { state: "yes", payer: `the API key in ${settings.apiKeyEnv}` };
    const providers = Object.keys(storedLogins());
    if (providers.length > 0) return { state: "yes", payer: `OpenCode's stored login for ${providers.join(", ")}` };
    return { state: "unknown", payer: "the key of the model's provider, from the environment or OpenCode's config" };
  },

  async create(program, settings) {
    const own = await userConfig(program);
    // Left to choose, OpenCode would send the code to a free hosted model that the user never named.
    const models = modelsFor(settings, own.model);
    if (!models) throw new UsageError("No model is named for OpenCode, here or in its own config.", modelRemedy);
    const names = [...new Set(Object.values(models))];
    const providers = [...new Set(names.map((name) => splitModel(name)?.provider ?? name))];
    // With a baseUrl every request goes to that one gateway.
    if (!settings.baseUrl) requireOneProvider(settings, providers);
    const variables = providers.flatMap((id) => [...variablesOf(id), ...(own.provider?.[id]?.env ?? [])]);
    const env = environment([...variables, settings.apiKeyEnv ?? ""]);
    const key = namedKey(settings) && `{env:${settings.apiKeyEnv}}`;
    const options = { baseURL: settings.baseUrl, apiKey: key };
    const shared = {
      ...quietConfig,
      provider: Object.fromEntries(providers.map((id) => [id, { options }]).filter(() => key || settings.baseUrl)),
      mcp: Object.fromEntries(Object.keys(own.mcp ?? {}).map((name) => [name, { enabled: false }])),
    };
    const offered = await offeredModels(program, { ...env, OPENCODE_CONFIG_CONTENT: JSON.stringify(shared) });
    const variants = new Map(names.map((name) => [name, variantFor(name, offered.get(name), settings.effort)]));
    const isPriced = (name: string) => Boolean(priceOf(settings, name) ?? offered.get(name)?.cost?.output);
    const logins = storedLogins();
    const payerAt = (id: string) => {
      if (key) return `the API key in ${settings.apiKeyEnv}`;
      if (own.provider?.[id]?.options?.apiKey) return `the ${id} key in OpenCode's config`;
      return id in logins ? `OpenCode's stored login for ${id}` : `the ${id} credential in the environment, if any`;
    };
    return {
      name: "opencode",
      access: "reads and searches the audited snapshot only; no shell, writes or web access",
      payer: providers.map(payerAt).join("; "),
      measures: { tokens: true, cost: names.every(isPriced) },
      takesTools: true,
      contextTokens: settings.contextTokens ?? smallest(names.map((name) => offered.get(name)?.limit?.context)),
      effort: [...new Set(tiers.flatMap((tier) => variants.get(models[tier]) ?? []))].join(", ") || undefined,
      model: (tier) => models[tier],
      answer: answerWith(
        opencode,
        settings,
        async (job, { toolServer }, scratch) => {
          const model = models[job.tier];
          const variant = variants.get(model);
          const config = { ...shared, agent: agentFor(job.cwd), mcp: { ...shared.mcp, ...serverFor(toolServer) } };
          const args = [
            ...["run", "--format=json", "--pure", "--print-logs", "--log-level=ERROR"],
            // A title of our own saves the request that would write one.
            ...["--title=redhanded", "--agent=redhanded", `--model=${model}`],
            ...(variant ? [`--variant=${variant}`] : []),
          ];
          return {
            program,
            args,
            env: { ...env, OPENCODE_CONFIG_CONTENT: JSON.stringify(config) },
            // Started in the repository, OpenCode runs its plugins whatever it is told.
            cwd: scratch.empty,
            stdin: locatedPrompt(job),
            hasSeenEnough: retryWatcher(),
          };
        },
        (exited, job) => replyFrom(opencode, exited, priceOf(settings, models[job.tier]), isPriced(models[job.tier])),
      ),
    };
  },
};

const switches = {
  OPENCODE_DISABLE_PROJECT_CONFIG: "1",
  OPENCODE_DISABLE_CLAUDE_CODE: "1",
  OPENCODE_DISABLE_EXTERNAL_SKILLS: "1",
  OPENCODE_DISABLE_AUTOUPDATE: "1",
  OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
  // Keeps jobs out of the user's history, and out of each other's way.
  OPENCODE_DB: ":memory:",
};

const quietConfig = { snapshot: false, lsp: false, formatter: false, share: "disabled", autoupdate: false };

/** Providers, by id or by its first word, that get only these: their name starts other variables too. */
const onlyVariables = new Map<string, (RegExp | string)[]>(
  Object.entries({
    "amazon-bedrock": [awsLogin],
    "github-copilot": ["GITHUB_TOKEN"],
    google: [/^(GEMINI|GOOGLE|GOOGLE_GENERATIVE_AI)_API_KEY$/],
    "google-vertex": [googleCloudLogin, /^(GOOGLE_)?VERTEX_/],
    "google-vertex-anthropic": [googleCloudLogin, /^(GOOGLE_)?VERTEX_/],
    huggingface: ["HF_TOKEN"],
    opencode: ["OPENCODE_API_KEY"],
    vercel: ["AI_GATEWAY_API_KEY", /^VERCEL_(OIDC_TOKEN|\w*API_KEY)$/],
  }),
);

/** The rest get the variables that start with their id's first word, and these. */
const otherVariables = new Map<string, RegExp | string>(
  Object.entries({
    abliteration: "ABLIT_KEY",
    alibaba: "DASHSCOPE_API_KEY",
    commandcode: "CMD_API_KEY",
    coralbricks: "CORAL_API_KEY",
    "io-net": "IOINTELLIGENCE_API_KEY",
    moonshotai: "MOONSHOT_API_KEY",
    "sap-ai-core": /^AICORE_/,
    "the-grid-ai": "THEGRID_API_KEY",
    thinkingmachines: "TINKER_API_KEY",
    togetherai: "TOGETHER_API_KEY",
    volcengine: /^ARK_/,
    zai: "ZHIPU_API_KEY",
    zhipuai: "ZHIPU_API_KEY",
  }),
);

function variablesOf(provider: string): (RegExp | string)[] {
  const [word = ""] = provider.split(/\W/);
  const other = otherVariables.get(provider) ?? otherVariables.get(word) ?? "";
  return onlyVariables.get(provider) ?? onlyVariables.get(word) ?? [new RegExp(`^${word}_`, "i"), other];
}

function environment(wanted: (RegExp | string)[]): Environment {
  const own = /^OPENCODE_(CONFIG|CONFIG_DIR|DISABLE_MODELS_FETCH|MODELS_(URL|PATH)|EXPERIMENTAL_OUTPUT_TOKEN_MAX)$/;
  return { ...keepVariables(process.env, [own, ...wanted]), ...switches };
}

function agentFor(repository: string) {
  const permission = {
    "*": "deny",
    read: "allow",
    grep: "allow",
    glob: "allow",
    [`${serverName}_*`]: "allow",
    external_directory: { "*": "deny", [join(repository, "*")]: "allow" },
  };
  return { redhanded: { mode: "primary", prompt: "You review code. Follow the user's instructions.", permission } };
}

function serverFor(server: JobContext["toolServer"]) {
  if (!server) return {};
  const command = [server.command, ...server.args];
  return { [serverName]: { type: "local", enabled: true, command, environment: server.env, timeout: toolTimeoutMs } };
}

const userConfigSchema = z.object({
  model: someText,
  mcp: z.record(z.string(), z.unknown()).optional(),
  provider: maybe(
    z.record(z.string(), z.object({ env: maybe(z.array(z.string())), options: maybe(z.object({ apiKey: someText })) })),
  ),
});

async function userConfig(program: string): Promise<z.infer<typeof userConfigSchema>> {
  const shown = await inquire(program, ["debug", "config", "--pure"], environment([]));
  const config = parseOutput(userConfigSchema, shown?.stdout);
  if (config) return config;
  const problem = `OpenCode could not show its config. ${brief(shown?.stderr ?? "")}`;
  throw new UsageError(problem, "Run `opencode debug config`, and correct what it reports.");
}

function storedLogins(): object {
  const data = process.env.XDG_DATA_HOME || join(homedir(), ".local/share");
  return readUserFile(join(data, "opencode/auth.json"), parseSettings);
}

const offeredModelSchema = z.object({
  variants: maybe(z.record(z.string(), z.unknown())),
  cost: maybe(z.object({ output: someAmount })),
  limit: maybe(z.object({ context: someAmount })),
});
type OfferedModel = z.infer<typeof offeredModelSchema>;

/** The listing is each name on a line, then its indented JSON. It leaves out providers that have no credential. */
async function offeredModels(program: string, env: Environment): Promise<Map<string, OfferedModel | undefined>> {
  const listing = (await inquire(program, ["models", "--verbose", "--pure"], env))?.stdout ?? "";
  return new Map(blocksIn(listing).map(({ before, json }) => [before, parseOutput(offeredModelSchema, json)]));
}

function variantFor(name: string, model: OfferedModel | undefined, chosen: string | undefined): string | undefined {
  if (!model) {
    const problem = `OpenCode has no model ${name}, or no credential for its provider.`;
    throw new UsageError(problem, `${modelRemedy} ${opencode.loginRemedy}`);
  }
  const offered = Object.keys(model.variants ?? {});
  if (chosen === undefined || offered.includes(chosen)) return chosen ?? highestEffort(offered);
  const remedy = offered.length > 0 ? `Choose one of: ${offered.join(", ")}.` : "Leave out --effort.";
  throw new UsageError(`${name} has no effort "${chosen}".`, remedy);
}
