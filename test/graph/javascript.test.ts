import { expect, test } from "vitest";
import { callsIn, graphOf, importsOf } from "./support.js";

test("symbols have their place, doc comment, signature and visibility", async () => {
  const graph = await graphOf({
    "a.ts": `/** Adds.
 */
export function add(a: number,
  b: number): number {
  function inner() {}
}
class Cart { private clear() {} total = () => 1 }
export { Cart };
const limit = 3;`,
  });
  const described = graph
    .symbols("a.ts")
    .map((s) => [s.id, s.kind, s.docLine, s.startLine, s.endLine, s.exported, s.signature]);
  expect(described).toEqual([
    ["a.ts#add", "function", 1, 3, 6, true, "export function add(a: number, b: number): number"],
    ["a.ts#add.inner", "function", undefined, 5, 5, false, "function inner()"],
    ["a.ts#Cart", "class", undefined, 7, 7, true, "class Cart"],
    ["a.ts#Cart.clear", "method", undefined, 7, 7, false, "private clear()"],
    ["a.ts#Cart.total", "method", undefined, 7, 7, true, "total = ()"],
    ["a.ts#limit", "variable", undefined, 9, 9, false, "const limit = 3"],
  ]);
});

test("calls follow re-exports and respect scopes", async () => {
  const graph = await graphOf({
    "lib/a.ts": "export function one() {}\nexport default function two() {}",
    "lib/index.ts": `export * from "./a.js"; export { default as second } from "./a"; export * as all from "./a"; export * from ".";`,
    "main.tsx": `import { one, second as renamed, all } from "./lib"; import * as lib from "./lib"; import { map } from "lodash";
one();
renamed();
all.one(); lib.second();
function shadowed(one) { one(); { const renamed = 1; renamed(); } }
map(); later();
function later() { return <lib.one />; }
const { one: lazily } = await import("./lib/a"); lazily();
map([], one);`,
  });
  expect(callsIn(graph, "main.tsx")).toEqual([
    "2 lib/a.ts#one",
    "3 lib/a.ts#two",
    "4 lib/a.ts#one",
    "4 lib/a.ts#two",
    "6 main.tsx#later",
    "7 lib/a.ts#one",
    "8 lib/a.ts#one",
    "9 lib/a.ts#one?",
  ]);
});

test("methods are found through types, and by name only as a guess", async () => {
  const graph = await graphOf({
    "model.ts": `export interface Store { save(): void }
export class Base { greet() {} static make(): User { return new User(); } self(): this { return this; } }
export class User extends Base implements Store { save() {} }`,
    "use.ts": `import { Base, type Store, User } from "./model";
class Admin extends User {
  users = new Map<string, User>();
  constructor(private store: Store) { super(); }
  async run(list: User[], load: () => Promise<User>, anything) {
    this.greet(); super.save();
    this.store.save();
    Base.make().self().save();
    this.users.get("a")?.greet();
    list.forEach((user) => user.greet());
    (await load()).greet();
    anything.greet(); anything.push(); "text".greet();
    if (anything instanceof User) anything.save();
  }
}`,
  });
  expect(callsIn(graph, "use.ts").map((call) => call.replace("model.ts#", ""))).toEqual([
    "4 User",
    "6 Base.greet",
    "6 User.save",
    "7 Store.save",
    "8 Base.make",
    "8 Base.self",
    "8 User.save",
    "9 Base.greet",
    "10 Base.greet",
    "11 Base.greet",
    "12 Base.greet?",
    "13 User.save",
  ]);
  const [user] = graph.find("User");
  expect(graph.supertypes(user).map(({ supertype }) => supertype.id)).toEqual(["model.ts#Base", "model.ts#Store"]);
  expect(graph.subtypes(user).map(({ subtype }) => subtype.id)).toEqual(["use.ts#Admin"]);
});

test("CommonJS, prototypes and JSDoc types", async () => {
  const graph = await graphOf({
    "queue.js": `function Queue() {}
Queue.prototype.drain = function () { this.flush(); };
Queue.prototype.flush = function () {};
module.exports = Queue;`,
    "named.js": "exports.first = function () { exports.second(); };\nmodule.exports.second = () => {};",
    "object.cjs": "function a() {}\nmodule.exports = { a, b() {} };\nif (done) return;",
    "main.js": `const Queue = require("./queue"); const { first } = require("./named"); const object = require("./object");
new Queue().drain();
first(); object.a(); object.b();
/** @param {import("./queue")[]} queues */
function stop(queues) { for (const queue of queues) queue.flush(); }
function Child() {} require("util"); util.inherits(Child, Queue); new Child().flush();`,
  });
  expect(callsIn(graph, "queue.js")).toEqual(["2 queue.js#Queue.flush"]);
  expect(callsIn(graph, "named.js")).toEqual(["1 named.js#second"]);
  expect(callsIn(graph, "main.js")).toEqual([
    "2 queue.js#Queue",
    "2 queue.js#Queue.drain",
    "3 named.js#first",
    "3 object.cjs#a",
    "3 object.cjs#b",
    "5 queue.js#Queue.flush",
    "6 main.js#Child",
    "6 queue.js#Queue.flush",
  ]);
});

test("tsconfig paths and workspaces resolve with no node_modules and no build", async () => {
  const graph = await graphOf({
    "base.json": `{ /* shared */ "compilerOptions": { "paths": { "@shared/*": ["./shared/*"] }, } }`,
    "shared/util.ts": "",
    "apps/web/tsconfig.json": `{ "extends": "../../base" }`,
    "apps/web/package.json": `{ "imports": { "#db": "./db.js" } }`,
    "apps/web/db.ts": "",
    "packages/core/package.json": `{ "name": "@x/core", "exports": { ".": { "import": "./dist/main.js" }, "./*": "./dist/parts/*.js" } }`,
    "packages/core/tsconfig.json": `{ "compilerOptions": { "outDir": "dist", "rootDir": "code" } }`,
    "packages/core/code/main.ts": "",
    "packages/core/code/parts/a.ts": "",
    "packages/ui/package.json": `{ "name": "ui", "main": "dist/index.js" }`,
    "packages/ui/src/index.ts": "",
    "packages/broken/package.json": "{ not json",
    "apps/web/main.ts": ["@shared/util", "#db", "@x/core", "@x/core/a", "ui", "react", "./missing", "../../../out"]
      .map((specifier) => `import "${specifier}";`)
      .join("\n"),
  });
  expect(importsOf(graph, "apps/web/main.ts")).toEqual([
    "@shared/util shared/util.ts",
    "#db apps/web/db.ts",
    "@x/core packages/core/code/main.ts",
    "@x/core/a packages/core/code/parts/a.ts",
    "ui packages/ui/src/index.ts?",
  ]);
});

test("components, declarations and other encodings keep their lines", async () => {
  const use = `import { go } from "./gö"; // é 😀\r\ngo();\r\n`;
  const graph = await graphOf({
    "gö.d.ts": "export function go(): void;\nexport const size: number;",
    "a.vue": `<template>😀\n<!-- <script>no(</script> -->\n</template>\n<script setup lang="ts" generic="T extends A<B>">\nlet a: T;\n${use}</script>`,
    "b.svelte": `<script type="application/ld+json">{"a": 1}</script>\n<script>\n${use}</script>\n<p>{a}</p>`,
    "c.js": Buffer.from(`\uFEFF${use}const a = <div />;`, "utf16le"),
  });
  expect(["a.vue", "b.svelte", "c.js"].flatMap((file) => callsIn(graph, file))).toEqual(
    [7, 4, 2].map((line) => `${line} gö.d.ts#go`),
  );
});

test("cyclic definitions end, and a file that breaks the parser costs only itself", async () => {
  const graph = await graphOf({
    "cycle.ts": `class A extends B {} class B extends A {} new A().missing();
type T = T & U; type U = T; declare const t: T; t.x(); const p = q, q = p;
const o = { __proto__: null, constructor() {} }; o.toString(); o.constructor();`,
    "deep.js": `x = ${"[".repeat(200_000)}${"]".repeat(200_000)}`,
    "syntax.ts": "\nfunction (",
  });
  expect(callsIn(graph, "cycle.ts")).toEqual(["1 cycle.ts#A", "3 cycle.ts#o.constructor"]);
  expect(graph.failures().map(({ file }) => file)).toEqual(["deep.js", "syntax.ts"]);
  expect(graph.failures()[1].reason).toMatch(/^syntax error at line 2: /);
});
