import { z } from "zod";
import { editSchema } from "../../contract/finding-schema.js";
import { extra, type Role, word } from "../../jobs/role.js";
import { ruleKinds } from "../rule.js";

const prompts = (...names: string[]): URL[] =>
  [...names, "ground-rules"].map((name) => new URL(`./${name}.md`, import.meta.url));

const wordingSchema = z.object({
  rule: z.string().trim().min(1).max(400),
  reason: z.string().max(300),
  scope: z.string().max(120),
  kind: word(ruleKinds),
  lintable: extra(z.boolean()),
  command: extra(z.string()),
});
export type Wording = z.output<typeof wordingSchema>;

const quotedSchema = z.object({ file: z.string(), quote: z.string() });

export const miner = {
  name: "miner",
  tier: "strong",
  instructions: prompts("miner", "good-rule"),
  answer: z.object({
    rules: z.array(wordingSchema.extend({ evidence: z.array(z.object({ id: z.string(), quote: z.string() })) })),
  }),
  list: "rules",
} satisfies Role;

export const consolidator = {
  name: "consolidator",
  tier: "strong",
  instructions: prompts("consolidator", "good-rule"),
  answer: z.object({ rules: z.array(wordingSchema.extend({ from: z.array(z.string()) })) }),
  list: "rules",
} satisfies Role;

const attackSchema = z.object({
  id: z.string(),
  reason: z.string(),
  verdict: word(["stands", "contradicted", "restated", "obsolete"]),
  citations: extra(z.array(quotedSchema)),
  gone: extra(z.string(), "For `obsolete`: the name, as the rule spells it, that the repository no longer has."),
});
export type AttackRuling = z.output<typeof attackSchema>;

export const attacker = {
  name: "attacker",
  tier: "strong",
  instructions: prompts("attacker"),
  answer: z.object({ rulings: z.array(attackSchema) }),
  list: "rulings",
} satisfies Role;

export const labeller = {
  name: "labeller",
  tier: "standard",
  instructions: prompts("labeller"),
  answer: z.object({ labels: z.array(z.object({ id: z.string(), correction: z.boolean() })) }),
  list: "labels",
} satisfies Role;

export const scorer = {
  name: "scorer",
  tier: "strong",
  instructions: prompts("scorer"),
  answer: z.object({
    rulings: z.array(z.object({ id: z.string(), asks: extra(z.string()), rules: z.array(z.string()) })),
  }),
  list: "rulings",
} satisfies Role;

export const implementer = {
  name: "implementer",
  tier: "strong",
  instructions: prompts("implementer"),
  answer: z.object({
    edits: z.array(editSchema),
    newFiles: extra(z.array(z.object({ file: z.string(), content: z.string() }))),
  }),
} satisfies Role;

export const grader = {
  name: "grader",
  tier: "strong",
  instructions: prompts("grader"),
  answer: z.object({
    grades: z.array(
      z.object({ patch: z.string(), reason: z.string(), matches: z.boolean(), avoids: z.array(z.string()) }),
    ),
  }),
  list: "grades",
} satisfies Role;

export const agentsmdRoles: Role[] = [miner, consolidator, attacker, labeller, scorer, implementer, grader];
