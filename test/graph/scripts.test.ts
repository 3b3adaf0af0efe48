import { beforeAll, expect, test } from "vitest";
import type { Graph } from "../../src/graph/types.js";
import { callsIn, graphOf, importsOf } from "./support.js";

const kinds = "class A { go() {} }\nclass B { go() {} }\n";

/** A file, and the calls that it makes. */
const calls: [file: string, text: string, calls: string[]][] = [
  [
    "hoisted.js",
    "Sub.prototype.run = function () { this.go(); };\nutil.inherits(Sub, Base);\nBase.prototype.go = function () {};\nfunction Sub() {}\nfunction Base() {}",
    ["1 #Base.go"],
  ],
  ["spread.js", "const late = { go() {} };\nconst all = { go() {}, ...late };\nall.go();", ["3 #late.go"]],
  ["assign.js", "const early = { go() {} }, late = { go() {} };\nObject.assign({}, early, late).go();", ["2 #late.go"]],
  ["entries.ts", `${kinds}function f(all: Map<A, B>) { for (const [, value] of all) value.go(); }`, ["3 #B.go"]],
  ["awaited.ts", `${kinds}async function f(one: Promise<A> | B) { (await one).go(); }`, ["3 #A.go?", "3 #B.go?"]],
  [
    "dotted.ts",
    "namespace X.Y { export function go() {} }\nX.Y.go();\nimport run = X.Y.go;\nrun();",
    ["2 #X.Y.go", "4 #X.Y.go"],
  ],
  [
    "types.ts",
    `${kinds}interface I { set it(a: A); get it(): A }\nconst each: (...all: B[]) => void = (b) => b.go();\nfunction f(i: I, key: keyof A) { i.it.go(); key.go(); }`,
    ["4 #B.go", "5 #A.go"],
  ],
  ["initial.ts", "function n() { return 1; }\nenum E { A = n() }\nconst { [n()]: value } = other;", ["2 #n", "3 #n"]],
  ["vars.js", "var go = function () {};\nvar go;\nclass A { static { var go = 1; } }\ngo();", ["4 #go"]],
  ["documented.js", `${kinds}/** @param {(A|null)} a */\nfunction f(a) { a.go(); }`, ["4 #A.go"]],
  [
    "markup.svelte",
    '<script data-type="x">function go() {}\ngo();</script>\n{@html `\n<script>go()</script>`}\n<script lang="coffee">go -> 1</script>',
    ["2 #go"],
  ],
];

const project = {
  "api.js": "var api = module.exports = { open() {} };",
  "ambient.ts": "export declare namespace N { function f(): void; }\nexport namespace M { export const a = 1, b = 2; }",
  "overloads.ts": "export function f(a: string): void;\nexport function f(a: number): void;\nexport function f(a) {}",
  "p/package.json": '{"name":"events","imports":{"#dep":"q/x.js"}}',
  "p/tsconfig.json": '{"compilerOptions":{"baseUrl":null}}',
  "p/index.js": "",
  "p/null/q.js": "",
  "p/lib.js": "",
  "p/lib/index.js": "",
  "p/lib/twin.js": "",
  "p/lib/twin.ts": "",
  "p/lib/a.js": 'require("."); require("./twin"); require("events"); require("#dep"); require("q");',
  "p/lib/b.ts": 'import "./twin.js";',
  "q/package.json": '{"name":"q","exports":{"./*":"./any.js","./*.js":"./script.js"}}',
  "q/any.js": "",
  "q/script.js": "",
  "deep/package.json": `{"name":"deep","exports":${'{"a":'.repeat(50_000)}`,
  "deep/tsconfig.json": '{"extends":["./tsconfig.json",{"toString":1}],"references":[{"path":{"toString":1}}]}',
  "deep/a.ts": 'import "deep";',
  "deep/chain.js": `x${".y".repeat(20_000)}();`,
};

let graph: Graph;
beforeAll(async () => {
  graph = await graphOf({ ...project, ...Object.fromEntries(calls) });
});

test.each(calls)("the calls of %s", (file, _text, expected) => {
  expect(callsIn(graph, file).map((call) => call.replace(file, ""))).toEqual(expected);
});

test("members of an exported literal or namespace are exported", () => {
  const symbols = ["api.js", "ambient.ts"].flatMap((file) => graph.symbols(file));
  expect(symbols.map(({ name, exported }) => `${name} ${exported}`)).toEqual(
    ["api", "open", "N", "f", "M", "a", "b"].map((name) => `${name} true`),
  );
});

test("every overload's signature is kept", () => {
  expect(graph.symbols("overloads.ts")).toMatchObject([
    { signature: "export function f(a: string): void", overloads: ["export function f(a: number): void"] },
  ]);
});

test("specifiers resolve as Node and TypeScript resolve them", () => {
  expect(importsOf(graph, "p/lib/a.js")).toEqual([". p/lib/index.js", "./twin p/lib/twin.js", "#dep q/script.js"]);
  expect(importsOf(graph, "p/lib/b.ts")).toEqual(["./twin.js p/lib/twin.ts"]);
});

test("damaged manifests cost nothing, and a file that is too deep is named", () => {
  expect(graph.failures()).toEqual([{ file: "deep/chain.js", reason: expect.stringContaining("the parser crashed") }]);
});
