import type { Node } from "web-tree-sitter";
import type { Description, Dialect } from "../tree-sitter/dialect.js";
import { Step } from "../tree-sitter/facts.js";
import { goResolver } from "./resolver.js";

export const go: Dialect = {
  id: "go",
  extensions: [".go"],
  queries: [new URL("./query.scm", import.meta.url)],
  rules: { oneNamespace: true, callableTypes: true, shallowestFirst: true },
  resolver: goResolver,
  syntax: {
    shapes: {
      identifier: "name",
      selector_expression: { member: ["operand", "field"] },
      call_expression(node, reader) {
        const called = node.childForFieldName("function");
        const callee = reader.read(called?.type === "index_expression" ? called.firstNamedChild : called);
        if (callee !== "new") return `${callee}.${Step.call}`;
        return `${reader.read(node.childForFieldName("arguments")?.firstNamedChild)}.${Step.instance}`;
      },
      // `Map[int](x)` is parsed as a conversion, and so is `handlers[key](x)`.
      type_conversion_expression(node, reader) {
        const type = node.childForFieldName("type");
        return type?.type === "generic_type" ? `${reader.read(type.firstNamedChild)}.${Step.call}` : undefined;
      },
      type_identifier: "name",
      package_identifier: "name",
      qualified_type: { member: ["package", "name"] },
      composite_literal: { instance: "type" },
      type_assertion_expression: { instance: "type" },
      unary_expression: (node, reader) => (/^[&*]/.test(node.text) ? reader.read(node.lastNamedChild) : undefined),
      parenthesized_expression: { inner: 0 },
      interpreted_string_literal: "literal",
    },
    untyped: /^any$/,
    imports(node) {
      const module = node.childForFieldName("path")?.text.slice(1, -1) ?? "";
      const alias = node.childForFieldName("name")?.text;
      return [{ specifier: module, module, as: alias === "." ? "*" : alias }];
    },
    exported: (name) => /^\p{Lu}/u.test(name),
    describe,
  },
};

function describe(node: Node): Description {
  if (node.type === "type_spec") {
    const type = node.childForFieldName("type");
    return type?.type === "struct_type" || type?.type === "interface_type" ? { body: type.child(1) } : { kind: "type" };
  }
  // The first of several results is the value; the others are flags and errors.
  const firstType = (list: Node | null) =>
    (list?.type === "parameter_list" ? list.firstNamedChild?.childForFieldName("type") : list)?.text;
  return { owner: firstType(node.childForFieldName("receiver")), type: firstType(node.childForFieldName("result")) };
}
