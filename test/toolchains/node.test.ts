import { join } from "node:path";
import { expect, test } from "vitest";
import { commitAll, git, projectRoot } from "../support/folders.js";
import { npmTool, testWith } from "../support/needs.js";
import { check, digest, withModules } from "./support.js";

/** This project's own, with TypeScript 7 and Biome. */
const ownModules = join(projectRoot, "node_modules");
const tools = npmTool("toolchains", "eslint");
const tsconfig = (rest = {}) =>
  JSON.stringify({
    compilerOptions: { strict: true, types: [], lib: ["es5"], module: "preserve", noUnusedLocals: true },
    ...rest,
  });
const wrong = 'export const count: number = "one";\n';
const tsc = async (files: Record<string, string>, modules = ownModules) =>
  await check(withModules({ "tsconfig.json": tsconfig(), ...files }, modules));

const faulty = {
  "src/é b.ts": `\n${wrong}const unused = 1;\n`,
  "src/c.ts": 'export { x } from "./misspelt.js";\n',
  "test/fixtures/broken.ts": wrong,
};
const faults = ["tsc in .: found", "error src/c.ts:1 TS2307", "error src/é b.ts:2 TS2322", "lead src/é b.ts:3 TS6133"];

test("type errors are errors, and tidiness is a lead", async () => {
  const runs = await tsc(faulty);
  expect(digest(runs)).toEqual(faults);
  expect(runs[0].diagnostics[1].message).toBe("Type 'string' is not assignable to type 'number'.");
});

testWith(tools)("TypeScript 5 gives the same", async () => {
  expect(digest(await tsc(faulty, tools.modules))).toEqual(faults);
});

test("an uninstalled dependency, and what follows from it, is no bug", async () => {
  const runs = await tsc({
    "a.ts": 'export { each } from "not-installed";\n',
    "b.ts": 'import { each } from "./a.js";\neach((item) => item);\n',
    "c.ts": wrong,
  });
  expect(digest(runs)).toEqual(["tsc in .: unavailable", "lead c.ts:1 TS2322"]);
  expect(runs[0].reason).toContain("a.ts: Cannot find module 'not-installed'");
});

test("an ignored file that has not been built is no bug", async () => {
  const runs = await tsc({ ".gitignore": "/api/\n", "a.ts": 'export * from "./api/client.js";\n' });
  expect(digest(runs)).toEqual(["tsc in .: unavailable"]);
});

test("an absent submodule is no bug", async () => {
  const root = withModules({ "tsconfig.json": tsconfig(), "a.ts": 'export * from "./shared/b.js";\n' }, ownModules);
  commitAll(root);
  git(root, "update-index", "--add", "--cacheinfo", `160000,${git(root, "rev-parse", "HEAD")},shared`);
  git(root, "commit", "-qm", "Add a submodule");
  expect(digest(await check(root))).toEqual(["tsc in .: unavailable"]);
});

test("another release of the compiler gives only leads", async () => {
  const runs = await tsc({ "package.json": '{"devDependencies":{"typescript":"^99.1.0"}}', "a.ts": wrong });
  expect(digest(runs)).toEqual(["tsc in .: unavailable", "lead a.ts:1 TS2322"]);
  expect(runs[0].reason).toMatch(/^typescript [\d.]+ is installed, and the project asks for \^99.1.0/);
});

test("each package is judged by its own settings, and references are followed", async () => {
  const runs = await tsc({
    "apps/loose/tsconfig.json": '{"compilerOptions":{"strict":false,"types":[],"lib":["es5"]}}',
    "apps/loose/a.ts": "export function same(value) { return value; }\n",
    "apps/web/tsconfig.json": '{"files":[],"references":[{"path":"./tsconfig.app.json"}]}',
    "apps/web/tsconfig.app.json": tsconfig(),
    "apps/web/a.ts": wrong,
    "script.ts": wrong,
  });
  expect(digest(runs)).toEqual([
    ...["tsc in .: found", "lead script.ts:1 TS2322"],
    "tsc in apps/loose: passed",
    ...["tsc in apps/web: found", "error apps/web/a.ts:1 TS2322"],
  ]);
});

test("a flood of errors is a wrong set-up", async () => {
  const lines = Array.from({ length: 201 }, (_, index) => wrong.replace("count", `n${index}`));
  const [run] = await tsc({ "a.ts": lines.join("") });
  expect(run.diagnostics.map(({ kind }) => kind)).toEqual(Array(200).fill("lead"));
  expect(run.reason).toContain("Only 200 of its 201 messages are kept.");
});

const debugging = "export function f() {\n  debugger;\n}\n";

test("Biome gives leads", async () => {
  const runs = await check(withModules({ "biome.json": "{}", "src/a b.js": debugging }, ownModules));
  expect(digest(runs)).toEqual(["biome in .: found", "lead src/a b.js:2 lint/suspicious/noDebugger"]);
});

testWith(tools)("ESLint and oxlint give leads", async () => {
  const files = {
    "web/eslint.config.mjs": 'export default [{ rules: { "no-debugger": "error" } }];\n',
    "web/.oxlintrc.json": "{}",
    "web/a.js": debugging,
  };
  expect(digest(await check(withModules(files, tools.modules)))).toEqual([
    ...["eslint in web: found", "lead web/a.js:2 no-debugger"],
    ...["oxlint in web: found", "lead web/a.js:2 eslint(no-debugger)"],
  ]);
});

testWith(tools)("a linter's missing plugin makes it unavailable", async () => {
  const files = { "eslint.config.mjs": 'export { default } from "not-installed";\n', "a.js": debugging };
  expect(digest(await check(withModules(files, tools.modules)))).toEqual(["eslint in .: unavailable"]);
});
