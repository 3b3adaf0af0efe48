import { readFileSync } from "node:fs";
import { z } from "zod";
import type { Tier } from "../contract/job.js";
import { describeIssues } from "../contract/options.js";
import { jsonValuesIn } from "./json-values.js";

/** A kind of question for a model: its standing instructions and the shape of its answer. */
export interface Role<Schema extends z.ZodObject = z.ZodObject> {
  name: string;
  tier: Tier;
  /** Markdown files, joined in this order. They have no variables, so the skills can carry the same text. */
  instructions: URL[];
  answer: Schema;
  /** The answer's list whose items stand alone: a malformed one is set aside and the rest are kept. */
  list?: string;
}

export type Reading<Answer> =
  | { kind: "valid"; value: unknown; answer: Answer; setAside: { item: unknown; reason: string }[] }
  | { kind: "invalid"; reason: string };

export function readPrompt(...files: URL[]): string {
  return files.map((file) => readFileSync(file, "utf8").trim()).join("\n\n");
}

/** Draft-07, because Claude Code rejects later ones. */
export function jsonSchemaOf(role: Role): object {
  return z.toJSONSchema(role.answer, {
    target: "draft-7",
    io: "input",
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      delete jsonSchema.default;
    },
  });
}

/** Finds the answer in a model's reply, which may wrap it in prose or a code fence. The last valid one counts. */
export function readReply<Schema extends z.ZodObject>(role: Role<Schema>, text: string): Reading<z.output<Schema>> {
  const readings = jsonValuesIn(text).map((value) => readAnswer(role, value));
  return (
    readings.findLast((reading) => reading.kind === "valid") ??
    readings.at(-1) ?? { kind: "invalid", reason: "it holds no complete JSON object" }
  );
}

export function readAnswer<Schema extends z.ZodObject>(role: Role<Schema>, value: unknown): Reading<z.output<Schema>> {
  const whole = role.answer.safeParse(value);
  if (whole.success) return { kind: "valid", value, answer: whole.data, setAside: [] };

  const invalid = { kind: "invalid", reason: describeIssues(whole.error) } as const;
  const items = role.list && (value as Record<string, unknown> | null)?.[role.list];
  if (!role.list || !Array.isArray(items)) return invalid;

  const itemSchema = (role.answer.shape[role.list] as z.ZodArray<z.ZodType>).element;
  const setAside = items.flatMap((item) => {
    const { error } = itemSchema.safeParse(item);
    return error ? [{ item, reason: describeIssues(error) }] : [];
  });
  const sound = items.filter((item) => !setAside.some((bad) => bad.item === item));
  const rest = role.answer.safeParse({ ...(value as object), [role.list]: sound });
  // With nothing left, the answer would read as "nothing found", which is not what the model said.
  return rest.success && sound.length > 0 ? { kind: "valid", value, answer: rest.data, setAside } : invalid;
}

/** An extra that may be absent, null or malformed without costing the rest of the answer. */
export function extra<Schema extends z.ZodType>(schema: Schema, description?: string) {
  const lenient = schema.nullable().catch(null).optional();
  return description ? lenient.describe(description) : lenient;
}

/** One of some words, however the model capitalised it. */
export function word<const Words extends readonly [string, ...string[]]>(words: Words) {
  return z.preprocess((value) => (typeof value === "string" ? value.trim().toLowerCase() : value), z.enum(words));
}
