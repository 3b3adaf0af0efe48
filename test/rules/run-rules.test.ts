import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runRules } from "../../src/checks/rules/index.js";
import { rules } from "../../src/checks/rules/registry.js";
import { categories } from "../../src/contract/finding.js";
import { buildGraph } from "../../src/graph/index.js";
import type { Snapshot } from "../../src/repo/types.js";
import { makeFolder, projectRoot } from "../support/folders.js";
import { snapshotOf } from "../support/snapshot.js";

const library = "export function area(width, height) {\n  return width * height;\n}\n";
const caller = "import { area } from './b.js';\n\nconsole.log(area(2));\n";

async function run(snapshot: Snapshot, cacheDir = makeFolder()) {
  return runRules(snapshot, await buildGraph(snapshot, { cacheDir }), { cacheDir });
}

test("every rule is registered, documented, and has cases that it must flag and spare", () => {
  const dir = join(projectRoot, "src/checks/rules/builtin");
  const docs = readFileSync(join(projectRoot, "docs/rules.md"), "utf8");
  expect(readdirSync(dir).sort()).toEqual(rules.flatMap(({ id }) => [`${id}.test.ts`, `${id}.ts`]).sort());
  for (const { id, category, summary } of rules) {
    const cases = new RegExp(`checkRule\\("${id}", \\{\\s*flags: \\[(?!\\]).*spares: \\[(?!\\])`, "s");
    expect(readFileSync(join(dir, `${id}.test.ts`), "utf8")).toMatch(cases);
    expect(docs).toContain(`| \`${id}\` | ${category} |`);
    expect(docs).toContain(summary.replaceAll("|", "\\|"));
  }
  expect(new Set(rules.map(({ category }) => category))).toEqual(new Set(categories));
});

test("a file outside the scope is read and not reported, whatever the encoding", async () => {
  const utf16 = Buffer.from(`\uFEFF// 面积 😀\r\n${caller.replaceAll("\n", "\r\n")}`, "utf16le");
  const result = await run(await snapshotOf({ "a.js": utf16, "b.js": `${library}area();` }, { paths: ["a.js"] }));
  expect(result).toEqual({
    findings: [
      {
        file: "a.js",
        startLine: 4,
        endLine: 4,
        quote: "console.log(area(2));",
        category: "runtime",
        tags: [],
        severity: "high",
        confidence: "high",
        title: "`area` is called without its argument `height`",
        what: "The call passes 1 argument, and `area` also needs `height`.",
        why: "`area` uses `height` without checking it, so it throws or calculates with `undefined`.",
        fix: "Pass `height`, or declare a default for it.",
        promise: { file: "b.js", line: 1, quote: "export function area(width, height) {" },
        source: "rule:argument-count",
        silent: false,
      },
    ],
    leads: [],
    checkedFiles: 1,
    failures: [],
  });
});

test("an unchanged file is not read again, and is still checked against the files that changed", async () => {
  const cacheDir = makeFolder();
  expect((await run(await snapshotOf({ "a.js": caller, "b.js": library }), cacheDir)).findings).toHaveLength(1);
  const mended = await snapshotOf({ "a.js": caller, "b.js": library.replace("height)", "height = 1)") });
  const graph = await buildGraph(mended, { cacheDir });
  rmSync(join(mended.dir, "a.js"));
  expect(await runRules(mended, graph, { cacheDir })).toEqual({
    findings: [],
    leads: [],
    checkedFiles: 2,
    failures: [],
  });

  const cache = join(cacheDir, "rules.cache");
  writeFileSync(cache, readFileSync(cache, "utf8").replaceAll('"hits":[', '"hits":{'));
  expect((await run(await snapshotOf({ "a.js": caller, "b.js": library }), cacheDir)).findings).toHaveLength(1);
});

test("a file that cannot be parsed is named, and costs only itself", async () => {
  const deep = `x = ${"[\n".repeat(30_000)}${"]\n".repeat(30_000)}`;
  const result = await run(await snapshotOf({ "a.js": caller, "b.js": library, "c.js": deep, "d.py": "def (:" }));
  expect(result.failures.map(({ file }) => file)).toEqual(["c.js", "d.py"]);
  expect(result.findings.map(({ file }) => file)).toEqual(["a.js"]);
});

test("circular re-exports and bases end", async () => {
  const result = await run(
    await snapshotOf({
      "a.js":
        "export * from './b.js';\nexport { c } from './b.js';\nimport { B, d } from './b.js';\nexport class A extends B { f() { this.g(); } }",
      "b.js":
        "export * from './a.js';\nexport { c } from './a.js';\nimport { A } from './a.js';\nexport class B extends A {}",
    }),
  );
  expect(result).toEqual({ findings: [], leads: [], checkedFiles: 2, failures: [] });
});

test("a wrong call in a test is only a lead", async () => {
  const { findings, leads } = await run(await snapshotOf({ "a.test.js": caller, "b.js": library }));
  expect(findings).toEqual([]);
  expect(leads).toMatchObject([{ file: "a.test.js", line: 3, code: "rule:argument-count", kind: "lead" }]);
});

test("nothing is reported in a bundle", async () => {
  const bundle = `/******/ function __webpack_require__(id) {}\n${library}area(2);`;
  expect(await run(await snapshotOf({ "a.js": bundle }))).toMatchObject({ findings: [], leads: [] });
});
