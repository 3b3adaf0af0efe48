import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { type ParseError, parse, printParseErrorCode, visit } from "jsonc-parser";
import { bounds, megabyte } from "../contract/bounds.js";
import { codeOf, messageOf, UsageError } from "../contract/errors.js";
import { countOf, decodeText } from "./text.js";

const syntax = { allowTrailingComma: true, allowEmptyContent: true };

/**
 * Reads JSON that people edit: any encoding, comments and trailing commas. Missing or blank reads as undefined.
 * A file of data rather than settings passes `bounds.dataBytes`.
 */
export function readJsonFile(path: string, mostBytes: number = bounds.settingsBytes): unknown {
  const text = readJsonText(path, mostBytes);
  requireShallow(path, text);
  const errors: ParseError[] = [];
  const value = parse(text, errors, syntax);
  const [first] = errors;
  if (!first) return value;
  const line = countOf(text.slice(0, first.offset), "\n") + 1;
  throw new UsageError(
    `${path} is not valid JSON at line ${line} (${printParseErrorCode(first.error)}).`,
    "Correct that line. Keys and strings take straight double quotes.",
  );
}

/** The text that `readJsonFile` parses. Empty for a missing file. */
export function readJsonText(path: string, mostBytes: number = bounds.settingsBytes): string {
  let bytes: Buffer | undefined;
  try {
    bytes = readAtMost(path, mostBytes);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return "";
    throw new UsageError(`Cannot read ${path}: ${messageOf(error)}`, "Make it a readable file, or remove it.");
  }
  if (!bytes)
    throw new UsageError(`${path} is larger than ${mostBytes / megabyte} MB.`, "Shorten it, or name another file.");
  const text = decodeText(bytes)?.text;
  if (text === undefined) throw new UsageError(`${path} is not a text file.`, "Save it as UTF-8 JSON.");
  return text;
}

/** Undefined when there is more. A pipe or a device has no size to ask for, so its bytes are counted as they come. */
export function readAtMost(path: string, mostBytes: number): Buffer | undefined {
  const file = openSync(path, "r");
  try {
    if (fstatSync(file).size > mostBytes) return undefined;
    const chunks: Buffer[] = [];
    const buffer = Buffer.allocUnsafe(megabyte);
    for (let total = 0; total <= mostBytes; ) {
      const length = readSync(file, buffer);
      if (length === 0) return Buffer.concat(chunks);
      chunks.push(Buffer.from(buffer.subarray(0, length)));
      total += length;
    }
    return undefined;
  } finally {
    closeSync(file);
  }
}

/** The parser recurses, so it is stopped on its way down. */
export function requireShallow(path: string, text: string): void {
  let depth = 0;
  const leave = (): void => {
    depth -= 1;
  };
  const enter = (): void => {
    depth += 1;
    if (depth > bounds.jsonDepth)
      throw new UsageError(
        `${path} is nested more than ${bounds.jsonDepth} deep.`,
        "Flatten it, or name another file.",
      );
  };
  visit(text, { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave }, syntax);
}
