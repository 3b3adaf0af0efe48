import { groupBy } from "../../contract/lists.js";
import { count, listSome } from "../../contract/words.js";
import { type Cell, type CellStatus, keyOf, type ScenarioUnit, type TestResult } from "./types.js";

/** One test of a runner's own report. Its scenario is its `file` or its `title`. */
export interface Row {
  host: string;
  file: string;
  title: string;
  test: TestResult;
}

/** With no `unit`, scenarios are files, unless the report has only one. */
export function cellsOfRows(rows: Row[], unit: ScenarioUnit | undefined): Cell[] {
  const byFile = unit ? unit === "file" : new Set(rows.map(({ file }) => file)).size > 1;
  return mergeCells(
    rows.map(({ host, file, title, test }) => ({
      host,
      scenario: (byFile ? file : title) || title || file,
      status: test.status,
      tests: [test],
    })),
  );
}

/** Joins the parts of a cell that is listed more than once, as shards and repeats list it. */
export function mergeCells(cells: Cell[]): Cell[] {
  return [...groupBy(cells, keyOf).values()].map((parts) => {
    const first = parts[0] as Cell;
    if (parts.length === 1) return first;
    return { ...first, status: combine(parts.map(({ status }) => status)), tests: parts.flatMap(({ tests }) => tests) };
  });
}

/** A whole is green only if some part passed, and none failed or was left unrun. */
export function combine(parts: CellStatus[]): CellStatus {
  if (parts.includes("partial")) return "partial";
  if (parts.includes("fail")) return parts.includes("pass") ? "partial" : "fail";
  if (parts.length === 0 || parts.includes("notrun")) return "notrun";
  return parts.includes("pass") ? "pass" : "skipped";
}

/** Names the tests that passed only on the runner's own retry. */
export function retriedNote(rows: Row[], runner: string): string[] {
  const names = rows.map(({ host, file, test }) => `${host}/${[file, test.name].filter(Boolean).join(" › ")}`);
  if (names.length === 0) return [];
  return [`Counted as passing: ${count(names.length, "test")} that ${runner} retried (${listSome(names)}).`];
}

export const specSuffix = /(\.(spec|test|e2e|cy))?\.[cm]?[jt]sx?$/;

export function scenarioOfFile(path: string): string {
  return path.replaceAll("\\", "/").replace(specSuffix, "");
}
