import { readFileSync } from "node:fs";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { codeOf, messageOf, UsageError } from "../contract/errors.js";
import { decodeText } from "./text.js";

/** Reads JSON that people edit: any encoding, comments and trailing commas. Missing or blank reads as undefined. */
export function readJsonFile(path: string): unknown {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw new UsageError(`Cannot read ${path}: ${messageOf(error)}`, "Make it a readable file, or remove it.");
  }
  const text = decodeText(bytes)?.text;
  if (text === undefined) throw new UsageError(`${path} is not a text file.`, "Save it as UTF-8 JSON.");

  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return value;
  const line = text.slice(0, first.offset).split("\n").length;
  throw new UsageError(
    `${path} is not valid JSON at line ${line} (${printParseErrorCode(first.error)}).`,
    "Correct that line. Keys and strings take straight double quotes.",
  );
}
