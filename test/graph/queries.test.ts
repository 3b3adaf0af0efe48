import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { packagePath } from "../../src/contract/package.js";
import { graphQueries } from "../../src/graph/queries.js";
import type { Graph } from "../../src/graph/types.js";
import { makeRepository } from "../support/folders.js";
import { graphOf } from "./support.js";

const files = {
  "src/db.ts": "export function write() {}",
  "src/store.ts": `import { write } from "./db";
export interface Store { save(): void }
export class SqlStore implements Store { save() { write(); } }`,
  "src/route.ts": `import type { Store } from "./store";\nexport function handle(store: Store) { store.save(); }`,
  "test/route.test.ts": `import { handle } from "../src/route";\nhandle(fake);`,
};

let graph: Graph;
beforeAll(async () => {
  graph = await graphOf(files);
});

function ask(name: string, input: object) {
  const query = graphQueries.find((each) => each.name === name);
  return query.lines(JSON.parse(JSON.stringify(query.run(graph, query.input.parse(input)))));
}

test.each([
  [
    "callers",
    { symbol: "SqlStore.save" },
    ["1 call of src/store.ts#SqlStore.save", "  src/route.ts:2  handle calls Store.save"],
  ],
  [
    "callers",
    { symbol: "src/route.ts#handle" },
    ["1 call of src/route.ts#handle", "  test/route.test.ts:2  (top level)"],
  ],
  ["callees", { symbol: "SqlStore" }, ["1 call from src/store.ts#SqlStore", "  src/store.ts:3  src/db.ts#write"]],
  [
    "impact",
    { files: ["write"], depth: 2, limit: 1 },
    ["A change to src/db.ts can affect 2 other files", "  1  src/store.ts", "  and 1 more"],
  ],
  ["tests-for", { files: ["./src/db.ts"] }, ["1 test file for src/db.ts", "  3  test/route.test.ts"]],
  [
    "hubs",
    { limit: 1 },
    ["2 symbols called from other files", "  src/db.ts#write  1 call from 1 file", "  and 1 more"],
  ],
  [
    "path",
    { from: "handle", to: "write" },
    [
      "3 steps from src/route.ts#handle to src/db.ts#write",
      "  src/route.ts:2  handle calls src/store.ts#Store.save",
      "  src/store.ts:3  Store.save is overridden by src/store.ts#SqlStore.save",
      "  src/store.ts:3  SqlStore.save calls src/db.ts#write",
    ],
  ],
  ["path", { from: "src/db.ts", to: "src/route.ts" }, ["No path from src/db.ts to src/route.ts"]],
])("%s %j", (name, input, lines) => {
  expect(ask(name, input)).toEqual(lines);
});

test("an ambiguous or unknown symbol lists the choices", () => {
  expect(() => ask("callers", { symbol: "save" })).toThrow(
    '"save" names 2 symbols.\nUse one of:\n  src/store.ts#Store.save (method, line 2)\n  src/store.ts#SqlStore.save (method, line 3)',
  );
  expect(() => ask("callers", { symbol: "Hand" })).toThrow("Did you mean:\n  src/route.ts#handle");
});

test("the commands print JSON, take paths from the folder given, and exit 2 on bad input", () => {
  const folder = join(makeRepository(files), "src");
  const run = (...args: string[]) =>
    spawnSync(process.execPath, [packagePath("dist/cli/main.js"), "graph", ...args, "-C", folder], {
      encoding: "utf8",
    });
  const counts = { files: 4, symbols: 6, imports: 3, calls: 3, parsed: 4, relinked: 4 };
  expect(JSON.parse(run("build", "--json").stdout)).toEqual({ schemaVersion: 1, ...counts, failures: [] });
  expect(JSON.parse(run("callers", "db.ts#write", "--json").stdout).callers).toEqual([
    { file: "src/store.ts", line: 3, from: "src/store.ts#SqlStore.save", to: "src/db.ts#write", guess: false },
  ]);
  const { status, stderr } = run("callees", "nothing");
  expect([status, stderr.split("\n")[0]]).toEqual([2, 'redhanded: No symbol or file "nothing" is in the graph.']);
});
