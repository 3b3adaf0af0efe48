import { z } from "zod";
import { extra, type Role, word } from "../../jobs/role.js";
import { groundSchema } from "./grounds.js";
import { prompts } from "./prompts.js";

const rulingSchema = z.object({
  id: z.string(),
  reason: z.string(),
  verdict: word(["stands", "disproved"]),
  ground: groundSchema,
  against: extra(z.string()),
});
export type SkepticRuling = z.output<typeof rulingSchema>;

export const skeptic = {
  name: "skeptic",
  tier: "strong",
  instructions: prompts("skeptic", "weak-grounds", "ground-rules"),
  answer: z.object({ rulings: z.array(rulingSchema) }),
  list: "rulings",
} satisfies Role;
