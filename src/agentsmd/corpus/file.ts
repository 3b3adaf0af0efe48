import { readFileSync, statSync } from "node:fs";
import { bounds, megabyte } from "../../contract/bounds.js";
import { codeOf, messageOf, UsageError } from "../../contract/errors.js";
import { hashOf } from "../../contract/hash.js";
import { validate } from "../../contract/options.js";
import { readJsonFile } from "../../repo/json-file.js";
import { decodeText } from "../../repo/text.js";
import { type Corpus, type Pull, pullSchema } from "./pull.js";

const seeFormat = "Give one pull request a line, as a JSON object. docs/agentsmd.md lists its fields.";

/** Reads JSON Lines, or one JSON array. Any fault is a `UsageError` that names its line: none is skipped. */
export function readCorpusFile(path: string): Corpus {
  const pulls = new Map<number, { pull: Pull; place: string }>();
  for (const [place, record] of recordsIn(textOf(path), path)) {
    const pull = validate(pullSchema, record, `In the corpus ${path}, ${place}`, seeFormat);
    const twin = pulls.get(pull.number);
    if (!twin) pulls.set(pull.number, { pull, place });
    else if (hashOf(twin.pull) !== hashOf(pull)) {
      const problem = `In the corpus ${path}, ${place} and ${twin.place} differ, and both are pull request ${pull.number}.`;
      throw new UsageError(problem, "Remove one of them.");
    }
  }
  return { source: path, pulls: [...pulls.values()].map(({ pull }) => pull) };
}

/** A pipe could be read only once, and each round of a run reads the corpus again. */
function textOf(path: string): string {
  let bytes: Buffer | undefined;
  try {
    const stats = statSync(path);
    if (stats.isFile() && stats.size <= bounds.dataBytes) bytes = readFileSync(path);
  } catch (error) {
    throw new UsageError(`Cannot read the corpus ${path} (${codeOf(error)}).`, "Give --corpus the path of a file.");
  }
  if (!bytes) {
    const problem = `The corpus ${path} is not a regular file of at most ${bounds.dataBytes / megabyte} MB.`;
    throw new UsageError(problem, "Save the newest pull requests to a file, and give that to --corpus.");
  }
  const decoded = decodeText(bytes);
  if (!decoded) throw new UsageError(`The corpus ${path} is not a text file.`, `Unpack it if need be. ${seeFormat}`);
  return decoded.text;
}

function* recordsIn(text: string, path: string): Iterable<[place: string, record: unknown]> {
  if (text.trimStart().startsWith("[")) {
    for (const [index, record] of arrayIn(text, path).entries()) yield [`item ${index + 1}`, record];
    return;
  }
  for (const [index, line] of text.split("\n").entries()) {
    if (line.trim() === "") continue;
    let record: unknown;
    try {
      // `trim` also drops the byte order mark that joining two files leaves.
      record = JSON.parse(line.trim());
    } catch (error) {
      throw new UsageError(`In the corpus ${path}, line ${index + 1} is not JSON: ${messageOf(error)}.`, seeFormat);
    }
    yield [`line ${index + 1}`, record];
  }
}

function arrayIn(text: string, path: string): unknown[] {
  try {
    return JSON.parse(text);
  } catch {
    // The slower reader takes comments and trailing commas, and names the line of a fault.
    return readJsonFile(path, bounds.dataBytes) as unknown[];
  }
}
