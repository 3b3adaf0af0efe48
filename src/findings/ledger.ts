import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { bounds, megabyte } from "../contract/bounds.js";
import { UsageError } from "../contract/errors.js";
import type { Finding } from "../contract/finding.js";
import { findingSchema } from "../contract/finding-schema.js";
import { describeIssues } from "../contract/options.js";
import { writeAtomically } from "../repo/stored.js";
import { decodeText } from "../repo/text.js";

export function ledgerPath(stateDir: string): string {
  return join(stateDir, "findings.jsonl");
}

export function writeLedger(path: string, findings: Finding[]): void {
  writeAtomically(path, findings.map((finding) => `${JSON.stringify(finding)}\n`).join(""));
}

/** A missing file is empty. A broken line is an error, unless `onBroken` takes it. */
export function readLedger(path: string, onBroken?: (problem: string) => void): Finding[] {
  if (!existsSync(path)) return [];
  const stats = statSync(path);
  if (stats.isDirectory() || stats.size > bounds.dataBytes) {
    throw new UsageError(
      `${path} is not a file of at most ${bounds.dataBytes / megabyte} MB.`,
      "A ledger holds one finding a line. Split it, or delete it and audit a part of the repository at a time.",
    );
  }
  const lines = decodeText(readFileSync(path))?.text.split("\n") ?? ["binary"];
  return lines.flatMap((line, index) => {
    if (!line.trim()) return [];
    const read = readLine(line);
    if (typeof read !== "string") return [read];
    const problem = `Line ${index + 1} of ${path} is not a finding: ${read}.`;
    if (!onBroken)
      throw new UsageError(problem, "Correct or delete that line, or run `redhanded audit` to write the file again.");
    onBroken(problem);
    return [];
  });
}

/** By its id, or by a prefix that only it has, or by the id of a symptom that was grouped under it. */
export function findById(findings: Finding[], id: string): Finding {
  const matches = findings.filter((finding) =>
    [finding, ...(finding.alsoAt ?? [])].some((place) => place.id?.startsWith(id)),
  );
  const only =
    matches.find((finding) => finding.id === id) ?? (matches.length === 1 && id !== "" ? matches[0] : undefined);
  if (only) return only;
  if (matches.length > 1)
    throw new UsageError(`${matches.length} findings have an id that starts with "${id}".`, "Give more of the id.");
  const remedy = findings.length > 0 ? "`redhanded status` lists the ids." : "Run `redhanded audit` first.";
  throw new UsageError(`There is no finding ${id}.`, remedy);
}

function readLine(line: string): Finding | string {
  try {
    const parsed = findingSchema.safeParse(JSON.parse(line));
    return parsed.success ? parsed.data : describeIssues(parsed.error);
  } catch {
    return "it is not JSON";
  }
}
