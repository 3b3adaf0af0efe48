import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { bounds, isTooDeep, megabyte } from "../../contract/bounds.js";
import { messageOf, UsageError } from "../../contract/errors.js";
import { readAtMost } from "../../repo/json-file.js";
import { countOf, decodeText } from "../../repo/text.js";
import { fitsNative, matrixShape, readNative } from "./native.js";
import { readPlaywright } from "./playwright.js";
import type { Matrix, ScenarioUnit } from "./types.js";

const formats = `Give Playwright's JSON report, JUnit XML or ${matrixShape}. For any other, name a matrixAdapter in the profile.`;

const largest = `${bounds.dataBytes / megabyte} MB`;
/** Where the result starts. `npm test > report` puts npm's banner first, and a log line may start with a bracket. */
const opening = /^[ \t]*(\{|<\?xml|<(?:\w+:)?testsuite)/m;

/** Reads any of the three formats, by content. A result with no cell is an error, since it would look all green. */
export async function readMatrix(bytes: Uint8Array, source: string, unit?: ScenarioUnit): Promise<Matrix> {
  const content = contentOf(bytes, source);
  const matrix =
    typeof content === "string"
      ? (await import("./junit.js")).readJUnit(content, source, unit)
      : readObject(content, source, unit);
  if (matrix.cells.length > 0) return matrix;
  throw new UsageError([`${source} holds no test result.`, ...matrix.notes.slice(0, 3)].join(" "), formats);
}

export function readResultFile(path: string): Buffer {
  let bytes: Buffer | undefined;
  try {
    bytes = readAtMost(path, bounds.dataBytes);
  } catch (error) {
    throw new UsageError(`Cannot read the matrix ${path}: ${messageOf(error)}`, "Name the result of a test run.");
  }
  if (!bytes) throw tooLarge(path);
  return bytes;
}

/** True for a result that needs no adapter. */
export function isNative(bytes: Uint8Array): boolean {
  try {
    return fitsNative(contentOf(bytes, "It"));
  } catch (error) {
    if (error instanceof UsageError) return false;
    throw error;
  }
}

function readObject(value: object, source: string, unit: ScenarioUnit | undefined): Matrix {
  if ("hosts" in value) return readNative(value, source);
  if ("suites" in value) return readPlaywright(value, source, unit);
  throw new UsageError(`${source} is not a test result that redhanded knows.`, formats);
}

/** The text of XML, or a JSON object, which is empty where there is neither. */
function contentOf(bytes: Uint8Array, source: string): string | object {
  if (bytes.length > bounds.dataBytes) throw tooLarge(source);
  const text = decodeText(bytes)?.text.trim() ?? "";
  if (text.startsWith("<")) return text;
  const found = /^\[\s*[[{"]/.test(text) ? null : opening.exec(text);
  if (!found) return {};
  if (found[1] !== "{") return text.slice(found.index).trimStart();
  try {
    const value = parseJson(text, found.index, source);
    if (!isTooDeep(value)) return value;
  } catch (error) {
    // The tolerant parser recurses.
    if (!(error instanceof RangeError)) throw error;
  }
  throw new UsageError(`${source} is nested more than ${bounds.jsonDepth} deep.`, formats);
}

function parseJson(text: string, start: number, source: string): object {
  try {
    return JSON.parse(text.slice(start));
  } catch {
    // The slower parser takes comments and trailing commas, and says where a fault is.
    const errors: ParseError[] = [];
    const value = parse(text.slice(start), errors, { allowTrailingComma: true });
    if (!errors[0]) return value;
    const line = countOf(text.slice(0, start + errors[0].offset), "\n") + 1;
    throw new UsageError(
      `${source} is not valid JSON at line ${line} (${printParseErrorCode(errors[0].error)}).`,
      "Give the whole file, as the runner wrote it.",
    );
  }
}

function tooLarge(source: string): UsageError {
  return new UsageError(
    `${source} is larger than ${largest}.`,
    "Have the runner leave out inline attachments and output.",
  );
}
