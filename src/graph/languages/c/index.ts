import { cpp } from "../cpp/index.js";
import type { Dialect } from "../tree-sitter/dialect.js";
import { cFamily, cQuery } from "./family.js";

const cppOnly =
  /^[ \t]*(?:namespace\s+(?:[\w:]+\s*)?\{|template\s*<|class\s+\w[^;{\n]*(?:\{|$)|(?:public|private):|using\s)|\bstd::/m;

export const c: Dialect = {
  ...cFamily,
  id: "c",
  extensions: [".c", ".h"],
  queries: [cQuery],
  readAs: (file, text) => (file.endsWith(".h") && cppOnly.test(text) ? cpp : undefined),
};
