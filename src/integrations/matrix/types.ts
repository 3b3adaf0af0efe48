import { unique } from "../../contract/lists.js";

export const cellStatuses = ["pass", "fail", "partial", "skipped", "notrun"] as const;
export type CellStatus = (typeof cellStatuses)[number];

/** One scenario in one host. */
export interface CellId {
  host: string;
  scenario: string;
}

export interface Cell extends CellId {
  status: CellStatus;
  tests: TestResult[];
}

export interface TestResult {
  name: string;
  status: Exclude<CellStatus, "partial">;
  errors: string[];
  /** The paths of the files that the runner attached to a failure. */
  attachments?: string[];
}

export interface Matrix {
  fingerprint?: string;
  /** No two have the same host and scenario. */
  cells: Cell[];
  /** What the report says that belongs to no cell. */
  notes: string[];
  /** What the names of test files start from, on the machine that ran them. */
  testFolder?: string;
}

/** What a scenario is in a runner's own report: a test file or class, or a top-level test or group. */
export type ScenarioUnit = "file" | "test";

export function isRed({ status }: Pick<Cell, "status">): boolean {
  return status === "fail" || status === "partial";
}

export function failuresOf({ tests }: Cell): TestResult[] {
  return tests.filter(({ status }) => status === "fail");
}

export function idOf({ host, scenario }: CellId): CellId {
  return { host, scenario };
}

export function keyOf({ host, scenario }: CellId): string {
  return `${host.length} ${host} ${scenario}`;
}

export function nameOf({ host, scenario }: CellId): string {
  return `${host}/${scenario}`;
}

export function hostsOf(cells: CellId[]): string[] {
  return unique(cells.map(({ host }) => host));
}
