import { z } from "zod";
import { type RunHooks, runOptionsSchema } from "../contract/options.js";

export const agentsmdOptionsSchema = runOptionsSchema.extend({
  /** A file of pull requests, one a line, to read instead of GitHub. */
  corpus: z.string().min(1).optional(),
  /** The repository on GitHub. Defaults to the remote `upstream`, then `origin`. */
  repo: z
    .string()
    .regex(/^[\w-]+\/(?!\.+$)[\w.-]+$/, "Give it as owner/name")
    .optional(),
  /** At most this many mining jobs. */
  shards: z.int().positive().optional(),
  /** Stop once the rules are attacked. */
  mineOnly: z.boolean().optional(),
  /** Score the rules of the existing ledger. */
  scoreOnly: z.boolean().optional(),
  /** Judge this many evenly spaced held-out comments. */
  scoreSample: z.int().positive().optional(),
  /** Also have held-out pull requests implemented with no file, the placebo and the draft. It waits at a gate first. */
  ab: z.boolean().optional(),
  abTasks: z.int().positive().optional(),
});

export type AgentsmdSettings = z.infer<typeof agentsmdOptionsSchema>;
export type AgentsmdOptions = AgentsmdSettings & RunHooks;
