import type { Node } from "web-tree-sitter";
import type { Project } from "../language.js";
import type { Description, Dialect, Resolver } from "../tree-sitter/dialect.js";
import type { Definition, ImportClause } from "../tree-sitter/facts.js";
import { folderOf, joinPath, searchPath } from "../tree-sitter/files.js";
import { lastStep, pathOf } from "../tree-sitter/text.js";

export const cQuery = new URL("./query.scm", import.meta.url);

/** What C and C++ share. */
export const cFamily: Pick<Dialect, "family" | "rules" | "resolver" | "syntax"> = {
  family: "c",
  rules: {
    implicitThis: true,
    overloads: true,
    callableTypes: true,
    openTypes: true,
    namespaces: "nested",
    headers: true,
    fileLocalFunctions: true,
  },
  resolver,
  syntax: {
    shapes: {
      identifier: "name",
      field_identifier: "name",
      this: "name",
      qualified_identifier: "path",
      template_function: "path",
      field_expression: { member: ["argument", "field"] },
      call_expression: { call: "function" },
      new_expression: { instance: "type" },
      compound_literal_expression: { instance: "type" },
      pointer_expression: { inner: "argument" },
      parenthesized_expression: { inner: 0 },
    },
    keywords: { this: "this" },
    untyped: /^auto$/,
    transparent: /^(?:unique_ptr|shared_ptr)$/,
    declarators: ["pointer_declarator", "reference_declarator", "init_declarator"],
    envelopes: ["template_declaration"],
    prepare: withoutAttributeMacros,
    imports,
    exported: (_name, signature, holder) => holder === "class" || !/^#|(?<!\[[\w ]*)\bstatic\s/.test(signature),
    describe,
  },
};

const attributeMacros = [
  // class API Store, and not `struct RECT bounds{…}`
  /(?:(?<=\bclass )|(?<=\bstruct )(?=\w*(?:API|EXPORT|DECL|PUBLIC|VISIB|\(| +[A-Z])))[A-Z][A-Z\d_]+(?:\([^()\n]*\))?(?= +(?!final\b)\w+(?: final)?\s*[:{])/g,
  // API int open();
  /^[A-Z][A-Z\d_]*(?:API|EXPORT|EXTERN|INLINE)(?=\s+\w+[\s*&:<]+\w)/gm,
  // int size GUARDED_BY(mutex);
  /\b(?:[A-Z]+_){0,5}(?:GUARDED_BY|LOCKS_REQUIRED|LOCKS_EXCLUDED|LOCK_FUNCTION|UNLOCK_FUNCTION)\([^()\n]*\)(?=\s*[;{=])/g,
];

/** There is no preprocessor, and a macro in these places makes the grammar lose the whole declaration. */
function withoutAttributeMacros(text: string): string {
  return attributeMacros.reduce((rest, macro) => rest.replace(macro, (found) => " ".repeat(found.length)), text);
}

function imports(node: Node): ImportClause[] {
  const included = node.childForFieldName("path")?.text;
  if (included) return [{ specifier: included.slice(1, -1), module: included }];
  const specifier = node.lastNamedChild?.text ?? "";
  const path = pathOf(specifier);
  if (!path) return [];
  const as = /^using\s+namespace\b/.test(node.text) ? "*" : (node.childForFieldName("name")?.text ?? lastStep(path));
  return [{ specifier, path, as, silent: true }];
}

function describe(node: Node, name: string, holder: Definition | undefined): Description | null {
  if (node.type === "preproc_function_def") return { body: node.childForFieldName("value") };
  if (node.type === "type_definition") {
    const type = node.childForFieldName("type");
    const tag = type?.childForFieldName("name")?.text;
    return tag === name ? null : { type: tag, body: type?.childForFieldName("body") };
  }
  if (name) return node.type === "namespace_definition" ? {} : qualified(name);

  let declarator = node.childForFieldName("declarator");
  while (declarator && /^(?:pointer|reference)_declarator$/.test(declarator.type))
    declarator = declarator.lastNamedChild;
  let declared = declarator?.type === "function_declarator" && declarator.childForFieldName("declarator");
  const prototype = node.type !== "function_definition" || undefined;
  // In a function, `Lock lock(mutex);` is a variable.
  if (prototype && (!declared || declared.type === "parenthesized_declarator" || holder?.role === "function"))
    return null;
  // `operator bool() const`
  if (!declared)
    return /\boperator\b/.test(declarator?.text ?? "") ? qualified(declarator?.text.split("(")[0]?.trim() ?? "") : {};
  // `int (min)(int a)`, and a function that returns a pointer to one.
  while (declared.type.endsWith("_declarator") && declared.lastNamedChild) {
    if (declared.type === "function_declarator") declarator = declared;
    declared = declared.childForFieldName("declarator") ?? declared.lastNamedChild;
  }
  if (node.lastNamedChild?.type === "delete_method_clause") return null;
  // The body of a GoogleTest case is a method of its fixture.
  const [, fixture, testName] = /^TEST(?:_[FP])?\s*\(\s*(\w+)\s*,\s*(\w+)\s*\)$/.exec(declarator?.text ?? "") ?? [];
  if (testName) return { name: testName, owner: fixture };
  const named = qualified(declared.text);
  const isConstructor =
    named.name === (named.owner ? lastStep(pathOf(named.owner) ?? "") : holder?.role === "type" && holder.name);
  return { ...named, prototype, isConstructor, parameters: declarator?.childForFieldName("parameters") };
}

function qualified(text: string): Description {
  const [, owner, name = text] =
    /^(?:(.*?)::)??\s*(operator\b.*)$/s.exec(text) ?? /^(?:(.*)::)?\s*([~\w]+)(?:<.*>)?$/s.exec(text) ?? [];
  return { name, owner: owner || undefined };
}

function resolver({ paths }: Project): Resolver {
  const search = searchPath(paths, ["", "include", "src"]);
  return {
    module(written, file) {
      const wanted = written.slice(1, -1);
      const beside = joinPath(folderOf(file), wanted);
      if (written.startsWith('"') && paths.has(beside)) return { files: [beside] };
      const found = search(wanted, file);
      // `<time.h>` is the system's, whatever the repository holds, unless it lies in a folder of public headers.
      const isSystem =
        written.startsWith("<") && !wanted.includes("/") && !found?.files[0]?.endsWith(`include/${wanted}`);
      return isSystem ? undefined : found;
    },
  };
}
