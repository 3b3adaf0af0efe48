import { z } from "zod";
import { depths } from "./result.js";

export const configFile = "redhanded.config.json";

export const limitsSchema = z.strictObject({
  maxJobs: z.int().min(0).optional(),
  maxTokens: z.int().positive().optional(),
  maxCost: z.number().positive().optional().describe("US dollars."),
  maxMinutes: z.number().positive().optional(),
});

const stage = (description: string) => z.boolean().default(true).describe(description);
const command = z.string().min(1).optional();

/** A repository's own settings. It is not trusted, so nothing here chooses an agent, an endpoint or a credential. */
export const configSchema = z.strictObject({
  $schema: z.string().optional(),
  version: z.literal(1).default(1),
  limits: limitsSchema.default({}).describe("The lower of these and the user's own apply. Flags override both."),
  depth: z.enum(depths).optional(),
  exclude: z.array(z.string().min(1)).default([]).describe("Globs of files that are never reviewed."),
  tier1: z.array(z.string().min(1)).default([]).describe("Globs of files that are always read closely."),
  checks: z
    .array(z.strictObject({ name: z.string().min(1), command: z.string().min(1), dir: z.string().optional() }))
    .default([])
    .describe("Further static checks. Each runs in the sandbox, on a copy."),
  report: z.string().min(1).optional().describe("Where the Markdown report goes, inside the repository."),
  catalogs: z.array(z.string().min(1)).default([]).describe("Catalog files or folders inside the repository."),
  stages: z
    .strictObject({
      graph: stage("Build the code graph."),
      toolchains: stage("Run the repository's compilers and linters."),
      rules: stage("Run the built-in rules."),
      catalogs: stage("Remind hunters of the stack's typical mistakes."),
      context: stage("Build a model of the repository and walk its routes."),
      crossFile: stage("Compare places that no one job saw together."),
      formula: stage("Check calculations in a pass of their own."),
      prove: stage("Prove upheld findings with a test."),
      siblings: stage("Look for each proven mistake elsewhere."),
    })
    .prefault({}),
  fix: z
    .strictObject({ test: command, build: command, typecheck: command, lint: command })
    .default({})
    .describe("The baseline that no fix may break, where detection is not enough. Each runs in the sandbox."),
});

export type Config = z.infer<typeof configSchema>;
