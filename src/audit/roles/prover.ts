import { z } from "zod";
import { patchKinds } from "../../contract/finding.js";
import { editSchema, proofTestSchema } from "../../contract/finding-schema.js";
import { extra, type Role, word } from "../../jobs/role.js";
import { prompts } from "./prompts.js";

const attemptSchema = z.object({
  id: z.string(),
  test: proofTestSchema.nullish(),
  expectation: z.string(),
  edits: z.array(editSchema),
  kind: extra(word(patchKinds)),
  obstacle: extra(z.string()),
});
export type ProofAttempt = z.output<typeof attemptSchema>;

export const prover = {
  name: "prover",
  tier: "strong",
  instructions: prompts("prover", "ground-rules"),
  answer: z.object({ proofs: z.array(attemptSchema) }),
  list: "proofs",
} satisfies Role;
