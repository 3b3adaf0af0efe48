import type { Node, Tree } from "web-tree-sitter";
import { cached } from "../../collections.js";
import type { Project } from "../language.js";
import type { Description, Dialect, Reader, Resolver } from "../tree-sitter/dialect.js";
import { constructorName, type ImportClause, type Mixin, type Path, Step } from "../tree-sitter/facts.js";
import { folderOf, joinPath, searchPath } from "../tree-sitter/files.js";

export const ruby: Dialect = {
  id: "ruby",
  extensions: [".rb", ".rake"],
  queries: [new URL("./query.scm", import.meta.url)],
  rules: {
    dynamic: true,
    implicitThis: true,
    openTypes: true,
    separateStatics: true,
    closedFunctions: true,
    fileLocalFunctions: true,
  },
  resolver,
  syntax: {
    shapes: {
      identifier: (node, reader) => reader.local(node.text, node) ?? bareCall(node.text, reader),
      constant: "path",
      scope_resolution: "path",
      self: (_node, reader) => reader.self(),
      super: (_node, reader) => superCall(reader),
      instance_variable: (node, reader) => `${reader.self()}.${node.text}`,
      call,
      nil: "nothing",
      string: "literal",
      array: "literal",
      hash: "literal",
    },
    constructorMethod: "initialize",
    imports,
    exported: (_name, _signature, _holder, node) => !isPrivate(node) && node.parent?.parent?.type !== "do_block",
    mixedIn,
    describe,
  },
};

function call(node: Node, reader: Reader): Path | undefined {
  const method = node.childForFieldName("method")?.text;
  const receiver = node.childForFieldName("receiver");
  if (!method) return undefined;
  if (!receiver) return method === "super" ? superCall(reader) : bareCall(method, reader);
  return `${reader.read(receiver)}.${method === "new" ? Step.instance : `${method}.${Step.call}`}`;
}

function bareCall(method: string, reader: Reader): Path {
  return method === "new" ? `${reader.self()}.${Step.instance}` : `${method}.${Step.call}`;
}

function superCall(reader: Reader): Path {
  return `${reader.self()}.${Step.super}.${reader.functionName() ?? constructorName}.${Step.call}`;
}

function imports(node: Node): ImportClause[] {
  const specifier = /^["']([^"'#]+)["']$/.exec(node.childForFieldName("arguments")?.lastNamedChild?.text ?? "")?.[1];
  if (!specifier) return [];
  const verb = node.childForFieldName("method")?.text;
  const path = verb === "load" || specifier.endsWith(".rb") ? specifier : `${specifier}.rb`;
  return [{ specifier, module: verb === "require_relative" ? `./${path}` : path }];
}

function mixedIn(argument: Node): Mixin[0] {
  const statement = statementOf(argument);
  const verb = statement.childForFieldName("method")?.text;
  if (verb === "extend" || isInSingleton(statement)) return "static";
  return verb === "prepend" ? "prepended" : "included";
}

function describe(node: Node, name: string): Description {
  const header = ["parameters", "superclass", "name"].map((field) => node.childForFieldName(field)).find(Boolean);
  const body = header?.nextSibling;
  if (node.type === "class" || node.type === "module") {
    const at = name.lastIndexOf("::");
    return at < 0 ? { body } : { body, name: name.slice(at + 2), owner: name.slice(0, at) || Step.root };
  }
  const isStatic = node.type === "singleton_method" || isInSingleton(statementOf(node));
  return { body, static: isStatic || undefined };
}

/** A node, or the call that it is an argument of, as in `private def name`. */
function statementOf(node: Node): Node {
  const { parent } = node;
  return parent?.type === "argument_list" && parent.parent ? statementOf(parent.parent) : node;
}

function isInSingleton(statement: Node): boolean {
  return statement.parent?.parent?.type === "singleton_class";
}

/** The bare `private`, `public` and `protected` of each body, by its id. */
const visibilities = new WeakMap<Tree, Map<number, Node[]>>();

/** After a bare `private`, or as its argument. */
function isPrivate(node: Node): boolean {
  const { parent, tree } = node;
  if (node.type !== "method" || !parent) return false;
  if (parent.type === "argument_list") return parent.previousSibling?.text === "private";
  const bodies = visibilities.get(tree) ?? new Map<number, Node[]>();
  visibilities.set(tree, bodies);
  const words = cached(bodies, parent.id, () =>
    parent.namedChildren.filter(
      (child) => child.type === "identifier" && /^(?:private|public|protected)$/.test(child.text),
    ),
  );
  return words.findLast(({ startIndex }) => startIndex < node.startIndex)?.text === "private";
}

function resolver({ paths }: Project): Resolver {
  const search = searchPath(paths, ["lib", "test", "spec"]);
  return {
    module(path, file) {
      const beside = joinPath(folderOf(file), path);
      if (path.startsWith(".")) return paths.has(beside) ? { files: [beside] } : undefined;
      const found = search(path, file);
      // `require "json"` is the standard library's, though some folder holds a json.rb.
      return found?.guess && !found.files[0]?.endsWith(`lib/${path}`) && !path.includes("/") ? undefined : found;
    },
  };
}
