import { readFile } from "node:fs/promises";
import { z } from "zod";
import type { Workspace } from "../sandbox/types.js";
import { parseObject, textOf } from "./project.js";
import type { Report } from "./results.js";

/**
 * Puts one of the files in reporters/ where commands can load it. Each appends a line of JSON for each test to the
 * file named in REDHANDED_REPORT, so what a test prints can never be taken for a result.
 */
export async function installReporter(workspace: Workspace, name: string, helpers: string[] = []) {
  const folder = `${workspace.scratch}/reporters`;
  const report = `${folder}/report.jsonl`;
  for (const file of [name, "record.cjs", ...helpers]) {
    await workspace.write(`${folder}/${file}`, await readFile(new URL(`reporters/${file}`, import.meta.url)));
  }
  await workspace.write(report, "");
  const read = async () => readRecords(await textOf(workspace, report));
  return { folder, path: `${folder}/${name}`, env: { REDHANDED_REPORT: report }, read };
}

/** A reporter writes `end` once its runner has finished. A line that cannot be read may have been a failure. */
export function readRecords(text: string): Report {
  const lines = text.split("\n").filter(Boolean);
  const records = lines.filter((line) => line !== '"end"');
  const tests = records.flatMap((line) => entry.safeParse(parseObject(line)).data ?? []);
  return { tests, complete: records.length < lines.length && tests.length === records.length };
}

const entry = z.object({
  file: z.string(),
  names: z.array(z.string()),
  outcome: z.enum(["passed", "failed", "skipped"]),
  message: z.string().optional(),
  expected: z.string().optional(),
  actual: z.string().optional(),
  crashed: z.boolean().optional(),
});
