import { expect, test } from "vitest";
import { detectSuites, runnersFor, runSuite } from "../../src/runners/index.js";
import { stepsOf } from "../../src/runners/test-script.js";
import { snapshotOf } from "../support/snapshot.js";
import { project, summary } from "./support.js";

const manifest = (scripts: Record<string, string>) => JSON.stringify({ scripts });

test.each([
  [
    "mocha --require should -R spec --recursive test/unit",
    "mocha",
    ["--require", "should", "--recursive"],
    ["test/unit"],
    {},
  ],
  ["cross-env TZ=UTC c8 _mocha -- --ui tdd", "mocha", ["--ui", "tdd"], [], { TZ: "UTC" }],
  [
    "node --experimental-vm-modules node_modules/jest/bin/jest.js -i src",
    "jest",
    ["-i"],
    ["src"],
    { NODE_OPTIONS: "--experimental-vm-modules" },
  ],
  ['vitest run --config "a b.ts" --watch', "vitest", ["--config", "a b.ts"], [], {}],
  ["node --import tsx --test --test-reporter spec a.ts", "node-test", ["--import", "tsx"], ["a.ts"], {}],
  ["mocha $(ls test) | tee log", undefined, [], [], {}],
  ["cd app && mocha", undefined, [], [], {}],
  ["eslint mocha", undefined, [], [], {}],
])("reads the test script %s", (script, runner, options, targets, env) => {
  expect(stepsOf(manifest({ test: script }))).toEqual([
    { command: script, runner, invocation: { options, targets, env, builds: [] } },
  ]);
});

test("writes out the scripts that a script calls, once each", () => {
  const scripts = { pretest: "tsc", test: "npm run unit -- --ci && npm test", unit: "jest" };
  expect(stepsOf(manifest(scripts)).map(({ command, invocation }) => [command, invocation.builds])).toEqual([
    ["tsc", []],
    ["jest --ci", ["tsc"]],
  ]);
});

test("finds no suite in a placeholder script or in test data, and no runner for other languages", async () => {
  const snapshot = await snapshotOf({
    "package.json": manifest({ test: 'echo "Error: no test specified" && exit 1' }),
    "test/fixtures/app/package.json": manifest({ test: "jest" }),
    "a.rb": "puts 1",
  });
  expect(detectSuites(snapshot)).toEqual([]);
  expect(runnersFor(snapshot, "a.rb")).toEqual([]);
});

async function runOnlySuite(files: Record<string, string>) {
  const { workspace, snapshot } = await project(files);
  const suites = detectSuites(snapshot);
  expect(suites).toHaveLength(1);
  return summary(await runSuite(workspace, suites[0]));
}

test("finds node:test files where there is no package.json", async () => {
  const files = { "test/a.test.ts": 'import test from "node:test";\ntest("a", (): void => {});' };
  expect(await runOnlySuite(files)).toEqual(["test/a.test.ts > a: passed"]);
});

test("builds first, then reads TAP from a script that uses no known runner", async () => {
  const files = {
    "package.json": manifest({ test: "node build.js && node built.js" }),
    "build.js": String.raw`require("fs").writeFileSync("built.js", 'console.log("# sums\\nok 1 adds\\nnot ok 2 - halves"); process.exit(1)')`,
  };
  expect(await runOnlySuite(files)).toEqual([
    ". > node built.js: failed/code",
    ". > sums > adds: passed",
    ". > sums > halves: failed/code",
  ]);
});

test("a missing tool is the environment's fault", async () => {
  expect(await runOnlySuite({ "package.json": manifest({ test: "no-such-runner" }) })).toEqual([
    ". > no-such-runner: failed/environment",
  ]);
});

test("exit 0 with no test run is a failure", async () => {
  const run = await runOnlySuite({ "package.json": manifest({ test: "node --test" }) });
  expect(run).toMatchObject({ kind: "crashed", reason: "the runner exited with status 0 and ran no test" });
});
