import { z } from "zod";
import { validate } from "../../contract/options.js";
import { oneLine, shorten } from "../../report/text.js";
import { cellsOfRows, type Row, retriedNote, scenarioOfFile } from "./assemble.js";
import type { Matrix, ScenarioUnit, TestResult } from "./types.js";

const list = <Item extends z.ZodType>(item: Item) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
const text = z.string().nullish();
const outcome = z.enum(["passed", "failed", "timedOut", "skipped", "interrupted"]).nullish();
const errorSchema = z.object({ message: text, value: text });
const testSchema = z.object({
  projectName: text,
  expectedStatus: outcome,
  status: z.enum(["expected", "unexpected", "flaky", "skipped"]).optional(),
  results: list(
    z.object({
      status: outcome,
      error: errorSchema.nullish(),
      errors: list(errorSchema),
      attachments: list(z.object({ path: text })),
    }),
  ),
});
const suiteSchema = z.object({
  title: text,
  file: text,
  specs: list(z.object({ title: z.string(), tests: z.array(testSchema) })),
  suites: list(z.unknown()),
});
const reportSchema = z.object({
  config: z.object({ rootDir: text, metadata: z.record(z.string(), z.unknown()).nullish() }).nullish(),
  suites: z.array(z.unknown()),
  errors: list(errorSchema),
});
const remedy = "Give the file as Playwright's `json` reporter wrote it.";

/** A project is a host. */
export function readPlaywright(value: unknown, source: string, unit: ScenarioUnit | undefined): Matrix {
  const { config, suites, errors } = validate(reportSchema, value, source, remedy);
  const rows: Row[] = [];
  const retried: Row[] = [];

  function visit(raw: unknown, parent?: { file: string; titles: string[] }): void {
    const suite = validate(suiteSchema, raw, `A suite in ${source}`, remedy);
    const file = parent?.file ?? scenarioOfFile(suite.file ?? suite.title ?? "");
    const titles = parent ? [...parent.titles, suite.title ?? ""].filter(Boolean) : [];
    for (const spec of suite.specs) {
      const name = [...titles, spec.title].join(" › ");
      for (const test of spec.tests) {
        const host = test.projectName || "default";
        const row = { host, file, title: titles[0] ?? spec.title, test: resultOf(name, test) };
        rows.push(row);
        if (test.status === "flaky" && row.test.status === "pass") retried.push(row);
      }
    }
    for (const inner of suite.suites) visit(inner, { file, titles });
  }
  for (const suite of suites) visit(suite);

  const notes = errors.map((error) => `Playwright reported, outside any test: ${shorten(oneLine(textOf(error)), 300)}`);
  notes.push(...retriedNote(retried, "Playwright"));
  const cells = cellsOfRows(rows, unit);
  return { fingerprint: fingerprintIn(config?.metadata ?? {}), cells, notes, testFolder: config?.rootDir ?? undefined };
}

function resultOf(name: string, test: z.output<typeof testSchema>): TestResult {
  const status = statusOf(test);
  const ran = test.results.filter((result) => result.status !== "skipped");
  const last = ran.findLast((result) => result.status !== "interrupted") ?? ran.at(-1);
  if (status !== "fail" || !last) return { name, status, errors: [] };
  const errors = (last.errors.length > 0 ? last.errors : [last.error ?? {}]).map(textOf).filter(Boolean);
  return {
    name,
    status,
    errors: errors.length > 0 ? errors : [`The test's status is ${last.status}.`],
    attachments: last.attachments.flatMap(({ path }) => path ?? []),
  };
}

/** Playwright also says "skipped" of a test that was interrupted or never started. */
function statusOf({ status, expectedStatus, results }: z.output<typeof testSchema>): TestResult["status"] {
  const last = results.at(-1)?.status;
  if (status === "unexpected") return "fail";
  if (expectedStatus === "skipped") return "skipped";
  if (status === "skipped" || !last || last === "interrupted") return "notrun";
  if (last === "skipped") return status === "flaky" ? "pass" : "skipped";
  return status === "flaky" || last === (expectedStatus ?? "passed") ? "pass" : "fail";
}

function textOf({ message, value }: z.output<typeof errorSchema>): string {
  return message ?? value ?? "";
}

function fingerprintIn({ fingerprint, gitCommit }: Record<string, unknown>): string | undefined {
  const given = fingerprint ?? (gitCommit as { hash?: unknown } | undefined)?.hash;
  return typeof given === "string" ? given : undefined;
}
