import { z } from "zod";
import { validate } from "../../contract/options.js";
import { combine, mergeCells } from "./assemble.js";
import { type Cell, type CellStatus, cellStatuses, isRed, type Matrix, type TestResult } from "./types.js";

export const matrixShape =
  "{ fingerprint?, hosts: [{ id, scenarios: [{ id, status, tests: [{ name, status, error? }] }] }] }";

const synonyms = new Map<string, CellStatus>([
  ["passed", "pass"],
  ["failed", "fail"],
  ["error", "fail"],
  ["timedout", "fail"],
  ["skip", "skipped"],
]);

const status = z.preprocess((value) => {
  if (typeof value !== "string") return value;
  const word = value.toLowerCase().replace(/[\s_-]/g, "");
  return synonyms.get(word) ?? word;
}, z.enum(cellStatuses));
const label = z.preprocess((value) => (typeof value === "number" ? String(value) : value), z.string().trim());
const testSchema = z.object({ name: label.nullish(), status, error: z.unknown().optional() });
const scenarioSchema = z.object({ id: label.pipe(z.string().min(1)), status, tests: z.array(testSchema).nullish() });
const matrixSchema = z.object({
  fingerprint: label.nullish(),
  hosts: z.array(z.object({ id: scenarioSchema.shape.id, scenarios: z.array(scenarioSchema) })),
});

export function fitsNative(value: unknown): boolean {
  return (matrixSchema.safeParse(value).data?.hosts.length ?? 0) > 0;
}

/** Reads redhanded's own format. */
export function readNative(value: unknown, source: string): Matrix {
  const { fingerprint, hosts } = validate(matrixSchema, value, source, `A matrix is ${matrixShape}.`);
  const cells = hosts.flatMap(({ id, scenarios }) => scenarios.map((scenario) => cellOf(id, scenario)));
  const empty = hosts.filter(({ scenarios }) => scenarios.length === 0);
  return {
    fingerprint: fingerprint || undefined,
    cells: mergeCells(cells),
    notes: empty.map(({ id }) => `The host ${id} ran no scenario.`),
  };
}

function cellOf(host: string, { id, status: stated, tests: given }: z.output<typeof scenarioSchema>): Cell {
  const tests = (given ?? []).map(
    ({ name, status, error }): TestResult => ({
      name: name ?? id,
      status: status === "partial" ? "fail" : status,
      errors: error ? [error].flat().filter(Boolean).map(textOf) : [],
    }),
  );
  // A cell's own word never makes it greener than its tests.
  const shown = combine(tests.map(({ status }) => status));
  const overruled = tests.length > 0 && !isRed({ status: stated }) && (stated === "pass" || isRed({ status: shown }));
  return { host, scenario: id, status: overruled ? shown : stated, tests };
}

function textOf(error: unknown): string {
  const { message } = error as { message?: unknown };
  if (typeof message === "string") return message;
  return typeof error === "string" ? error : JSON.stringify(error);
}
