import { posix } from "node:path";
import { remember } from "../audit/memo.js";
import { checkStatically, type StaticResults } from "../audit/static-checks.js";
import { configuredCheck } from "../checks/toolchains/commands.js";
import { runChecks } from "../checks/toolchains/index.js";
import type { Config } from "../contract/config.js";
import { count } from "../contract/words.js";
import { detectSuites, runSuite, type Suite, type TestResult, type TestRun } from "../runners/index.js";
import { parseObject } from "../runners/project.js";
import type { Stage } from "./worktree.js";

/** What is checked for every fix, settled once on the commit that the run starts from. */
export interface Baseline {
  /** Those that gave a result or may come to, each with the time after which it counts as hung. */
  suites: { suite: Suite; timeoutMs: number }[];
  checks: Config["checks"];
  /** Whether any test of the repository's own passed. */
  hasTests: boolean;
  /** For the report, one line for each suite and check. */
  notes: string[];
}

export async function takeBaseline(stage: Stage): Promise<Baseline> {
  const { test, ...commands } = stage.session.config.fix;
  const configured = test ? [{ id: `.: ${test}`, runner: "script", dir: ".", command: test }] : [];
  const detected = detectSuites(stage.snapshot).filter(({ id }) => id !== configured[0]?.id);
  const build = parseObject<{ scripts: { build?: string } }>(stage.source.text("package.json"))?.scripts?.build;
  const { toolchains } = stage.stages;
  const named = Object.entries({ build: toolchains && build && "npm run build", ...commands });
  const checks = [
    ...(toolchains ? stage.session.config.checks : []),
    ...named.flatMap(([name, command]) => (command ? { name, command } : [])),
  ];

  const runs = await Promise.all(
    [...configured, ...detected].map(async (suite) => ({ suite, ...(await resultOf(stage, suite)) })),
  );
  const statics = await staticsOf(stage, { checks });
  return {
    suites: runs
      .filter(({ run }) => run.kind !== "unavailable" && run.kind !== "timed-out")
      .map(({ suite, elapsedMs }) => ({ suite, timeoutMs: Math.round(120_000 + 5 * elapsedMs) })),
    checks,
    hasTests: runs.some(({ run }) => passedIn(run).size > 0),
    notes: [
      ...(stage.environment?.kind === "ready" ? [stage.environment.summary, ...stage.environment.gaps] : []),
      ...runs.map(({ suite, run }) => `${commandIn(suite)}: ${describeRun(run)}.`),
      ...statics.checks.map(({ outcome, reason, diagnostics, ...check }) => {
        const said = outcome === "found" ? count(diagnostics.length, "diagnostic") : outcome;
        const cause = outcome === "unavailable" ? " (environment)" : "";
        return `${commandIn(check)}: ${said}${cause}.${reason ? ` ${reason}` : ""}`;
      }),
    ],
  };
}

/** Compilers, linters and rules. Like `resultOf`, it runs them once for a snapshot in a run. */
export async function staticsOf(stage: Stage, { checks }: Pick<Baseline, "checks">): Promise<StaticResults> {
  const { session } = stage;
  const config = { ...session.config, checks };
  const statics = await checkStatically({ ...stage, session: { ...session, config } });
  if (stage.stages.toolchains || checks.length === 0) return statics;
  // The commands under `fix` hold even where the audit runs no toolchain.
  const run = () =>
    stage.lab.use((workspace) =>
      runChecks(checks.map(configuredCheck), stage.snapshot, workspace, { signal: session.signal }),
    );
  return { ...statics, checks: await remember(stage, ["commands", checks], run, () => false) };
}

/** A suite's result. If one of the `expected` tests does not pass, it runs again in a clean copy, and a pass in either counts. */
export function resultOf(
  stage: Stage,
  suite: Suite,
  { expected = [], timeoutMs }: { expected?: string[]; timeoutMs?: number } = {},
): Promise<{ run: TestRun; elapsedMs: number }> {
  const measure = async () => {
    const started = performance.now();
    const first = await runOnce(stage, suite, { timeoutMs });
    const elapsedMs = performance.now() - started;
    const passed = passedIn(first);
    if (expected.every((id) => passed.has(id))) return { run: first, elapsedMs };
    const second = await runOnce(stage, suite, { timeoutMs });
    if (second.kind !== "finished") return { run: first, elapsedMs };
    const best = [...second.tests, ...testsOf(first).filter(({ outcome }) => outcome === "passed")];
    return { run: { ...second, tests: [...new Map(best.map((test) => [test.id, test])).values()] }, elapsedMs };
  };
  return remember(stage, ["suite", suite], measure, () => false);
}

export function runOnce(
  stage: Stage,
  suite: Suite,
  options: { files?: string[]; timeoutMs?: number },
): Promise<TestRun> {
  return stage.lab.use((workspace) => runSuite(workspace, suite, { ...options, signal: stage.session.signal }));
}

export function testsOf(run: TestRun): TestResult[] {
  return run.kind === "finished" ? run.tests : [];
}

export function passedIn(run: TestRun): Set<string> {
  return new Set(testsOf(run).flatMap(({ id, outcome }) => (outcome === "passed" ? id : [])));
}

export function commandIn({ command, dir }: { command: string; dir: string }): string {
  return `\`${command}\`${posix.normalize(dir) === "." ? "" : ` in ${dir}`}`;
}

function describeRun(run: TestRun): string {
  if (run.kind === "unavailable") return `not run, because ${run.reason} (environment)`;
  if (run.kind === "timed-out") return `stopped after ${Math.round(run.limitMs / 1000)} s`;
  if (run.kind === "did-not-load") return `did not load (${run.cause})`;
  if (run.kind === "crashed") return run.reason;
  const failures = (["code", "environment"] as const).flatMap((cause) => {
    const failed = run.tests.filter((test) => test.outcome === "failed" && (test.cause ?? "code") === cause);
    return failed.length > 0 ? `${failed.length} failed (${cause})` : [];
  });
  return [`${count(passedIn(run).size, "test")} passed`, ...failures].join(", ");
}
