import { readFileSync } from "node:fs";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { messageOf, UsageError } from "../../contract/errors.js";
import { countOf, decodeText } from "../../repo/text.js";
import { matrixShape, readNative } from "./native.js";
import { readPlaywright } from "./playwright.js";
import type { Matrix, ScenarioUnit } from "./types.js";

const formats = `Give Playwright's JSON report, JUnit XML or ${matrixShape}. For any other, name a matrixAdapter in the profile.`;

/** Reads any of the three formats, by content. A result with no cell is an error, since it would look all green. */
export async function readMatrix(bytes: Uint8Array, source: string, unit?: ScenarioUnit): Promise<Matrix> {
  const matrix = await readText(decodeText(bytes)?.text.trim() ?? "", source, unit);
  if (matrix.cells.length > 0) return matrix;
  throw new UsageError([`${source} holds no test result.`, ...matrix.notes.slice(0, 3)].join(" "), formats);
}

export function readResultFile(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new UsageError(`Cannot read the matrix ${path}: ${messageOf(error)}`, "Name the result of a test run.");
  }
}

/** True for a result that needs no adapter. */
export function isNative(bytes: Uint8Array): boolean {
  return Array.isArray(parse(decodeText(bytes)?.text ?? "")?.hosts);
}

async function readText(text: string, source: string, unit: ScenarioUnit | undefined): Promise<Matrix> {
  if (text.startsWith("<")) return (await import("./junit.js")).readJUnit(text, source, unit);
  // `npm test > report.json` puts npm's banner first. A log line may start with a bracket, as an array does.
  const start = /^\[\s*[[{"]/.test(text) ? -1 : text.search(/^[ \t]*\{/m);
  const value = start < 0 ? {} : parseJson(text, start, source);
  if ("hosts" in value) return readNative(value, source);
  if ("suites" in value) return readPlaywright(value, source, unit);
  throw new UsageError(`${source} is not a test result that redhanded knows.`, formats);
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
