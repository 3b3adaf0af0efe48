import { join } from "node:path";
import { expect, test } from "vitest";
import { detectChecks, runChecks } from "../../src/checks/toolchains/index.js";
import { projectRoot } from "../support/folders.js";
import { testWith } from "../support/needs.js";
import { snapshotOf } from "../support/snapshot.js";
import { check, digest, needs, withModules } from "./support.js";

const monorepo = {
  "apps/web/tsconfig.json": "{}",
  "apps/web/a.ts": "export {};\n",
  "services/api/go.mod": "module m\n",
  "services/api/a.go": "package a\n",
  "services/api/testdata/broken/go.mod": "module broken\n",
  "services/api/testdata/broken/a.go": "package\n",
  "jvm/pom.xml": "<project><modules><module>a</module></modules></project>",
  "jvm/a/pom.xml": "<project/>",
  "jvm/a/A.java": "class A {}\n",
};
const names = (checks: { tool: string; dir: string }[]) => checks.map(({ tool, dir }) => `${tool} in ${dir}`);

test("finds each package's toolchain, and only those in scope", async () => {
  expect(names(detectChecks(await snapshotOf(monorepo), []))).toEqual([
    "tsc in apps/web",
    "go build in services/api",
    "go vet in services/api",
    "maven in jvm",
  ]);
  const configured = [
    { name: "tsc", command: "own", dir: "./apps/web/" },
    { name: "other", command: "other", dir: "jvm" },
  ];
  const checks = detectChecks(await snapshotOf(monorepo, { paths: ["apps"] }), configured);
  expect(checks).toMatchObject([{ tool: "tsc", dir: "apps/web", command: "own" }]);
});

test("with no workspace nothing runs", async () => {
  const snapshot = await snapshotOf(monorepo);
  const runs = await runChecks(detectChecks(snapshot, []), snapshot, undefined);
  expect(runs.map(({ outcome }) => outcome)).toEqual(Array(4).fill("not-run"));
});

test("every way that a command can end has its outcome, and each starts on a clean copy", async () => {
  const commands = {
    leads: 'echo "$PWD/src/a.txt:2:1: see $PWD/src"; echo "other/b.txt:1: out of scope"; exit 1',
    rewrites: "echo changed > src/a.txt; touch left; echo src/a.txt:1: moved",
    clean: "test ! -e left && grep -q two src/a.txt",
    missing: "not-a-program-here",
    silent: "exit 3",
  };
  const configured = Object.entries(commands).map(([name, command]) => ({ name, command }));
  const files = { "src/a.txt": "one\ntwo\n", "other/b.txt": "b\n" };
  const runs = await check(files, { configured, scope: { paths: ["src"] } });
  expect(digest(runs)).toEqual([
    ...["leads in .: found", "lead src/a.txt:2"],
    ...["rewrites in .: failed", "clean in .: passed", "missing in .: unavailable", "silent in .: failed"],
  ]);
  expect(runs[0].diagnostics[0].message).toBe("see src");
});

test("there is a time limit for each check, and one for all", async () => {
  const configured = Array.from({ length: 8 }, (_, index) => ({ name: `slow${index}`, command: "sleep 600" }));
  const runs = await check({ "a.txt": "a\n" }, { configured, timeoutMs: 200 });
  expect([runs[0].outcome, runs[7].outcome]).toEqual(["timed-out", "not-run"]);
});

const scripts = (table: Record<string, string>) => JSON.stringify({ scripts: table });

testWith(needs("make"))("falls back on the project's own commands, unless they fix", async () => {
  const files = {
    "a/Makefile": "lint:\n\t@echo a.c:1: odd\n",
    "a/a.c": "int a;\n",
    "b/package.json": scripts({ check: "echo 'b.js(1,1): odd'" }),
    "b/b.js": "b();\n",
    "c/package.json": scripts({ check: "npm run style", style: "eslint --fix ." }),
    "c/c.js": "c();\n",
    "d/Makefile": "lint: tidy\n\ttrue\ntidy:\n\tgofmt -s -w .\n",
  };
  expect(digest(await check(files))).toEqual([
    ...["make lint in a: found", "lead a/a.c:1", "make lint in d: not-run"],
    ...["npm run check in b: found", "lead b/b.js:1", "npm run check in c: not-run"],
  ]);
});

test("a fallback is left out where a known tool ran", async () => {
  const files = { "package.json": scripts({ check: "exit 1" }), "biome.json": "{}", "a.js": "a();\n" };
  expect(digest(await check(withModules(files, join(projectRoot, "node_modules"))))).toEqual(["biome in .: passed"]);
});
