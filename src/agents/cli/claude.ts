import { readFile, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { UsageError } from "../../contract/errors.js";
import { modelFor } from "../models.js";
import { type AgentSettings, namedKey } from "../settings.js";
import { replyFrom } from "./claude-output.js";
import { awsLogin, type Environment, googleCloudLogin, keepVariables } from "./environment.js";
import { maybe, parseOutput, parseSettings, someText } from "./json.js";
import { answerWith, type Cli, inquire, readUserFile, serverName, toolTimeoutMs } from "./program.js";

const efforts = ["low", "medium", "high", "xhigh", "max"];

export const claude: Cli = {
  name: "claude",
  installRemedy: "Install Claude Code: npm install -g @anthropic-ai/claude-code",
  loginRemedy: "Run `claude auth login`, or set ANTHROPIC_API_KEY to a valid key.",

  async login(program, settings) {
    const { env, helpers } = credentials(settings);
    const status = parseOutput(authStatusSchema, (await inquire(program, ["auth", "status"], env))?.stdout);
    const payer = payerOf(env, helpers, status, settings);
    if (payer) return { state: "yes", payer };
    return { state: status?.loggedIn === false ? "no" : "unknown", payer: "Claude Code's own login" };
  },

  async create(program, settings) {
    // Claude Code lowers this by itself for a model that offers less.
    const effort = settings.effort ?? "max";
    if (!efforts.includes(effort)) {
      throw new UsageError(`Claude Code has no effort "${effort}".`, `Choose one of: ${efforts.join(", ")}.`);
    }
    const { env, helpers } = credentials(settings);
    return {
      name: "claude",
      access: "reads and searches the audited snapshot only; no shell, writes or web access",
      measures: { tokens: true, cost: true },
      takesTools: true,
      seesImages: true,
      contextTokens: settings.contextTokens,
      effort,
      model: (tier) => modelFor(settings, tier),
      answer: answerWith(
        claude,
        settings,
        async (job, { toolServer }, scratch) => {
          const [settingsFile, serversFile] = [join(scratch.root, "settings.json"), join(scratch.root, "mcp.json")];
          await writeFile(settingsFile, JSON.stringify({ ...helpers, disableAllHooks: true }));
          await writeFile(serversFile, JSON.stringify({ mcpServers: { [serverName]: toolServer } }));
          const args = [
            ...["--print", "--output-format", "stream-json", "--verbose", "--no-session-persistence"],
            ...["--restricted", "--disable-slash-commands", "--settings", settingsFile],
            ...["--strict-mcp-config", "--mcp-config", serversFile, "--allowed-tools", `mcp__${serverName}`],
            ...["--tools", "Read,Grep,Glob", "--permission-mode", "dontAsk", "--permission-prompts", "none"],
            ...[`--model=${modelFor(settings, job.tier)}`, "--effort", effort],
            ...["--json-schema", JSON.stringify(job.schema)],
            ...(job.images ? ["--input-format", "stream-json"] : []),
          ];
          // A prompt that starts with a slash would be taken for a command.
          const prompt = `The repository is your working directory.\n\n${job.prompt}`;
          const stdin = job.images ? await messageWith(job.images, prompt) : prompt;
          return { program, args, env, cwd: job.cwd, stdin };
        },
        (exited) => replyFrom(claude, exited, settings),
      ),
    };
  },
};

async function messageWith(images: string[], text: string): Promise<string> {
  const blocks = images.map(async (path) => ({
    type: "image",
    source: { type: "base64", media_type: "image/png", data: await readFile(path, "base64") },
  }));
  const content = [...(await Promise.all(blocks)), { type: "text", text }];
  return `${JSON.stringify({ type: "user", message: { role: "user", content } })}\n`;
}

const switches = {
  // Without this, `@path` in audited code attaches that file.
  CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
  CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1",
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
  CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: "1",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  DISABLE_AUTOUPDATER: "1",
  CLAUDE_CODE_MAX_RETRIES: "1",
  MAX_STRUCTURED_OUTPUT_RETRIES: "2",
  // Or the first request may go out before our tools are there.
  MCP_CONNECTION_NONBLOCKING: "false",
  MCP_CONNECT_TIMEOUT_MS: "60000",
  MCP_TIMEOUT: "60000",
  MCP_TOOL_TIMEOUT: `${toolTimeoutMs}`,
};

const loginVariables = [
  /^ANTHROPIC_/,
  /^CLAUDE_(CONFIG_DIR|CODE_(OAUTH_TOKEN|USE_(BEDROCK|VERTEX|FOUNDRY)|SKIP_\w+_AUTH|CLIENT_(CERT|KEY\w*)|CERT_STORE))$/,
];
/** Claude Code tells the user to set this when an answer is cut off. */
const outputLimit = "CLAUDE_CODE_MAX_OUTPUT_TOKENS";
const clouds = {
  CLAUDE_CODE_USE_BEDROCK: { payer: "Amazon Bedrock", variables: [awsLogin] },
  CLAUDE_CODE_USE_VERTEX: { payer: "Google Vertex AI", variables: [googleCloudLogin, /^(CLOUD_ML|VERTEX)_REGION/] },
  CLAUDE_CODE_USE_FOUNDRY: { payer: "Microsoft Foundry", variables: [/^AZURE_/] },
};

function cloudIn(env: NodeJS.ProcessEnv) {
  return Object.entries(clouds).find(([name]) => /^(1|true|yes|on)$/i.test(env[name] ?? ""))?.[1];
}

type Helpers = Partial<Record<"apiKeyHelper" | "awsAuthRefresh" | "awsCredentialExport", string>>;

/** `--restricted` drops the user's settings, so those that say where to connect and how to log in are carried over. */
function credentials(settings: AgentSettings): { env: Environment; helpers: Helpers } {
  const file = join(process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"), "settings.json");
  const own = readUserFile<Helpers & { env: Environment }>(file, parseSettings);
  const source = { ...process.env, ...own.env };
  const env = {
    ...keepVariables(source, [...loginVariables, outputLimit, ...(cloudIn(source)?.variables ?? [])]),
    ...switches,
  };
  const key = namedKey(settings);
  const { apiKeyHelper, awsAuthRefresh, awsCredentialExport } = own;
  return {
    env: {
      ...env,
      ...(settings.baseUrl && { ANTHROPIC_BASE_URL: settings.baseUrl.replace(/\/v1\/?$/, "") }),
      ...(key && { ANTHROPIC_API_KEY: key, ANTHROPIC_AUTH_TOKEN: "" }),
    },
    helpers: key ? {} : { apiKeyHelper, awsAuthRefresh, awsCredentialExport },
  };
}

const authStatusSchema = z.object({ loggedIn: maybe(z.boolean()), authMethod: someText });
type AuthStatus = z.infer<typeof authStatusSchema>;

/** In Claude Code's order of precedence. */
function payerOf(env: Environment, helpers: Helpers, status: AuthStatus | undefined, settings: AgentSettings) {
  const cloud = cloudIn(env);
  if (cloud) return `the user's ${cloud.payer} account`;
  if (env.ANTHROPIC_AUTH_TOKEN) return "the token in ANTHROPIC_AUTH_TOKEN";
  if (env.ANTHROPIC_API_KEY) return `the API key in ${settings.apiKeyEnv ?? "ANTHROPIC_API_KEY"}, not a Claude login`;
  if (helpers.apiKeyHelper) return "the key from apiKeyHelper, not a Claude login";
  if (env.CLAUDE_CODE_OAUTH_TOKEN) return "the Claude subscription in CLAUDE_CODE_OAUTH_TOKEN (costs are list prices)";
  return status?.loggedIn ? `the Claude Code login (${status.authMethod}; costs are list prices)` : undefined;
}
