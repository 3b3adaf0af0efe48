import type { Workspace } from "../sandbox/types.js";
import type { Project } from "./project.js";

/** `environment` is a missing tool, dependency, service or permission. It is never a bug in the code. */
export type Cause = "code" | "environment";

export interface TestResult {
  /** Unique in its run, and the same from one run to the next. */
  id: string;
  /** Relative to the repository. For Go, Cargo and Maven, the folder of the package. */
  file: string;
  /** With the groups that hold it, joined by ` > `. */
  name: string;
  outcome: "passed" | "failed" | "skipped";
  /** These four are only for a failure. */
  cause?: Cause;
  message?: string;
  expected?: string;
  actual?: string;
}

/** For one file. A line in neither list is blank, only declares something, or could not be judged. */
export interface Coverage {
  loaded: boolean;
  ran: number[];
  missed: number[];
}

/** `output` is shortened, with paths relative to the repository. `finished` always has at least one test. */
export type TestRun = { output: string } & (
  | { kind: "finished"; tests: TestResult[]; coverage?: Coverage }
  | { kind: "did-not-load"; cause: Cause }
  | { kind: "timed-out"; limitMs: number }
  | { kind: "crashed"; reason: string }
  | { kind: "unavailable"; reason: string }
);

/** A package's existing tests. Plain data. */
export interface Suite {
  /** Unique in the repository. */
  id: string;
  /** One of `runnerIds`, or `script` for a test script that uses none of them. */
  runner: string;
  /** The package's folder, `.` for the root. */
  dir: string;
  /** For people, and for the `script` runner. */
  command: string;
  /** How the project itself calls the runner. */
  invocation?: Invocation;
}

export interface Invocation {
  options: string[];
  /** The files, folders or patterns that it names. */
  targets: string[];
  env: Record<string, string>;
  /** Shell commands of the test script that build something first. */
  builds: string[];
}

export interface RunRequest {
  /** The package's folder. */
  dir: string;
  /** Relative to the repository. With none, the whole suite runs. */
  files?: string[];
  /** Absent for a proof. */
  suite?: Suite;
  /** The one test to run. */
  only?: string;
  /** Another test of the file, which must not run with it however alike their names are. */
  except?: string;
  /** The source file to measure, relative to the repository. */
  coverage?: string;
  frozen?: string[];
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface Runner {
  id: string;
  /** The source files that it can test, and the test files that it can run. */
  extensions: RegExp;
  /** Files that mark the folder of a package. */
  manifests: string[];
  /** For the prover's prompt. */
  guidance: string;
  /** How well it suits the package in `dir`. Undefined when it cannot run there. */
  fit(project: Project, dir: string): "own" | "built-in" | "spare" | undefined;
  suites(project: Project): Omit<Suite, "id" | "runner">[];
  run(workspace: Workspace, request: RunRequest): Promise<TestRun>;
}
