import type { Node } from "web-tree-sitter";
import type { Description, Dialect } from "../tree-sitter/dialect.js";
import { type Definition, type ImportClause, Step } from "../tree-sitter/facts.js";
import { lastStep } from "../tree-sitter/text.js";
import { pythonResolver } from "./resolver.js";

export const python: Dialect = {
  id: "python",
  extensions: [".py", ".pyi"],
  queries: [new URL("./query.scm", import.meta.url)],
  rules: { dynamic: true, oneNamespace: true, callableTypes: true, reexports: true, orderedBases: true },
  resolver: pythonResolver,
  syntax: {
    shapes: {
      identifier: "name",
      attribute: { member: ["object", "attribute"] },
      call(node, reader) {
        const callee = reader.read(node.childForFieldName("function"));
        if (callee !== "super") return `${callee}.${Step.call}`;
        const named = node.childForFieldName("arguments")?.firstNamedChild;
        return `${named ? `${reader.read(named)}.${Step.instance}` : reader.self()}.${Step.super}`;
      },
      await: { inner: 0 },
      parenthesized_expression: { inner: 0 },
      none: "nothing",
      string: "literal",
      list: "literal",
      dictionary: "literal",
      set: "literal",
      list_comprehension: "literal",
    },
    keywords: { Self: "type" },
    untyped: /^(?:(?:\w+\.)?Any|object)$/,
    unions: /^Union$/,
    transparent: /^(?:Optional|Final|ClassVar|Annotated)$/,
    envelopes: ["decorated_definition"],
    constructorMethod: "__init__",
    imports,
    exports,
    exported: (name) => !name.startsWith("_") || name.endsWith("__"),
    describe,
  },
};

function imports(node: Node): ImportClause[] {
  const from = node.childForFieldName("module_name")?.text;
  const names = node.childrenForFieldName("name");
  if (from !== undefined && names.length === 0) return [{ specifier: from, module: from, as: "*" }];
  return names.flatMap((imported): ImportClause[] => {
    const name = (imported.childForFieldName("name") ?? imported).text;
    const alias = imported.childForFieldName("alias")?.text;
    if (from !== undefined) return [{ specifier: from, module: from, path: name, as: alias ?? name }];
    const [top = name] = name.split(".");
    if (alias || top === name) return [{ specifier: name, module: name, as: alias ?? name }];
    return [
      { specifier: name, module: name },
      { specifier: name, module: top, as: top, silent: true },
    ];
  });
}

/** The names in `__all__`, unless some of it is computed. */
function exports(root: Node, text: string): string[] | undefined {
  const values = [...text.matchAll(/^[ \t]*__all__\b/gm)].flatMap(({ 0: { length }, index }) => {
    const name = root.descendantForIndex(index + length - 1);
    const use = name?.type === "identifier" ? name.parent : null;
    if (use?.type !== "attribute") return use?.childForFieldName("right") ?? [];
    const adds = /^(?:append|extend)$/.test(use.lastNamedChild?.text ?? "");
    return (adds && use.parent?.childForFieldName("arguments")) || use;
  });
  if (values.length === 0 || values.some((value) => value.descendantsOfType("identifier").length > 0)) return undefined;
  return values.flatMap((value) => value.descendantsOfType("string_content").map((name) => name.text));
}

/** The built-in decorator, and those of libraries that stand in for it. */
const property = /^(?:[a-z]*|(?:\w*cached?|abstract|async|class|hybrid|lazy|memoized|static)_)property$|^getter$/;

function describe(node: Node, _name: string, holder: Definition | undefined): Description {
  const { parent } = node;
  const decorators = (parent?.type === "decorated_definition" ? parent.namedChildren : [])
    .filter((child) => child.type === "decorator")
    .map((decorator) => lastStep(decorator.firstNamedChild?.text ?? ""));
  const has = (pattern: RegExp) => decorators.some((name) => pattern.test(name));
  const isSetter = has(/^(?:setter|deleter)$/);
  if (holder?.role === "type" && (isSetter || has(property))) return { role: "variable", isSetter };
  return has(/^overload$/) ? { prototype: true } : {};
}
