import type { Node } from "web-tree-sitter";
import type { Dialect } from "../tree-sitter/dialect.js";
import { type ImportClause, Step } from "../tree-sitter/facts.js";
import { lastStep } from "../tree-sitter/text.js";

export const java: Dialect = {
  id: "java",
  family: "jvm",
  extensions: [".java"],
  queries: [new URL("./query.scm", import.meta.url)],
  rules: { implicitThis: true, overloads: true },
  syntax: {
    shapes: {
      identifier: "name",
      this: "name",
      super: "name",
      field_access: { member: ["object", "field"] },
      method_invocation: { invoke: ["object", "name"] },
      object_creation_expression: { instance: "type" },
      cast_expression: { instance: "type" },
      parenthesized_expression: { inner: 0 },
      string_literal: "literal",
      class_literal: "literal",
    },
    keywords: { this: "this", super: "super" },
    untyped: /^var$/,
    imports: jvmImports,
    exported: (_name, signature, holder) =>
      /\b(?:public|protected)\s/.test(signature) || (holder === "interface" && !/\bprivate\s/.test(signature)),
    describe: (node) => (node.type === "class_body" ? { base: node.parent?.childForFieldName("type")?.text } : {}),
  },
};

export function jvmImports(node: Node): ImportClause[] {
  const [, specifier, alias] = /^import\s+(?:static\s+)?([^\s;]+)(?:\s+as\s+([^\s;]+))?/.exec(node.text) ?? [];
  if (!specifier) return [];
  // Kotlin quotes a package's name where that is a keyword.
  const path = specifier.replace(/`(\w+)`\./g, "$1.").replace(/\.\*$/, "");
  return [{ specifier, path: `${Step.root}.${path}`, as: alias ?? lastStep(specifier) }];
}
