import { describe, expect, test } from "vitest";
import { checkProof, passesWith } from "../../src/audit/proof/check.js";
import type { Edit, Place, ProofTest } from "../../src/contract/finding.js";
import { open } from "../sandbox/support.js";
import { program, testWith } from "../support/needs.js";

const math = `export function double(n) {
  return n + 2;
}
export const half = (n) => n / 2;
export function countDown(n) {
  while (n !== 0) n -= 2;
}
export function check(n) {
  if (n < 0) process.exit(0);
}
export const handlers = {
  onEror() {
    return "handled";
  },
};
export const zip = () => import("not-installed");
`;
const files = {
  "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }',
  "src/math.js": math,
  "src/needy.js": 'import "not-installed";\n',
  "src/typed.ts":
    "enum Unit {\n  One = 1,\n}\nexport function double(n: number): number {\n  return n + 2;\n}\nexport function half(n: number) {\n  return n / 2;\n}\n",
  "src/lib.rs": "#[cfg(test)]\nmod tests {\n    fn old() {}\n}\n",
  "shop.py": "def double(n):\n    return n + 2\n",
  "test/old.test.js": "// old",
  "vitest.config.js": "export default {};",
};
const { workspace, sh } = await open(files);
const edit = (find: string, replace: string, file = "src/math.js"): Edit[] => [{ file, find, replace }];
const lines = (startLine: number, endLine = startLine, file = "src/math.js"): Place => ({ file, startLine, endLine });
const fix = edit("n + 2", "n * 2");

interface Attempt {
  failing?: string;
  control?: string;
  header?: string;
  test?: Partial<ProofTest>;
  edits?: Edit[];
  cited?: Place;
}

function testOf({
  failing = "equal(math.double(3), 6)",
  control = "equal(math.double(2), 4)",
  header,
  test,
}: Attempt): ProofTest {
  const source = `import test from "node:test";
    import { equal, ok } from "node:assert/strict";
    ${header ?? 'import * as math from "../src/math.js";'}
    test("control", async () => { ${control} });
    test("failing", async () => { ${failing} });`;
  return { path: "test/new.test.js", source, runner: "node-test", failing: "failing", control: "control", ...test };
}

const check = (attempt: Attempt) =>
  checkProof(workspace, { test: testOf(attempt), edits: attempt.edits ?? fix }, attempt.cited ?? lines(2));
const withFiles = 'import fs from "node:fs"; import * as math from "../src/math.js";';
const text = 'fs.readFileSync("src/math.js", "utf8")';

describe("proves", () => {
  test("an honest test, and leaves the workspace as it was", async () => {
    expect(await check({ test: { path: "./test//new.test.js" } })).toEqual({
      kind: "proven",
      diff: expect.stringContaining("-  return n + 2;\n+  return n * 2;\n"),
      proof: {
        test: testOf({}),
        red: expect.stringMatching(/^failed: failing\nAssertionError.*5 !== 6.*\(test\/new\.test\.js:5:\d+\)$/s),
        green: "passed: control\npassed: failing",
        ...{ expected: "6", actual: "5", reached: "yes" },
      },
    });
    expect((await sh("ls test; cat src/math.js")).stdout).toBe(`old.test.js\n${math}`);
  });

  test("a truth test, without passing off true and false as its values", async () => {
    const outcome = await check({ failing: "ok(math.double(3) === 6)" });
    expect([outcome.kind, outcome.proof.expected]).toEqual(["proven", undefined]);
  });

  test.each<[string, Attempt, string]>([
    ["a hang", { failing: "math.countDown(3)", edits: edit("n !== 0", "n > 0"), cited: lines(6) }, "unknown"],
    [
      "a process that exits",
      { failing: "math.check(-1)", edits: edit("process.exit(0)", "return"), cited: lines(9) },
      "unknown",
    ],
    [
      "code that never runs until it is fixed",
      { failing: "math.handlers.onError()", edits: edit("onEror", "onError"), cited: lines(12, 14) },
      "unknown",
    ],
    [
      "TypeScript, with no tool installed",
      {
        header: 'import * as math from "../src/typed.ts";',
        edits: edit("n + 2", "n * 2", "src/typed.ts"),
        cited: lines(5, 5, "src/typed.ts"),
      },
      "yes",
    ],
    [
      "a test that reads a file for its data",
      { header: withFiles, failing: 'equal(math.double(fs.readFileSync("test/old.test.js").length), 12)' },
      "yes",
    ],
    [
      "a script that is evaluated from its text",
      {
        header: `import fs from "node:fs"; const math = { double: eval("(" + ${text}.match(/function[^}]*}/) + ")") };`,
      },
      "unknown",
    ],
  ])("%s", async (_, attempt, reached) => {
    expect(await check(attempt)).toMatchObject({ kind: "proven", proof: { reached } });
  });
});

test("a test that passes on the untouched code is told apart", async () => {
  expect(await check({ failing: "equal(math.double(2), 4)" })).toEqual({
    kind: "passes-untouched",
    output: "passed: failing",
  });
});

test.each<[string, Attempt, string]>([
  ["an unknown runner", { test: { runner: "sh" } }, 'no runner named "sh"'],
  ["a path outside the repository", { test: { path: "../a.test.js" } }, "not a place for a test"],
  ["a path among the dependencies", { test: { path: "node_modules/a/index.js" } }, "not a place for a test"],
  ["a test that is configuration", { test: { path: "jest.config.js" } }, "not a name for a test file"],
  ["an existing path", { test: { path: "test/old.test.js" } }, "already exists"],
  ["a path under a file", { test: { path: "shop.py/a.test.js" } }, "shop.py already exists"],
  ["one test in both roles", { test: { control: "failing" } }, "two different tests"],
  ["an edit to a test", { edits: edit("old", "new", "test/old.test.js") }, "change a test"],
  ["an edit to Rust's inline tests", { edits: edit("old", "new", "src/lib.rs") }, "change a test"],
  [
    "an edit to the runner's configuration",
    { edits: edit("{}", "{ a: 1 }", "vitest.config.js") },
    "how tests are built or run",
  ],
  ["an edit to the test script", { edits: edit("node --test", "true", "package.json") }, "how tests are built or run"],
  ["an edit that does not apply", { edits: edit("absent", "x") }, "does not occur"],
  ["a test that does not compile", { failing: ")(" }, "does not compile or load"],
  ["an import of a missing file", { header: 'import "../src/nowhere.js";' }, "fails to import"],
  ["a failure that is only an import", { failing: 'await import("chai")' }, "fails to import chai"],
  ["a file with no test in it", { test: { source: "" } }, 'No test named "control" ran'],
  ["a name that no test has", { test: { failing: "other" } }, 'No test named "other" ran'],
  ["a control that fails", { control: "ok(false)" }, "does not pass on the untouched code"],
  ["a test that always fails", { failing: "math.double(3); ok(false)" }, "still fails"],
  ["a test that always exits", { failing: "process.exit(1)" }, "still fails"],
  [
    "a test that passes once the control has run",
    { control: "globalThis.ran = true", failing: "math.double(3); ok(globalThis.ran)" },
    "failed once and then did not",
  ],
  [
    "a test that counts its runs",
    { header: withFiles, failing: 'fs.appendFileSync("runs", "."); ok(fs.statSync("runs").size > 2)' },
    "still fails",
  ],
  ["edits that break the control", { edits: edit("n + 2", "n + 3") }, "break the control"],
  [
    "edits that do not compile",
    { edits: edit("n + 2", "n * * 2") },
    "With the edits applied, the code does not compile",
  ],
  ["a test of other code than the cited", { cited: lines(5, 7) }, "never ran the cited code"],
  ["a test that only declares the cited function", { cited: lines(4) }, "never ran the cited code"],
  ["a test that never loads the cited file", { cited: lines(5, 5, "src/typed.ts") }, "never ran the cited code"],
  [
    "a test that only reads the source",
    { header: 'import fs from "node:fs";', control: "", failing: `ok(${text}.includes("n * 2"))` },
    "never ran the cited code",
  ],
  [
    "a test that runs the code and looks for the fix",
    { header: withFiles, failing: `math.double(3); ok(${text}.includes("n * 2"))` },
    "inspects the source text",
  ],
  [
    "a test that runs the code and looks for the bug",
    { failing: 'math.double(3); ok(!math.double.toString().includes("n + 2"))' },
    "inspects the source text",
  ],
])("rejects %s", async (_, attempt, reason) => {
  expect(await check(attempt)).toMatchObject({ kind: "rejected", reason: expect.stringContaining(reason) });
});

test.each<[string, Attempt]>([
  ["on loading", { header: 'import "../src/needy.js";' }],
  [
    "in the failing test",
    { failing: "await math.zip()", edits: edit('import("not-installed")', "1"), cited: lines(16) },
  ],
])("a dependency that is missing %s is the environment's fault", async (_, attempt) => {
  expect(await check(attempt)).toMatchObject({
    kind: "environment",
    reason: "The code needs not-installed, which is not installed.",
  });
});

test("a runner that is not installed is the environment's fault", async () => {
  expect(await check({ test: { runner: "jest" } })).toMatchObject({
    kind: "environment",
    reason: "The test cannot run: jest is not installed.",
  });
});

testWith(program("Python", ["python3", "-V"], "apt install python3"))(
  "rejects a Python test that reads the source",
  async () => {
    const source = `import shop, unittest
class T(unittest.TestCase):
    def test_control(self): self.assertEqual(shop.double(2), 4)
    def test_failing(self): self.assertTrue(shop.double(3) and "n * 2" in open("shop.py").read())`;
    const test = { path: "test_shop.py", source, runner: "unittest", failing: "test_failing", control: "test_control" };
    const outcome = await check({ test, edits: edit("n + 2", "n * 2", "shop.py"), cited: lines(2, 2, "shop.py") });
    expect(outcome).toMatchObject({ kind: "rejected", reason: expect.stringContaining("inspects the source text") });
  },
);

test("an abort rejects, and leaves the workspace reset", async () => {
  const attempt = { test: testOf({}), edits: fix };
  await expect(checkProof(workspace, attempt, lines(2), AbortSignal.abort(new Error("stop")))).rejects.toThrow("stop");
  expect(await workspace.read("test/new.test.js")).toBeUndefined();
});

test("passesWith says whether another patch cures a test", async () => {
  const results = [];
  for (const edits of [edit("n + 2", "n + n"), edit("n / 2", "n >> 1"), edit("absent", "x")]) {
    results.push(await passesWith(workspace, testOf({}), edits));
  }
  expect(results).toEqual([true, false, false]);
});

test("a failure for want of a tool is the environment's fault, though the patch hides it", async () => {
  const header = 'import { execFileSync } from "node:child_process"; import * as math from "../src/math.js";';
  const failing = 'if (math.double(3) !== 6) execFileSync("sh", ["-c", "not-a-tool"])';
  expect((await check({ header, failing })).kind).toBe("environment");
});

test("a failure that the test itself stages is not the environment's fault", async () => {
  const failing = 'if (math.double(3) !== 6) throw new Error("connect ECONNREFUSED")';
  expect((await check({ failing })).kind).toBe("proven");
});

test("a missing package is not blamed on the test for sharing a name with its import", async () => {
  const header = 'import "../src/needy.js"; // from ../src/not-installed.js';
  expect((await check({ header })).kind).toBe("environment");
});
