import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { graphOfRepository } from "../../src/graph/index.js";
import { makeFolder, makeRepository, writeFiles } from "../support/folders.js";
import { callsIn, everythingIn, type Files, graphOf } from "./support.js";

const start: Files = {
  "lib.ts": "export function run() {}",
  "barrel.ts": `export * from "./lib";`,
  "main.ts": `import { run } from "./barrel"; import { late } from "./late"; import "@/x"; run(); late();`,
  "loose.js": "export const use = (thing) => thing.polish();",
  "other/x.ts": "",
  "tool.py": "def tool():\n    pass\n",
};

test("each change relinks only what it can affect, and gives what a cold build gives", async () => {
  const changes: [change: Record<string, string | undefined>, parsed: number, relinked: number][] = [
    [{}, 0, 0],
    [{ "lib.ts": "\n\nexport function run() { run(); }" }, 1, 1],
    [{ "lib.ts": "export function first() {}\nexport function run() {}" }, 1, 2],
    // A new path also relinks the Python file, whose linker reads the whole list of paths.
    [{ "late.ts": "export function late() {}" }, 1, 3],
    [{ "other/x.ts": "export class Shoe { polish() {} }" }, 1, 2],
    [{ "tsconfig.json": `{ "compilerOptions": { "paths": { "@/*": ["./other/*"] } } }` }, 0, 2],
    [{ "tsconfig.json": "{}" }, 0, 1],
    [{ "lib.ts": undefined }, 0, 3],
  ];
  const cacheDir = makeFolder();
  let files = start;
  await graphOf(files, cacheDir);
  for (const [change, parsed, relinked] of changes) {
    files = Object.fromEntries(Object.entries({ ...files, ...change }).filter(([, text]) => text !== undefined));
    const [graph, cold] = await Promise.all([graphOf(files, cacheDir), graphOf(files)]);
    expect([change, graph.summary.parsed, graph.summary.relinked]).toEqual([change, parsed, relinked]);
    expect(everythingIn(graph)).toEqual(everythingIn(cold));
  }
});

test("two builds can share a store, and a damaged or older one is rebuilt", async () => {
  const cacheDir = makeFolder();
  const files = { "a.js": "function a() {}\na();" };
  await Promise.all([graphOf(files, cacheDir), graphOf(files, cacheDir)]);
  expect(readdirSync(cacheDir)).toEqual(["graph.bin"]);
  expect((await graphOf(files, cacheDir)).summary.parsed).toBe(0);
  const good = readFileSync(join(cacheDir, "graph.bin"), "latin1");
  for (const bad of [
    good.slice(0, -9),
    good.replace("function a", "function b"),
    good.replace(/graph \d+/, "graph 0"),
  ]) {
    writeFileSync(join(cacheDir, "graph.bin"), bad, "latin1");
    const graph = await graphOf(files, cacheDir);
    expect([graph.summary.parsed, callsIn(graph, "a.js")]).toEqual([1, ["2 a.js#a"]]);
  }
});

test("the working tree is read in place: edits of the same size, new, deleted and ignored files", async () => {
  const root = makeRepository({ ".gitignore": "out/", "a.js": "function aa() {}", "b.js": "", "kept.js": "" });
  const options = { cacheDir: makeFolder() };
  const build = () => graphOfRepository({ root, name: "r", isGit: true }, options);
  // Only a file that has been still for two seconds is trusted by its times.
  await sleep(2100);
  await build();
  writeFiles(root, { "a.js": "function bb() {}", "c.js": "", "out/d.js": "" });
  rmSync(join(root, "b.js"));
  const graph = await build();
  expect([graph.files(), graph.symbols("a.js")[0].name, graph.summary.parsed]).toEqual([
    ["a.js", "c.js", "kept.js"],
    "bb",
    2,
  ]);
});
