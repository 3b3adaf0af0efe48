import { z } from "zod";
import { severities } from "../contract/finding.js";
import { tiers } from "../contract/job.js";
import { type RunHooks, runOptionsSchema } from "../contract/options.js";
import { envModes } from "../environment/types.js";

export const fixOptionsSchema = runOptionsSchema.extend({
  /** Files, folders and finding ids. A name that exists on disk is a path. */
  targets: z.array(z.string().min(1)).optional(),
  /** A `findings.jsonl` to work from, in place of the last audit's. */
  fromLedger: z.string().min(1).optional(),
  /** Fix only findings that are at least this severe. All are still reported. */
  severity: z.enum(severities).optional(),
  /** Ask a person about each diff. */
  approve: z.boolean().optional(),
  /** Hunt and fix again, until nothing new is found or a cap is reached. */
  autonomous: z.boolean().optional(),
  maxRounds: z.int().positive().optional(),
  maxFixes: z.int().positive().optional(),
  maxIdleRounds: z.int().positive().optional(),
  /** The strongest model that the fixer may use. */
  maxTier: z.enum(tiers).optional(),
  /** Where dependencies come from. The default, `none`, installs nothing. */
  env: z.enum(envModes).optional(),
  /** Only audit. */
  detectOnly: z.boolean().optional(),
  /** False leaves the verified edits as a patch file, and makes no branch. */
  commit: z.boolean().optional(),
});

export type FixOptions = z.infer<typeof fixOptionsSchema> & RunHooks;

/** Resolved: paths are relative to the repository, and `fromLedger` is absolute. */
export type FixSettings = Omit<z.infer<typeof fixOptionsSchema>, "targets" | "detectOnly"> & {
  paths?: string[];
  ids?: string[];
};

export const autonomousCaps = { maxRounds: 10, maxMinutes: 120, maxFixes: 50, maxIdleRounds: 2 };
