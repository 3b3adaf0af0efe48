import { readFileSync } from "node:fs";
import { z } from "zod";
import { bounds, isTooDeep, megabyte } from "../contract/bounds.js";
import type { Tier } from "../contract/job.js";
import { describeIssues } from "../contract/options.js";
import { jsonValuesIn } from "./json-values.js";

/** How many of a reply's last objects are tried as its answer. */
const mostCandidates = 1000;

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
  if (Buffer.byteLength(text) > bounds.replyBytes)
    return { kind: "invalid", reason: `it is larger than ${bounds.replyBytes / megabyte} MB` };
  const values = jsonValuesIn(text);
  const meant = values.filter((value) => Object.keys(value).some((key) => Object.hasOwn(role.answer.shape, key)));
  let last: Reading<z.output<Schema>> | undefined;
  for (const value of meant.slice(-mostCandidates).reverse()) {
    const reading = readAnswer(role, value);
    if (reading.kind === "valid") return reading;
    last ??= reading;
  }
  if (last) return last;

  const stray = values.at(-1);
  if (!stray) return { kind: "invalid", reason: "it holds no complete JSON object" };
  // Where every key is optional, any object would pass. Only a lone `{}` means "nothing to say".
  const reading = readAnswer(role, stray);
  const isLoneAndEmpty = Object.keys(stray).length === 0 && text.indexOf("{") === text.lastIndexOf("{");
  if (reading.kind === "invalid" || isLoneAndEmpty) return reading;
  return { kind: "invalid", reason: "it holds no complete JSON object with any key of the schema" };
}

export function readAnswer<Schema extends z.ZodObject>(role: Role<Schema>, value: unknown): Reading<z.output<Schema>> {
  if (isTooDeep(value)) return { kind: "invalid", reason: `it is nested more than ${bounds.jsonDepth} deep` };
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
  const malformed = new Set(setAside.map(({ item }) => item));
  const sound = items.filter((item) => !malformed.has(item));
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
