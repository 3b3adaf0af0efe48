import type { Node } from "web-tree-sitter";
import type { Project } from "../language.js";
import type { Dialect, Resolver } from "../tree-sitter/dialect.js";
import { type ImportClause, Step } from "../tree-sitter/facts.js";
import { folderOf, joinPath, searchPath } from "../tree-sitter/files.js";
import { lastStep, pathOf } from "../tree-sitter/text.js";

export const php: Dialect = {
  id: "php",
  extensions: [".php"],
  queries: [new URL("./query.scm", import.meta.url)],
  rules: { dynamic: true, closedFunctions: true, copiedMixins: true },
  resolver,
  syntax: {
    shapes: {
      variable_name: "name",
      name: "path",
      qualified_name: "path",
      relative_scope: "path",
      member_access_expression: { member: ["object", "name"] },
      nullsafe_member_access_expression: { member: ["object", "name"] },
      member_call_expression: { invoke: ["object", "name"] },
      nullsafe_member_call_expression: { invoke: ["object", "name"] },
      scoped_call_expression: { invoke: ["scope", "name"] },
      function_call_expression: { call: "function" },
      object_creation_expression: { instance: 0 },
      parenthesized_expression: { inner: 0 },
      null: "nothing",
    },
    keywords: { $this: "this", self: "type", static: "type", parent: "super" },
    untyped: /^(?:mixed|object)$/,
    constructorMethod: "__construct",
    imports: (node) => (node.type === "namespace_use_declaration" ? uses(node) : required(node)),
    exported: (_name, signature) => !/^[^(]*\bprivate\s/.test(signature),
  },
};

function uses(node: Node): ImportClause[] {
  const group = node.childForFieldName("body");
  const prefix = group ? `${node.namedChildren.find(({ type }) => type === "namespace_name")?.text}\\` : "";
  return node.descendantsOfType("namespace_use_clause").flatMap((clause) => {
    const specifier = (prefix + (clause.namedChildren.find((child) => !child.isExtra)?.text ?? "")).replace(/^\\/, "");
    const path = pathOf(specifier);
    const alias = clause.childForFieldName("alias")?.text;
    return path ? [{ specifier, path: `${Step.root}.${path}`, as: alias ?? lastStep(path) }] : [];
  });
}

const literalPath =
  /^\w+\b[\s(]*(?:(?:__DIR__|dirname\s*\(\s*__(FILE|DIR)__\s*\))\s*(\.)\s*)?["']([^"'$]+)["'][\s)]*$/i;

/** A literal path, alone or after the file's own folder or the one above it. */
function required(node: Node): ImportClause[] {
  const [, parentOf = "", joined, specifier] = literalPath.exec(node.text) ?? [];
  if (!specifier) return [];
  const folder = parentOf.toUpperCase() === "DIR" ? ".." : ".";
  return [{ specifier, module: joined ? folder + specifier : specifier }];
}

function resolver({ paths }: Project): Resolver {
  const search = searchPath(paths, [""]);
  return {
    module(path, file) {
      if (path.startsWith("/")) return undefined;
      const beside = joinPath(folderOf(file), path);
      if (paths.has(beside)) return { files: [beside] };
      return path.startsWith(".") ? undefined : search(path, file);
    },
  };
}
