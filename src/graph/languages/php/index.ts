import type { Node } from "web-tree-sitter";
import type { Project } from "../language.js";
import type { Dialect, Resolver } from "../tree-sitter/dialect.js";
import { type ImportClause, Step } from "../tree-sitter/facts.js";
import { folderOf, joinPath, searchPath } from "../tree-sitter/files.js";
import { lastStep, pathOf, splitList } from "../tree-sitter/text.js";

export const php: Dialect = {
  id: "php",
  extensions: [".php"],
  queries: [new URL("./query.scm", import.meta.url)],
  rules: { dynamic: true, closedFunctions: true },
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
    constructorMethod: "__construct",
    imports: (node) => (node.type === "namespace_use_declaration" ? uses(node) : required(node)),
    exported: (_name, signature) => !/^[^(]*\bprivate\s/.test(signature),
  },
};

function uses(node: Node): ImportClause[] {
  const text = node.text.replace(/^use\s+|\b(?:function|const)\s+|[\s;}]+$/g, "");
  const brace = text.indexOf("{");
  return splitList(text.slice(brace + 1)).flatMap((clause) => {
    const [name = "", alias] = clause.split(/\s+as\s+/);
    const specifier = (text.slice(0, Math.max(0, brace)) + name).replace(/^\\/, "");
    const path = pathOf(specifier);
    return path ? [{ specifier, path: `${Step.root}.${path}`, as: alias ?? lastStep(path) }] : [];
  });
}

/** A literal path, alone or after the file's own folder. */
function required(node: Node): ImportClause[] {
  const form = /^\w+[\s(]*(?:(__DIR__|dirname\(__FILE__\)|dirname\(__DIR__\))\s*\.\s*)?["']([^"'$]+)["'][\s)]*$/;
  const [, folder, specifier] = form.exec(node.text) ?? [];
  if (!specifier) return [];
  return [{ specifier, module: folder ? (folder === "dirname(__DIR__)" ? ".." : ".") + specifier : specifier }];
}

function resolver({ paths }: Project): Resolver {
  const search = searchPath(paths, [""]);
  return {
    module(path, file) {
      const beside = joinPath(folderOf(file), path);
      if (paths.has(beside)) return { files: [beside] };
      return path.startsWith(".") ? undefined : search(path, file);
    },
  };
}
