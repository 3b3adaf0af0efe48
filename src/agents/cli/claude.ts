import { readFile, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { UsageError } from "../../contract/errors.js";
import type { Spend } from "../../contract/job.js";
import { brief, classify } from "../failure.js";
import { modelFor } from "../models.js";
import type { Exited } from "../process.js";
import { type AgentSettings, namedKey } from "../settings.js";
import type { Reply } from "../types.js";
import { awsLogin, type Environment, googleCloudLogin, keepVariables } from "./environment.js";
import { parseEvents, parseOutput, parseSettings } from "./json.js";
import { answerWith, type Cli, crashed, inquire, readUserFile, serverName, toolTimeoutMs } from "./program.js";

const efforts = ["low", "medium", "high", "xhigh", "max"];

export const claude: Cli = {
  name: "claude",
  installRemedy: "Install Claude Code: npm install -g @anthropic-ai/claude-code",
  loginRemedy: "Run `claude auth login`, or set ANTHROPIC_API_KEY to a valid key.",

  async login(program, settings) {
    const { env, helpers } = await credentials(settings);
    const status = parseOutput<AuthStatus>((await inquire(program, ["auth", "status"], env))?.stdout);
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
    const { env, helpers } = await credentials(settings);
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
        replyFrom,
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
async function credentials(settings: AgentSettings): Promise<{ env: Environment; helpers: Helpers }> {
  const file = join(process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"), "settings.json");
  const own = await readUserFile<Helpers & { env: Environment }>(file, parseSettings);
  const source = { ...process.env, ...own.env };
  const env = { ...keepVariables(source, [...loginVariables, ...(cloudIn(source)?.variables ?? [])]), ...switches };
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

interface AuthStatus {
  loggedIn?: boolean;
  authMethod?: string;
}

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

interface Event {
  type?: string;
  subtype?: string;
  message?: { content?: { name?: string; input?: unknown }[] };
  retry_delay_ms?: number;
  is_error?: boolean;
  result?: string;
  errors?: string[];
  stop_reason?: string;
  structured_output?: unknown;
  api_error_status?: number | null;
  total_cost_usd?: number;
  modelUsage?: Record<
    string,
    Partial<Record<`${"input" | "output" | "cacheReadInput" | "cacheCreationInput"}Tokens`, number>>
  >;
}

function replyFrom(exited: Exited): Reply {
  const events = parseEvents<Event>(exited.stdout);
  const result = events.findLast((event) => event.type === "result");
  if (!result) return crashed(claude, exited);
  const spend = spendIn(result);
  const said = result.result ?? result.errors?.join(" ") ?? `${result.subtype}`;
  if (result.stop_reason === "refusal") return { kind: "failed", reason: `The model refused. ${brief(said)}`, spend };
  if (result.subtype === "error_max_structured_output_retries") {
    // The engine can keep the sound findings of an answer that Claude Code rejects as a whole.
    const calls = events.flatMap((event) => (event.type === "assistant" && event.message?.content) || []);
    const rejected = calls.findLast((call) => call.name === "StructuredOutput");
    if (rejected) return { kind: "answered", text: JSON.stringify(rejected.input), spend };
  }
  if (!result.is_error) {
    return {
      kind: "answered",
      text: result.structured_output ? JSON.stringify(result.structured_output) : said,
      spend,
    };
  }
  const status = result.api_error_status ?? undefined;
  // Claude Code does not pass Retry-After on, but its own wait follows it.
  const retryAfterMs = status === 429 ? events.findLast((event) => event.retry_delay_ms)?.retry_delay_ms : undefined;
  return { ...classify({ message: said, status, retryAfterMs }, claude.loginRemedy), spend };
}

function spendIn(result: Event): Spend {
  const spend = { inputTokens: 0, outputTokens: 0, costUsd: result.total_cost_usd ?? null };
  for (const used of Object.values(result.modelUsage ?? {})) {
    spend.inputTokens +=
      (used.inputTokens ?? 0) + (used.cacheReadInputTokens ?? 0) + (used.cacheCreationInputTokens ?? 0);
    spend.outputTokens += used.outputTokens ?? 0;
  }
  return spend;
}
