import { expect, test } from "vitest";
import { tryScript } from "../../src/sandbox/try.js";
import { open } from "./support.js";

/** Each module's default export, as JSON. */
const modules: Record<string, [source: string, expected: unknown]> = {
  "modifier that ends a field": [
    "class A { a = 1\n private ['b'] = 2\n public *c() {} }\nexport default new A()",
    { a: 1, b: 2 },
  ],
  "assertion on an object": ["export default (() => <object>{ a: 1 })();", { a: 1 }],
  "alias of a type": ["namespace N { export type T = 1 }\nimport T = N.T;\nexport default 1 as T;", 1],
  "alias of a value": ['import * as os from "node:os";\nimport EOL = os.EOL;\nexport default EOL;', "\n"],
  "slashes in an enum": ['enum E { A = "a//b" + // c\n "d" }\nexport default E.A;', "a//bd"],
  "enums in two blocks": [
    "const seen = [];\n{ enum E { A } }\n{ enum E { B = 1 } seen.push(E); }\nexport default seen;",
    [{ 1: "B", B: 1 }],
  ],
  "merged enum": ["export enum E { A }\nexport enum E { arguments = 1 }\nexport default [E.A, E.arguments];", [0, 1]],
  "namespace in two blocks": [
    "export namespace N { export const { a, b: [c] } = { a: 1, b: [2] } }\nexport namespace N { export const d = a + c }\nexport default N;",
    { a: 1, c: 2, d: 3 },
  ],
  "variable of a namespace": [
    "namespace N { export let n = 0; export function up() { n++ } }\nN.up(); N.n++; N.up();\nexport default N.n;",
    3,
  ],
  "namespace merged with a class": [
    "export class A {}\nexport namespace A { export enum E { B } }\nexport default A.E.B;",
    0,
  ],
  "types passed on": ['export { A, B, Request, default as C } from "./lib/types";\nexport default 1;', 1],
  "class passed on as a type too": ['import { K } from "./lib/stars";\nexport default K.name;', "K"],
  query: ['export { default } from "./lib/two.ts?fresh";', 2],
  "keys of JSON": ['import data, { n } from "@/data.json";\nexport default [data, n];', [{ n: 5 }, 5]],
  exports: ["exports.a = 1 as number;", { a: 1 }],
  "required JSON": ['export = require("./lib/data.json");', { n: 5 }],
  "main check": ["export default require.main === module;", false],
  "guarded exports": ['export default 1;\nif (typeof module !== "undefined") module.exports = 1;', 1],
  "required sibling": ['export default [require("./lib/two").default, require("./lib/three")];', [2, 3]],
};

const { workspace } = await open({
  ...Object.fromEntries(Object.values(modules).map(([source], index) => [`m${index}.ts`, source])),
  "tsconfig.json": '{ "compilerOptions": { "paths": { "@/*": ["./lib/*"] } } }',
  "lib/data.json": '{ "n": 5 }',
  "lib/two.ts": "export default 2 as number;\nexport class K {}",
  "lib/three.ts": "export = 3 as number;",
  "lib/kinds.ts": 'export type { K } from "./two";',
  "lib/stars.ts": 'export * from "./two";\nexport * from "./kinds";',
  "lib/types.ts":
    "type A = 1; type B = 1; interface Request {}\nexport type { A };\nexport { type B, Request };\nexport default interface C {}",
});

test("the built-in loader runs what the compiler would", async () => {
  const source = `const results = {};
    for (const [index, name] of ${JSON.stringify(Object.keys(modules))}.entries())
      results[name] = await import("./m" + index + ".ts").then((module) => module.default, String);
    console.log(JSON.stringify(results));`;
  const [, , printed] = (await tryScript(workspace, { source, language: "mjs" })).split("\n");
  expect(JSON.parse(printed)).toEqual(
    Object.fromEntries(Object.entries(modules).map(([name, [, expected]]) => [name, expected])),
  );
});
