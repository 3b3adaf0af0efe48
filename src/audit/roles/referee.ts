import { z } from "zod";
import { confidences, likelihoods, severities } from "../../contract/finding.js";
import { extra, type Role, word } from "../../jobs/role.js";
import { groundSchema } from "./grounds.js";
import { prompts } from "./prompts.js";

const rulingSchema = z.object({
  id: z.string(),
  reason: z.string(),
  verdict: word(["bug", "not-a-bug", "intentional", "unsure"]),
  severity: word(severities),
  confidence: word(confidences),
  likelihood: extra(word(likelihoods)),
  silent: extra(z.boolean()),
  ground: groundSchema,
  against: extra(z.string()),
});
export type RefereeRuling = z.output<typeof rulingSchema>;

export const referee = {
  name: "referee",
  tier: "strong",
  instructions: prompts("referee", "weak-grounds", "rubric", "ground-rules"),
  answer: z.object({ rulings: z.array(rulingSchema) }),
  list: "rulings",
} satisfies Role;
