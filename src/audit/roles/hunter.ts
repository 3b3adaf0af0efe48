import { z } from "zod";
import { type Claim, categories, confidences, severities } from "../../contract/finding.js";
import { extra, type Role, word } from "../../jobs/role.js";
import { prompts } from "./prompts.js";

const huntedSchema = z.object({
  file: z.string().min(1).describe("Relative to the repository."),
  startLine: z.int(),
  endLine: z.int(),
  quote: z.string().min(1),
  category: word(categories),
  tags: extra(z.array(z.string())),
  severity: word(severities),
  confidence: word(confidences),
  title: z.string().min(1),
  what: z.string(),
  why: z.string(),
  fix: z.string(),
  promise: extra(z.object({ file: extra(z.string()), line: extra(z.int()), quote: z.string() })),
  example: extra(z.object({ input: z.string(), expected: z.string(), actual: z.string() })),
  against: extra(z.string()),
});

export const hunter = {
  name: "hunter",
  tier: "strong",
  instructions: prompts("hunter", "taxonomy", "rubric", "ground-rules"),
  answer: z.object({ findings: z.array(huntedSchema) }),
  list: "findings",
} satisfies Role;

export type HunterAnswer = z.output<typeof hunter.answer>;

export function toClaim({ tags, promise, example, against, ...required }: z.output<typeof huntedSchema>): Claim {
  return {
    ...required,
    tags: tags?.map((tag) => tag.trim().toLowerCase()) ?? [],
    promise: promise
      ? { file: promise.file ?? undefined, line: promise.line ?? undefined, quote: promise.quote }
      : undefined,
    example: example ?? undefined,
    against: against || undefined,
    source: "hunter",
  };
}
