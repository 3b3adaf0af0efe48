import type { Node } from "web-tree-sitter";
import type { Description, Dialect } from "../tree-sitter/dialect.js";
import { type ImportClause, Step } from "../tree-sitter/facts.js";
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
function exports(text: string): string[] | undefined {
  const statements = [...text.matchAll(/^\s{0,12}__all__\b(?:[^=\n(]*=\s*|\.\w+\(?)([[(][^\])]*[\])].*|.*)/gm)];
  const lists = statements.map(([, list = ""]) => list.replace(/#.*/g, ""));
  if (lists.length === 0 || lists.some((list) => /\w/.test(list.replace(/["']\w+["']/g, "")))) return undefined;
  return lists.flatMap((list) => list.match(/\w+/g) ?? []);
}

function describe(node: Node): Description {
  const { parent } = node;
  const decorators = parent?.type === "decorated_definition" ? parent.namedChildren : [];
  const has = (pattern: RegExp) => decorators.some((child) => child.type === "decorator" && pattern.test(child.text));
  if (has(/(?:property|\.setter|\.deleter)\s*$/)) return { role: "variable" };
  return has(/\boverload\s*$/) ? { prototype: true } : {};
}
