import type { Node } from "web-tree-sitter";
import type { Dialect } from "../tree-sitter/dialect.js";
import { type ImportClause, Step } from "../tree-sitter/facts.js";
import { lastStep, splitList } from "../tree-sitter/text.js";
import { rustResolver } from "./resolver.js";

export const rust: Dialect = {
  id: "rust",
  extensions: [".rs"],
  queries: [new URL("./query.scm", import.meta.url)],
  rules: { callableTypes: true, namespaces: "sealed", reexports: true },
  resolver: rustResolver,
  syntax: {
    shapes: {
      identifier: "name",
      self: "name",
      shorthand_field_identifier: "name",
      scoped_identifier: "path",
      field_expression: { member: ["value", "field"] },
      call_expression(node, reader) {
        const callee = reader.read(node.childForFieldName("function"));
        const unwrapped = callee.replace(/\.(unwrap|expect)$/, `.${Step.unwrap}$1`);
        return unwrapped === callee ? `${callee}.${Step.call}` : unwrapped;
      },
      try_expression: (node, reader) => `${reader.read(node.firstNamedChild)}.${Step.unwrap}`,
      generic_function: { inner: "function" },
      struct_expression: { instance: "name" },
      reference_expression: { inner: "value" },
      await_expression: { inner: 0 },
      parenthesized_expression: { inner: 0 },
      string_literal: "literal",
      array_expression: "literal",
    },
    keywords: { Self: "type" },
    untyped: /^_$/,
    transparent: /^(?:Box|Rc|Arc)$/,
    wrappers: /^(?:Option|Result)$/,
    declarators: ["mut_pattern"],
    imports,
    exported(_name, signature, holder, node) {
      const inTraitImpl = node.parent?.parent?.childForFieldName("trait");
      return signature.startsWith("pub") || holder === "interface" || Boolean(inTraitImpl);
    },
  },
};

function imports(node: Node): ImportClause[] {
  const name = node.childForFieldName("name")?.text ?? "";
  if (node.type === "mod_item") return [{ specifier: name, module: pathAttribute(node) ?? name, as: name }];
  if (node.type === "extern_crate_declaration") {
    return [{ specifier: name, path: name, as: node.childForFieldName("alias")?.text ?? name }];
  }
  return useTree("", node.childForFieldName("argument")?.text.replace(/\/\/.*|\/\*[\s\S]*?\*\//g, "") ?? "");
}

function pathAttribute(node: Node): string | undefined {
  for (let above = node.previousSibling; above; above = above.previousSibling) {
    if (above.type !== "attribute_item" && !above.isExtra) break;
    const path = /^#\[path\s*=\s*"(.*)"/.exec(above.text)?.[1];
    if (path) return path;
  }
  return undefined;
}

const longestPrefix = 500;

function useTree(prefix: string, tree: string): ImportClause[] {
  if (prefix.length > longestPrefix) return [];
  const brace = tree.indexOf("{");
  if (brace >= 0) {
    return splitList(tree.slice(brace + 1, -1)).flatMap((branch) => useTree(prefix + tree.slice(0, brace), branch));
  }
  const [written = "", alias] = tree.split(/\sas\s/);
  const specifier = (prefix + written).replace(/\s+|^::|::self$/g, "");
  const path = specifier.replace(/::\*$/, "").replaceAll("::", ".");
  return [{ specifier, path, as: specifier.endsWith("*") ? "*" : (alias?.trim() ?? lastStep(path)) }];
}
