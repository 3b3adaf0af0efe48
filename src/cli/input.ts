import { createReadStream, existsSync } from "node:fs";
import { resolve } from "node:path";
import { bounds, megabyte } from "../contract/bounds.js";
import { codeOf, UsageError } from "../contract/errors.js";

const remedy = "Give a file, or - for standard input.";

/** The text of standard input for `-`, or of a file: in the folder that `-C` names, or else in the current one. */
export async function readInput(file: string, folder = "."): Promise<string> {
  const { decodeText } = await import("../repo/text.js");
  const name = file === "-" ? "Standard input" : file;
  const path = existsSync(resolve(folder, file)) ? resolve(folder, file) : file;
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of file === "-" ? process.stdin : createReadStream(path)) {
      bytes += chunk.length;
      if (bytes > bounds.replyBytes) break;
      chunks.push(chunk);
    }
  } catch (error) {
    throw new UsageError(`Cannot read ${file} (${codeOf(error)}).`, remedy);
  }
  if (bytes > bounds.replyBytes)
    throw new UsageError(`${name} is larger than ${bounds.replyBytes / megabyte} MB.`, "Give a shorter one.");
  const text = decodeText(Buffer.concat(chunks))?.text;
  if (text?.trim()) return text;
  throw new UsageError(`${name} holds no text.`, remedy);
}
