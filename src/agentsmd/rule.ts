import { z } from "zod";

export const ruleKinds = ["mechanical", "stylistic", "architectural", "process"] as const;

const citationSchema = z.object({ file: z.string(), line: z.int(), quote: z.string() });
export type Citation = z.infer<typeof citationSchema>;

/** A rule with all that is known for and against it. Every quote in it was found by code. */
export const minedRuleSchema = z.object({
  id: z.string(),
  rule: z.string().min(1),
  reason: z.string(),
  scope: z.string(),
  kind: z.enum(ruleKinds),
  /** A linter could enforce it. */
  lintable: z.boolean(),
  command: z.string().optional(),
  /** `source` is `<pull request>-<place of the comment in it>`, `<pull request>-change`, or a commit. */
  evidence: z.array(z.object({ source: z.string(), pullRequest: z.int().optional(), quote: z.string() })),
  attack: z
    .object({
      verdict: z.enum(["stands", "contradicted", "restated", "obsolete", "unverified"]),
      reason: z.string(),
      citations: z.array(citationSchema),
    })
    .optional(),
  commandRun: z.object({ outcome: z.enum(["passed", "failed", "unverified"]), reason: z.string() }).optional(),
  /** The corrections of the selection part that it would have prevented. Absent until it has been through selection. */
  credit: z.int().optional(),
  /** The same, of the held-out part. It plays no part in choosing or ordering. */
  heldOutCredit: z.int().optional(),
  cut: z.object({ stage: z.enum(["mine", "attack", "select", "length"]), reason: z.string() }).optional(),
});
export type MinedRule = z.infer<typeof minedRuleSchema>;

/** The rule as a reader of the draft, or a judge, gets it. */
export function ruleText({ scope, rule, reason }: Pick<MinedRule, "scope" | "rule" | "reason">): string {
  return `${scope ? `${scope}: ` : ""}${rule} ${reason}`.trim();
}

export function standing(rules: MinedRule[]): MinedRule[] {
  return rules.filter((rule) => !rule.cut);
}

/** How many separate pull requests and commits bear it out. */
export function supportOf({ evidence }: MinedRule): number {
  return new Set(evidence.map(({ pullRequest, source }) => pullRequest ?? source)).size;
}

/** For finding a quote whatever a model did to its spacing. */
export function squeezed(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}
