import { readFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { codeOf, UsageError } from "../contract/errors.js";

/** The text of a file, or of standard input for `-`. */
export async function readInput(file: string): Promise<string> {
  const { decodeText } = await import("../repo/text.js");
  let bytes: Buffer;
  try {
    bytes = file === "-" ? await buffer(process.stdin) : readFileSync(file);
  } catch (error) {
    throw new UsageError(`Cannot read ${file} (${codeOf(error)}).`, "Give a file, or - for standard input.");
  }
  const text = decodeText(bytes)?.text;
  if (text?.trim()) return text;
  throw new UsageError(
    `${file === "-" ? "Standard input" : file} holds no text.`,
    "Give a file, or - for standard input.",
  );
}
