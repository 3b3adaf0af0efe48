import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { languageOf } from "../../src/graph/languages/index.js";
import type { FileFacts } from "../../src/graph/languages/language.js";
import { arityOf } from "../../src/graph/languages/tree-sitter/text.js";
import { nameUsesOf } from "../../src/graph/shared-names.js";
import { encodeParts, readStore, type Store, writeStore } from "../../src/graph/store.js";
import { tokenize } from "../../src/graph/tokens.js";
import { projectOf } from "../graph/languages/edges.js";
import { makeFolder, projectRoot } from "../support/folders.js";
import { damaged, holds } from "../support/properties.js";

type Files = Record<string, string>;

const cases = join(projectRoot, "test/graph/languages/cases");
const projects: Files[] = readdirSync(cases)
  .filter((name) => name.endsWith(".txt"))
  .map((name) => {
    const [, ...parts] = readFileSync(join(cases, name), "utf8").split(/^-- (.+) --\n/m);
    return Object.fromEntries(parts.flatMap((part, at) => (at % 2 === 0 ? [[part, parts[at + 1]]] : [])));
  });

const scripts: Files = {
  "package.json": '{"name":"a","main":"dist/b.js","exports":{"./*":{"import":"./*.ts"}},"imports":{"#b":"./b.ts"}}',
  "tsconfig.json": '{"extends":"./base", // Shared.\n"compilerOptions":{"outDir":"dist","paths":{"@/*":["./*"]}}}',
  "a.js": `const { B } = require("#b"); require("a"); require("a/b"); require("@/b");
/** @import * as all from "./b" @typedef {(all.B|null)[]} Many */
/** @param {Many} many */
A.prototype.run = function (many) { for (const [, b] of many) b.go(); return { go() {}, ...this }; };
function A() {}
util.inherits(A, B);
module.exports = Object.assign(A, { make: async () => (await new A()).run() });`,
  "b.ts": `export * from "./a";
export namespace X.Y { export enum E { A = 1 } }
export interface I<T extends B> { go(a: T): Promise<T>; go(): void }
export class B implements I<B> { static { new B().go(); } constructor(public f?: () => B) {} go() { this.f?.().go(); } }`,
  "c.vue":
    '<template><p/></template><!-- <script> -->\n<script lang="ts">import { B } from "./b"; new B().go();</script>',
};

/** Extracts and links every file. Each symbol must lie in its file, and each edge lead to something that is there. */
async function expectSoundGraph(files: Files) {
  const facts = new Map<string, FileFacts>();
  for (const [file, text] of Object.entries(files)) {
    const extracted = await languageOf(file)
      ?.extract(file, text)
      .catch((error) => {
        if (!(error instanceof SyntaxError)) throw error;
      });
    if (extracted) facts.set(file, JSON.parse(JSON.stringify(extracted)));
  }
  const project = {
    ...projectOf(files, facts),
    pathsNamed: (name) => Object.keys(files).filter((path) => path.split("/").at(-1) === name),
    declaring: () => new Set(facts.keys()),
  };
  for (const [file, own] of facts) {
    const lines = files[file].split("\n").length;
    expect(
      own.symbols.filter(({ startLine, endLine }) => startLine < 1 || endLine < startLine || endLine > lines),
    ).toEqual([]);
    const { imports, calls, inherits, owners = [] } = languageOf(file).link(project)(file, own);
    expect(imports.filter(({ target }) => !project.paths.has(target))).toEqual([]);
    expect([...calls, ...inherits, ...owners].filter(({ to }) => !facts.get(to.file)?.symbols[to.symbol])).toEqual([]);
  }
}

const withOneDamaged = (...samples: Files[]) =>
  fc.oneof(
    ...samples.flatMap((files) =>
      Object.entries(files).map(([path, text]) => damaged(text).map((changed) => ({ ...files, [path]: changed }))),
    ),
  );

test("a damaged file or manifest leaves a sound graph, in the tree-sitter languages", () =>
  holds(fc.asyncProperty(withOneDamaged(...projects), expectSoundGraph)));

test("and in JavaScript and TypeScript", () => holds(fc.asyncProperty(withOneDamaged(scripts), expectSoundGraph)));

test("a manifest's settings may be of any type", () => {
  const any = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom("./b.ts", "a", "#b", "../..", "/", "", { toString: 1 }),
  );
  const some = (names: string) =>
    fc.dictionary(
      fc.constantFrom(...names.split(" ")),
      fc.oneof(any, fc.dictionary(fc.constantFrom(".", "./*", "#b", "@/*", "path"), any)),
    );
  const settings = fc.tuple(
    some("name main module exports imports"),
    some("extends references"),
    some("baseUrl paths outDir rootDir"),
  );
  return holds(
    fc.asyncProperty(settings, ([manifest, config, compilerOptions]) =>
      expectSoundGraph({
        ...scripts,
        "package.json": JSON.stringify({ name: "a", ...manifest }),
        "tsconfig.json": JSON.stringify({ ...config, compilerOptions }),
      }),
    ),
  );
});

test("a parameter list takes as many arguments as it has parameters", () => {
  const required = fc.constantFrom(
    "int a",
    "Map<A, List<B>> m",
    "void (*f)(int, ...)",
    '@N(v = ",") int a',
    "f: (A, B) -> C",
    "int a /* , */",
  );
  const optional = fc.constantFrom(
    "int a = 1 << 2",
    "bool b = c < d",
    "M m = M<A, B>()",
    "char c = ','",
    "A a = {1, 2}",
  );
  return holds(
    fc.property(fc.array(required), fc.array(optional), (must, may) => {
      expect(arityOf(`(${[...must, ...may].join(", ")})`)).toEqual([must.length, must.length + may.length]);
    }),
  );
});

test("tokens are in order and on their lines, and each name is on the line that it claims", () =>
  holds(
    fc.property(withOneDamaged(scripts, ...projects), (files) => {
      for (const [file, text] of Object.entries(files)) {
        const tokens = tokenize(file, text);
        const { starts, ends, lines } = tokens;
        const isWrong = (line: number, at: number) =>
          starts[at] >= ends[at] ||
          starts[at] < (ends[at - 1] ?? 0) ||
          line !== text.slice(0, starts[at]).split("\n").length;
        expect(lines.findIndex(isWrong)).toBe(-1);
        for (const [, name, , line] of nameUsesOf(tokens)) expect(text.split("\n")[line - 1]).toContain(name);
      }
    }),
  ));

test("a store reads back whole, or with any bit changed or its end cut off, as empty", () => {
  const cacheDir = makeFolder();
  const path = join(cacheDir, "graph.bin");
  return holds(
    fc.property(
      fc.uniqueArray(fc.string({ unit: "binary" }), { minLength: 1 }),
      fc.nat(),
      fc.boolean(),
      (names, place, cut) => {
        const counts = { symbols: 0, imports: 0, calls: 0 };
        const files = new Map(
          names.map((name) => [name, { path: name, hash: "h", counts, parts: encodeParts({ names }) }]),
        );
        const store: Store = { files, otherPaths: names, manifests: [], sharedNeeds: Buffer.from("[]") };
        writeStore(cacheDir, store);
        expect(readStore(cacheDir)).toEqual(store);
        const bytes = readFileSync(path);
        bytes[place % bytes.length] ^= 1 << (place % 8);
        writeFileSync(path, cut ? bytes.subarray(0, place % bytes.length) : bytes);
        expect(readStore(cacheDir).files.size).toBe(0);
      },
    ),
    50,
  );
});
