import { cFamily, cQuery } from "../c/family.js";
import type { Dialect } from "../tree-sitter/dialect.js";

export const cpp: Dialect = {
  ...cFamily,
  id: "cpp",
  extensions: [".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"],
  queries: [cQuery, new URL("./query.scm", import.meta.url)],
};
