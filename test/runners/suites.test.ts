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

test.each([
  [
    "jest --testEnvironment node -w 2 --bail 1 --coverageDirectory out src",
    ["--testEnvironment", "node", "-w", "2"],
    ["src"],
  ],
  [
    "jest --run-in-band src --testPathIgnorePatterns a b --watchAll false",
    ["--run-in-band", "--testPathIgnorePatterns", "a", "b"],
    ["src"],
  ],
  ["vitest --bail 1 --globals src --retry 2", ["--globals", "--retry", "2"], ["src"]],
  ["mocha -c test -p -j 2", ["-c"], ["test"]],
  ["node --env-file .env --test a.js", ["--env-file", ".env"], ["a.js"]],
])("tells values from targets in %s", (script, options, targets) => {
  expect(stepsOf(manifest({ test: script }))[0].invocation).toMatchObject({ options, targets });
});

test("Node's options before a runner are kept", () => {
  const [{ invocation }] = stepsOf(manifest({ test: "node -r ./a.js --no-warnings node_modules/.bin/jest" }));
  expect(invocation.env).toEqual({ NODE_OPTIONS: "-r ./a.js --no-warnings" });
});

test.each<[Record<string, string>, string[]]>([
  [
    { test: "npm run a --silent -- x && npm run a -- y", a: "jest", posttest: "mocha" },
    ["jest: jest x", "jest: jest y", "mocha: mocha"],
  ],
  [{ test: "tsc && cd dist && node t.js" }, ["script: tsc && cd dist && node t.js"]],
  [{ test: "jest && cd e2e && jest" }, ["script: jest && cd e2e && jest"]],
  [{ test: "node scripts/jest.js" }, ["script: node scripts/jest.js"]],
  [{ test: "node test/build.js" }, ["script: node test/build.js"]],
  [{ test: "yarn tape -r esm test-r.js && pnpm -r test" }, ["script: yarn tape -r esm test-r.js"]],
  [{ test: "cross-env A=1 babel src && jest" }, ["jest: cross-env A=1 babel src, jest"]],
  [{ test: "vitest run test/*.js" }, ["vitest: vitest run test/*.js, ./test/a.js"]],
  [{ test: "eslint ." }, ["node-test: node --test, ./test/a.js"]],
])("finds the suites of %j", async (scripts, expected) => {
  const suites = detectSuites(
    await snapshotOf({ "package.json": manifest(scripts), "test/a.js": 'require("node:test");' }),
  );
  const lines = suites.map(({ runner, command, invocation: { builds, targets } }) => {
    return `${runner}: ${[...builds, command, ...targets.filter((target) => target.startsWith("./"))].join(", ")}`;
  });
  expect(lines).toEqual(expected);
});

test("a pattern in a test script selects folders too, as the shell's does", async () => {
  const files = { "package.json": manifest({ test: "jest test/*" }), "test/a.js": "", "test/unit/b.js": "" };
  const [{ invocation }] = detectSuites(await snapshotOf(files));
  expect(invocation.targets).toEqual(["./test/a.js", "./test/unit"]);
});

test("a Maven project that is a module's test data is no suite", async () => {
  const files = ["in", "in/src/it/sample"].flatMap((dir) => [`${dir}/pom.xml`, `${dir}/src/test/java/ATest.java`]);
  const snapshot = await snapshotOf({
    "pom.xml": "<module>in</module>",
    ...Object.fromEntries(files.map((file) => [file, ""])),
  });
  expect(detectSuites(snapshot).map(({ dir }) => dir)).toEqual(["."]);
});

test("TAP is believed over a title that says no tests ran, and its subtests end", async () => {
  const tap = "# Subtest: a\n    ok 1 - no tests found\nok 1 - a\nok 2 # SKIP\nok 3 - b\n";
  expect(await runOnlySuite({ "package.json": manifest({ test: "cat tap" }), tap })).toEqual([
    ". > (unnamed): skipped",
    ". > a > no tests found: passed",
    ". > a: passed",
    ". > b: passed",
    ". > cat tap: passed",
  ]);
});
