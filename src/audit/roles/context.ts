import { z } from "zod";
import { extra, type Role } from "../../jobs/role.js";
import { prompts } from "./prompts.js";

const siteSchema = z.object({ file: z.string(), line: z.int(), what: z.string() });

export const context = {
  name: "context",
  tier: "standard",
  instructions: prompts("context", "ground-rules"),
  answer: z.object({
    purpose: extra(z.string()),
    architecture: extra(z.string()),
    invariants: extra(z.array(z.string())),
    inputs: extra(z.array(siteSchema)),
    sinks: z
      .array(siteSchema.extend({ routes: z.array(z.object({ name: z.string(), hops: z.array(siteSchema) })) }))
      .optional(),
  }),
  list: "sinks",
} satisfies Role;

export type RepositoryModel = z.output<typeof context.answer>;
