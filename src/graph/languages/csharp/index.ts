import type { Node } from "web-tree-sitter";
import type { Description, Dialect } from "../tree-sitter/dialect.js";
import { type ImportClause, Step } from "../tree-sitter/facts.js";
import { pathOf } from "../tree-sitter/text.js";

export const csharp: Dialect = {
  id: "csharp",
  extensions: [".cs"],
  queries: [new URL("./query.scm", import.meta.url)],
  rules: { implicitThis: true, overloads: true, openTypes: true, namespaces: "nested" },
  syntax: {
    shapes: {
      identifier: "name",
      implicit_parameter: "name",
      this: "name",
      base: "name",
      generic_name: "path",
      qualified_name: "path",
      predefined_type: "literal",
      member_access_expression: { member: ["expression", "name"] },
      conditional_access_expression(node, reader) {
        const name = pathOf(node.lastNamedChild?.childForFieldName("name")?.text ?? "");
        return name && `${reader.read(node.childForFieldName("condition"))}.${name}`;
      },
      invocation_expression: { call: "function" },
      object_creation_expression: { instance: "type" },
      cast_expression: { instance: "type" },
      as_expression: { instance: "right" },
      await_expression: (node, reader) => `${reader.read(node.firstNamedChild)}.${Step.unwrap}`,
      postfix_unary_expression: { inner: 0 },
      parenthesized_expression: { inner: 0 },
      string_literal: "literal",
    },
    keywords: { this: "this", base: "super" },
    untyped: /^(?:var|dynamic|object)$/,
    wrappers: /^(?:Task|ValueTask)$/,
    imports,
    exported,
    describe,
  },
};

/** A type outside any other is internal unless it says otherwise. */
function exported(_name: string, signature: string, holder: string | undefined, node: Node): boolean {
  if (/\b(?:public|protected|internal|namespace)\s/.test(signature) || holder === "interface") return true;
  return (holder ?? "module") === "module" && node.type.endsWith("_declaration") && !/\bfile\s/.test(signature);
}

function imports(node: Node): ImportClause[] {
  const specifier = node.lastNamedChild?.text ?? "";
  const path = pathOf(specifier.replace(/^global(?=::)/, ""));
  const everywhere = node.text.startsWith("global") || undefined;
  return path ? [{ specifier, path, as: node.childForFieldName("name")?.text ?? "*", everywhere }] : [];
}

function describe(node: Node): Description {
  const parameters = node.namedChildren.find((child) => child.type === "parameter_list");
  const first = parameters?.firstNamedChild;
  if (!first?.children.some((child) => child.text === "this")) return { parameters };
  return { parameters, owner: first.childForFieldName("type")?.text, alsoInPlace: true, static: true };
}
