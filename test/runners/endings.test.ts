import { expect, test } from "vitest";
import { causeOf } from "../../src/runners/cause.js";
import { detectSuites, runSuite, runTestFile } from "../../src/runners/index.js";
import { readJestReport } from "../../src/runners/jest-report.js";
import { testsNamed } from "../../src/runners/names.js";
import { withoutRoot } from "../../src/sandbox/output.js";
import { npmTool, program, testWith } from "../support/needs.js";
import { cargo, python } from "./cases.js";
import { project, summary } from "./support.js";

const pytest = program("pytest", ["python3", "-m", "pytest", "--version"], "pip install pytest");
const javascript = 'it("empty", () => {}); it("refuses empty", () => process.exit(0));';
const unittest = `import os, unittest
class T(unittest.TestCase):
    def test_a(self): pass
    def test_a_exits(self): os._exit(0)`;
const rust = "mod all {\n#[test] fn a() {}\n#[test] fn a_exits() { std::process::exit(0) }\n}";

for (const [runner, needs, path, source, control, failing] of [
  ["node-test", [], "[id]/a.test.js", `const { it } = require("node:test"); ${javascript}`, "empty", "refuses empty"],
  ["mocha", [npmTool("runners", "mocha")], "a.test.js", javascript, "empty", "refuses empty"],
  ["pytest", [pytest], "test_a.py", unittest, "test_a", "test_a_exits"],
  ["unittest", [python], "test_a.py", unittest, "test_a", "test_a_exits"],
  ["cargo", [cargo], "tests/a.rs", rust, "a", "a_exits"],
] as const) {
  testWith(...needs)(`${runner} runs a test alone, and tells an early exit from a name that no test has`, async () => {
    const files = { "package.json": "{}", "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"', "src/lib.rs": "" };
    const { workspace } = await project(files, runner === "mocha");
    const ending = async (only?: string) => {
      const run = await runTestFile(workspace, { runner, path, source, control, failing }, { only });
      if (run.kind !== "finished") return run.kind;
      return run.tests.flatMap(({ outcome }) => (outcome === "skipped" ? [] : outcome));
    };
    expect(await ending(control)).toEqual(["passed"]);
    expect(await ending("misspelt")).toEqual([]);
    expect(await ending(failing)).toBe("crashed");
  });
}

testWith(pytest)("pytest gives one result for a test whose tear-down fails", async () => {
  const { workspace, snapshot } = await project({
    "test_a.py": "import pytest\n@pytest.fixture\ndef f():\n    yield\n    assert False\ndef test_a(f): pass",
  });
  expect(summary(await runSuite(workspace, detectSuites(snapshot)[0]))).toEqual(["test_a.py > test_a: failed/code"]);
});

testWith(python)("unittest keeps apart packages of one name, and gives one result for a test's subtests", async () => {
  const tests = (name: string) => `import unittest
class T(unittest.TestCase):
    def test_${name}(self):
        with self.subTest(): self.skipTest("later")
        with self.subTest(): pass`;
  const files = ["x", "y"].flatMap((name) => [
    [`${name}/tests/__init__.py`, ""],
    [`${name}/tests/test_a.py`, tests(name)],
  ]);
  const { workspace, snapshot } = await project(Object.fromEntries(files));
  expect(summary(await runSuite(workspace, detectSuites(snapshot)[0]))).toEqual([
    "x/tests/test_a.py > T > test_x: passed",
    "y/tests/test_a.py > T > test_y: passed",
  ]);
});

test.each([
  ["sh: 1: ava: not found", "environment"],
  ["bash: line 1: ava: command not found", "environment"],
  ["Error: spawnSync convert ENOENT", "environment"],
  ["Error: user 7: not found", "code"],
])("%s is the fault of the %s", (output, cause) => {
  expect(causeOf(output)).toBe(cause);
});

test.each([
  ["Error: toBe\n\nExpected: 1\nReceived: NaN", "NaN"],
  ["Error: toEqual\n\n- Expected\n+ Received", undefined],
  ["AssertionError: expected 5 to be 6 // Object.is equality", "5"],
  ["AssertionError: expected 5 to be greater than 6", undefined],
])("takes the actual value of %j only where it is sure", (message, actual) => {
  const failureDetails = [{ matcherResult: { expected: 1, actual: null, pass: false } }];
  const assertionResults = [
    { ancestorTitles: [], title: "a", status: "failed", failureMessages: [message], failureDetails },
  ];
  const report = JSON.stringify({ testResults: [{ name: "a", status: "failed", assertionResults }] });
  expect(readJestReport(report).tests[0].actual).toBe(actual);
});

test("one case of a parametrised test is found by its runner's name for it", () => {
  const tests = ["T > test_a[1.5]", "T > test_a[2]"].map((name) => ({
    id: name,
    file: "a",
    name,
    outcome: "passed" as const,
  }));
  expect(testsNamed(tests, "T::test_a[1.5]")).toEqual([tests[0]]);
});

test("the root is taken only from the start of a path", () => {
  expect(withoutRoot("at file:///app/a.js (/app/b.js) https://x.test/app/c", "/app")).toBe(
    "at a.js (b.js) https://x.test/app/c",
  );
});
