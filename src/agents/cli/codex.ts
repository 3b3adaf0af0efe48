import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { UsageError } from "../../contract/errors.js";
import { type Tier, tiers } from "../../contract/job.js";
import { highestEffort, modelFor, priceOf } from "../models.js";
import { strictSchema } from "../strict-schema.js";
import { configFlags, connectionFor, skillsOff } from "./codex-config.js";
import { replyFrom } from "./codex-output.js";
import { maybe, parseOutput, someText } from "./json.js";
import { answerWith, type Cli, inquire, locatedPrompt, serverName, toolTimeoutMs } from "./program.js";

export const codex: Cli = {
  name: "codex",
  installRemedy: "Install Codex: npm install -g @openai/codex",
  loginRemedy: "Run `codex login`, or set CODEX_API_KEY to a valid key.",

  async login(program, settings) {
    const { env, payer } = connectionFor(settings);
    if (payer) return { state: "yes", payer };
    const status = await inquire(program, ["login", "status"], env);
    const said = `${status?.stdout}${status?.stderr}`;
    if (status?.code !== 0)
      return { state: /not logged in/i.test(said) ? "no" : "unknown", payer: "Codex's own login" };
    return { state: "yes", payer: /ChatGPT/.test(said) ? "the ChatGPT login" : "the API key stored by `codex login`" };
  },

  async create(program, settings) {
    const { env, config, providerModel } = connectionFor(settings);
    const model = (tier: Tier) =>
      settings.model ?? settings.models?.[tier] ?? providerModel ?? modelFor(settings, tier);
    const fixed = { ...confinement, ...config, ...(await skillsOff()) };
    const listing = await inquire(program, ["debug", "models", "--bundled"], env);
    const known = parseOutput(z.object({ models: z.array(knownModelSchema) }), listing?.stdout)?.models ?? [];
    const effortAt = (tier: Tier) =>
      effortFor(
        known.find(({ slug }) => slug === model(tier)),
        settings.effort,
      );
    const priceAt = (tier: Tier) => priceOf(settings, model(tier) ?? "");
    return {
      name: "codex",
      access: "has a shell that cannot write or use the network, but can read any file that the user can",
      measures: { tokens: true, cost: tiers.every(priceAt) },
      takesTools: true,
      seesImages: true,
      contextTokens: settings.contextTokens,
      effort: [...new Set(tiers.map(effortAt))].join(", "),
      model,
      answer: answerWith(
        codex,
        settings,
        async (job, { toolServer }, scratch) => {
          const schema = strictSchema(job.schema);
          const schemaFile = join(scratch.root, "schema.json");
          if (schema) await writeFile(schemaFile, JSON.stringify(schema));
          const server = toolServer && { [`mcp_servers.${serverName}`]: { ...toolServer, ...serverOptions } };
          const args = [
            ...["exec", "--json", "--sandbox", "read-only", "--skip-git-repo-check", "--ephemeral"],
            ...(job.images ?? []).map((path) => `--image=${path}`),
            ...["--ignore-user-config", "--ignore-rules", `--model=${model(job.tier)}`],
            ...(schema ? ["--output-schema", schemaFile] : []),
            ...configFlags({ ...fixed, ...server, model_reasoning_effort: effortAt(job.tier) }),
            "-",
          ];
          return { program, args, env, cwd: scratch.empty, stdin: locatedPrompt(job) };
        },
        (exited, job) => replyFrom(codex, exited, priceAt(job.tier)),
      ),
    };
  },
};

/** Set as config keys, because `--disable` fails on a feature that this version of Codex does not know. */
const unwantedFeatures = [
  ...["hooks", "plugins", "apps", "memories", "goals", "multi_agent", "skill_mcp_dependency_install"],
  ...["browser_use", "computer_use", "image_generation", "view_image", "sleep_tool"],
  ...["shell_snapshot", "daemon_auto_start", "enable_request_compression", "unbounded_connection_retries"],
];

const confinement = {
  approval_policy: "never",
  web_search: "disabled",
  project_doc_max_bytes: 0,
  project_root_markers: [],
  allow_login_shell: false,
  check_for_update_on_startup: false,
  "shell_environment_policy.inherit": "core",
  "skills.include_instructions": false,
  "skills.bundled.enabled": false,
  "agents.enabled": false,
  "analytics.enabled": false,
  "feedback.enabled": false,
  ...Object.fromEntries(unwantedFeatures.map((feature) => [`features.${feature}`, false])),
};

const serverOptions = {
  required: true,
  default_tools_approval_mode: "approve",
  startup_timeout_sec: 60,
  tool_timeout_sec: toolTimeoutMs / 1000,
};

const knownModelSchema = z.object({
  slug: someText,
  supported_reasoning_levels: maybe(z.array(z.object({ effort: z.string() }))),
});

function effortFor(model: z.infer<typeof knownModelSchema> | undefined, chosen: string | undefined): string {
  const offered = model?.supported_reasoning_levels?.map(({ effort }) => effort);
  // Every reasoning model has "high".
  if (chosen === undefined) return highestEffort(offered ?? []) ?? "high";
  if (!offered || offered.includes(chosen)) return chosen;
  throw new UsageError(`${model?.slug} has no effort "${chosen}".`, `Choose one of: ${offered.join(", ")}.`);
}
