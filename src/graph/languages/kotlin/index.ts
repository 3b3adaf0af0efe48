import type { Node } from "web-tree-sitter";
import { jvmImports } from "../java/index.js";
import type { Description, Dialect } from "../tree-sitter/dialect.js";
import { Step } from "../tree-sitter/facts.js";

/** `Marker::class` may stand in an annotation before them. */
const afterModifiers = /(?<!::)\b(?:class|interface|object|typealias|fun|constructor|val|var)\b.*/;

export const kotlin: Dialect = {
  id: "kotlin",
  family: "jvm",
  extensions: [".kt", ".kts"],
  queries: [new URL("./query.scm", import.meta.url)],
  rules: { implicitThis: true, overloads: true, callableTypes: true, fileLocalFunctions: true },
  syntax: {
    shapes: {
      identifier: "name",
      this_expression: (node, reader) => (node.text === "this" ? reader.self() : undefined),
      super_expression: (_node, reader) => `${reader.self()}.${Step.super}`,
      navigation_expression: { member: [0, -1] },
      call_expression(node, reader) {
        const callee = node.firstNamedChild;
        // `f(x) { … }` is parsed as a call of a call.
        const isTrailingLambda = callee?.type === "call_expression" && node.namedChild(1)?.type === "annotated_lambda";
        return isTrailingLambda ? reader.read(callee) : `${reader.read(callee)}.${Step.call}`;
      },
      unary_expression: { inner: "argument" },
      as_expression: { instance: -1 },
      parenthesized_expression: { inner: 0 },
      string_literal: "literal",
    },
    untyped: /^Any$/,
    imports: jvmImports,
    exported: (_name, signature) => !/\bprivate\s/.test(signature.replace(afterModifiers, "")),
    describe,
  },
};

function describe(node: Node): Description {
  const { children } = node;
  const child = (pattern: RegExp, among = children) => among.find((each) => pattern.test(each.type));
  const body = child(/_body$|^block$/);
  const parameters = child(/^function_value_parameters$/);
  if (!parameters) {
    const kind = child(/^interface$/) ? "interface" : body?.type === "enum_class_body" ? "enum" : undefined;
    return { body, kind, parameters: child(/^primary_constructor$/)?.lastNamedChild };
  }
  const at = children.indexOf(parameters);
  const typeNode = /^(?:user|nullable)_type$/;
  const owner = child(typeNode, children.slice(0, at))?.text;
  return {
    body,
    parameters,
    owner,
    alsoInPlace: owner ? true : undefined,
    type: child(typeNode, children.slice(at))?.text,
  };
}
