import type { Node } from "web-tree-sitter";
import type { Project } from "../language.js";
import type { Description, Dialect, Reader, Resolver } from "../tree-sitter/dialect.js";
import { constructorName, type ImportClause, type Path, Step } from "../tree-sitter/facts.js";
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
  const path = specifier.endsWith(".rb") ? specifier : `${specifier}.rb`;
  return [{ specifier, module: node.text.startsWith("require_relative") ? `./${path}` : path }];
}

function describe(node: Node, name: string): Description {
  const header = ["parameters", "superclass", "name"].map((field) => node.childForFieldName(field)).find(Boolean);
  const body = header?.nextSibling;
  if (node.type === "class" || node.type === "module") {
    const at = name.lastIndexOf("::");
    return at < 0 ? { body } : { body, name: name.slice(at + 2), owner: name.slice(0, at) || undefined };
  }
  const isStatic = node.type === "singleton_method" || node.parent?.parent?.type === "singleton_class";
  return { body, static: isStatic || undefined };
}

/** After a bare `private`, or as its argument. */
function isPrivate(node: Node): boolean {
  const { parent } = node;
  if (node.type !== "method" || !parent) return false;
  if (parent.type === "argument_list") return parent.previousSibling?.text === "private";
  const words = parent.text
    .slice(0, node.startIndex - parent.startIndex)
    .match(/^[ \t]*(?:private|public|protected)$/gm);
  return words?.at(-1)?.trim() === "private";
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
