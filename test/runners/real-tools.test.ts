import { describe, expect } from "vitest";
import { checkProof } from "../../src/audit/proof/check.js";
import { detectSuites, runnersFor, runSuite, runTestFile } from "../../src/runners/index.js";
import { tryScript } from "../../src/sandbox/try.js";
import { npmTool, testWith } from "../support/needs.js";
import { cases } from "./cases.js";
import { project, summary } from "./support.js";

/** These run here because their build caches are warm. */
const scripts: Record<string, string> = {
  go: "package main\nfunc main() { println(1 + 3) }",
  cargo: 'fn main() { println!("{}", shop::double(2)); }',
  junit: "public class Try { public static void main(String[] args) { System.out.println(4); } }",
};

describe.each(cases)("$runner", ({ runner, needs, files, cited, unreached, proof, offered, suite, narrowed }) => {
  const test = testWith(...needs);
  let opened: ReturnType<typeof project> | undefined;
  const shared = () => {
    opened ??= project(files, ["vitest", "jest", "mocha"].includes(runner));
    return opened;
  };
  const proofTest = { ...proof, runner };

  test("is offered first, and proves a bug in one package of a monorepo", async () => {
    const { workspace, snapshot } = await shared();
    expect(runnersFor(snapshot, cited.file).map(({ id }) => id)).toEqual(offered);
    const edits = [{ file: cited.file, find: "n + 2", replace: "n * 2" }];
    const outcome = await checkProof(workspace, { test: proofTest, edits }, cited);
    expect(outcome, JSON.stringify(outcome)).toMatchObject({
      kind: "proven",
      proof: { expected: "6", actual: "5", reached: unreached ? "yes" : "unknown" },
    });
  });

  test("tells a file that does not load from a test that fails", async () => {
    const { workspace } = await shared();
    const run = await runTestFile(workspace, { ...proofTest, source: `${proof.source}\n)(` });
    await workspace.reset();
    expect(run, run.output).toMatchObject({ kind: "did-not-load", cause: "code" });
  });

  if (unreached) {
    test("says which lines a test missed", async () => {
      const { workspace } = await shared();
      const run = await runTestFile(workspace, proofTest, { only: proof.failing, coverage: cited.file });
      await workspace.reset();
      expect(run).toMatchObject({ coverage: { missed: expect.arrayContaining([unreached]) } });
    });
  }

  test("runs the project's suite, whole or by file", async () => {
    const { workspace, snapshot } = await shared();
    const suites = detectSuites(snapshot);
    expect(suites.map((found) => found.runner)).toEqual([runner]);
    expect(summary(await runSuite(workspace, suites[0]))).toEqual(suite);
    expect(summary(await runSuite(workspace, suites[0], { files: [narrowed[0]] }))).toHaveLength(narrowed[1]);
    await workspace.reset();
  });

  if (scripts[runner]) {
    test("runs a script in its language", async () => {
      const text = await tryScript((await shared()).workspace, { source: scripts[runner], cwd: "pkg" });
      expect(text).toMatch(/^The script exited with status 0\.\nstd(out|err):\n4$/);
    });
  }
});

describe("tsc", () => {
  const test = testWith(npmTool("runners", "typescript"));
  const files = {
    "pkg/tsconfig.json":
      '{ "compilerOptions": { "strict": true, "composite": true, "rootDir": "src" }, "include": ["src"] }',
    "pkg/src/pad.ts": "export function pad(text: string, width: any): string {\n  return text.padEnd(width);\n}\n",
  };
  const source = `import { pad } from "../src/pad";
    export const takesNumber = pad("a", 1);
    // @ts-expect-error
    export const refusesText = pad("a", "b");`;
  const proof = {
    path: "pkg/test/pad.test-d.ts",
    source,
    runner: "tsc",
    failing: "refusesText",
    control: "takesNumber",
  };
  const cited = { file: "pkg/src/pad.ts", startLine: 1, endLine: 1 };

  test("proves a bug in a type, and is not fooled by a patch that stops type checking", async () => {
    const { workspace, snapshot } = await project(files, true);
    expect(runnersFor(snapshot, cited.file).at(-1)?.id).toBe("tsc");
    const check = (replace: string) =>
      checkProof(workspace, { test: proof, edits: [{ file: cited.file, find: "any", replace }] }, cited);
    expect(await check("number")).toMatchObject({ kind: "proven", proof: { red: expect.stringContaining("TS2578") } });
    expect(await check("any any")).toMatchObject({
      reason: "With the edits applied, the code does not compile or load.",
    });
  });
});

describe("TypeScript", () => {
  const cited = { file: "src/math.ts", startLine: 2, endLine: 2 };
  const edits = [{ file: cited.file, find: "n + 2", replace: "n * 2" }];
  const tests = `import assert from "node:assert"; import { double } from "../src/math";
    it("three", () => assert.strictEqual(double(3), 6)); it("two", () => assert.strictEqual(double(2), 4));`;

  for (const [runner, header] of [
    ["node-test", 'import { it } from "node:test";'],
    ["mocha", ""],
  ]) {
    testWith(npmTool("runners", "tsx"))(`loads through the project's tsx under ${runner}`, async () => {
      const source = "export function double(n: number): number {\n  return n + 2;\n}\n";
      const { workspace } = await project({ "package.json": "{}", [cited.file]: source }, true);
      const test = { path: "test/math.test.ts", source: header + tests, runner, failing: "three", control: "two" };
      const outcome = await checkProof(workspace, { test, edits }, cited);
      expect(outcome, JSON.stringify(outcome)).toMatchObject({ kind: "proven", proof: { reached: "unknown" } });
    });
  }
});
