import { z } from "zod";
import { type RunHooks, runOptionsSchema } from "../contract/options.js";

export const integrationsOptionsSchema = runOptionsSchema.extend({
  /** A result to read, in place of a full run. */
  fromMatrix: z.string().min(1).optional(),
  /** False skips the full run. With no `fromMatrix`, the profile's `results` file is read. */
  regen: z.boolean().optional(),
  /** End at the ledger, with no gate. */
  triageOnly: z.boolean().optional(),
  /** Repair `clusters` of this ledger, in place of a triage. */
  fromLedger: z.string().min(1).optional(),
  clusters: z.array(z.string().min(1)).optional(),
});

export type IntegrationsOptions = z.infer<typeof integrationsOptionsSchema> & RunHooks;

/** Resolved: paths are absolute. `init` marks the run that drafts and confirms the profile. */
export type IntegrationsSettings = z.infer<typeof integrationsOptionsSchema> & { init?: true };

/** These three together rerun nothing and ask no model. */
export function isCodeOnly({ fromMatrix, regen, triageOnly }: IntegrationsSettings): boolean {
  return fromMatrix !== undefined && regen === false && triageOnly === true;
}
