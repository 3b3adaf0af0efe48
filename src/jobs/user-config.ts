import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { applyEdits, modify } from "jsonc-parser";
import { z } from "zod";
import { agentSettingsSchema } from "../agents/settings.js";
import { limitsSchema } from "../contract/config.js";
import { type AgentName, agentNames } from "../contract/job.js";
import { validate } from "../contract/options.js";
import { readJsonFile, readJsonText } from "../repo/json-file.js";
import { writeAtomically } from "../repo/stored.js";

const roleNames = [
  ...["context", "hunter", "skeptic", "referee", "prover", "fixer", "assessor"],
  ...["miner", "consolidator", "attacker", "labeller", "scorer", "implementer", "grader"],
  ...["viewer", "repairer"],
] as const;

const userConfigSchema = z.strictObject({
  version: z.literal(1).default(1),
  agent: z.enum(agentNames).optional(),
  /** Each agent's settings, whichever way it is chosen. */
  agents: z.partialRecord(z.enum(agentNames), agentSettingsSchema.omit({ name: true })).default({}),
  /** Roles that go to another agent or model than the rest. */
  roles: z.partialRecord(z.enum(roleNames), agentSettingsSchema).default({}),
  limits: limitsSchema.default({}),
  concurrency: z.int().positive().optional(),
  catalogs: z.array(z.string().min(1)).default([]),
});

export type UserConfig = z.infer<typeof userConfigSchema>;

export function userConfigPath(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "redhanded", "config.json");
}

export function loadUserConfig(): UserConfig {
  const path = userConfigPath();
  return validate(
    userConfigSchema,
    readJsonFile(path) ?? {},
    path,
    "Correct it; docs/configuration.md lists every key.",
  );
}

/** Changes that one key. The file's comments stay, and so does a link to it from a folder of dotfiles. */
export function rememberAgent(agent: AgentName): void {
  const path = existsSync(userConfigPath()) ? realpathSync(userConfigPath()) : userConfigPath();
  const written = readJsonText(path);
  const text = readJsonFile(path) === undefined ? `${written}\n{ "version": 1 }\n`.trimStart() : written;
  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  writeAtomically(path, applyEdits(text, modify(text, ["agent"], agent, { formattingOptions })));
}
