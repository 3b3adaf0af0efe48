import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { z } from "zod";

/** Fields of a CLI's output. One that another version leaves out, or gives another type, costs only itself. */
export function maybe<Schema extends z.ZodType>(schema: Schema) {
  return schema.optional().catch(undefined);
}
export const someText = maybe(z.string());
export const someAmount = maybe(z.number().nonnegative());

/** What a CLI printed, if it is JSON of that shape. */
export function parseOutput<Output>(schema: z.ZodType<Output>, text = ""): Output | undefined {
  // Throwing is slow, and most lines of a log are not JSON.
  if (!/^\s*\{/.test(text)) return undefined;
  try {
    return schema.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}

export function parseEvents<Event extends object>(schema: z.ZodType<Event>, lines: string): Event[] {
  return lines.split("\n").flatMap((line) => parseOutput(schema, line) ?? []);
}

/** Each indented JSON object that stands on lines of its own, and the line before it. */
export function blocksIn(text: string): { before: string; json: string }[] {
  const lines = text.split(/\r?\n/);
  const blocks = [];
  let start: number | undefined;
  for (const [index, line] of lines.entries()) {
    if (line === "{") start = index;
    if (start === undefined || !line.startsWith("}")) continue;
    blocks.push({ before: lines[start - 1] ?? "", json: `${lines.slice(start, index).join("\n")}}` });
    start = undefined;
  }
  return blocks;
}

/** A settings file, which may have comments or be empty. */
export function parseSettings(text: string): unknown {
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) throw new Error(`${printParseErrorCode(errors[0].error)} at character ${errors[0].offset}`);
  return value;
}
