import type { Node } from "web-tree-sitter";
import type { Project } from "../language.js";
import type { Definition, Detail, ImportClause, Mixin, Path } from "./facts.js";

/** All that one language tells the shared extractor and linker. docs/languages.md lists the query's captures. */
export interface Dialect {
  /** Also the name of its grammar. */
  id: string;
  extensions: string[];
  /** Concatenated, in this order. */
  queries: URL[];
  syntax: Syntax;
  rules: Rules;
  /** Absent where names are found by namespace and no import names a file. */
  resolver?(project: Project<Detail>): Resolver;
  /** Dialects of one family see each other's symbols. */
  family?: string;
  /** For an extension that two grammars share. */
  readAs?(file: string, text: string): Dialect | undefined;
}

/** A child of a node: its field, or its place among the named children (from the end when negative). */
export type Child = string | number;

/** How to read an expression. `member` and `invoke` take the object and then the name. */
export type Shape =
  | "name"
  | "path"
  | "literal"
  | "nothing"
  | { member: [Child, Child] }
  | { invoke: [Child, Child] }
  | { call: Child }
  | { instance: Child }
  | { inner: Child }
  | ((node: Node, reader: Reader) => Path | undefined);

export interface Reader {
  read(node: Node | null | undefined): Path;
  /** What a local holds, or undefined when there is none of that name. */
  local(name: string, node: Node): Path | undefined;
  /** `this`, or the class itself in static code. */
  self(): Path;
  /** The name of the function that the expression is in. */
  functionName(): string | undefined;
}

export interface Syntax {
  /** By node type. Any other expression is unknown. */
  shapes: Record<string, Shape>;
  /** Words that mean this object, its type, or its supertypes. */
  keywords?: Record<string, "this" | "type" | "super">;
  /** Types that say nothing about a value. */
  untyped?: RegExp;
  /** Generic types that stand for any one of their arguments. */
  unions?: RegExp;
  /** Generic types that stand for their first argument, such as smart pointers. */
  transparent?: RegExp;
  /** Generic types whose first argument has to be unwrapped. */
  wrappers?: RegExp;
  /** Nodes around a declared name that leave its type as it is. */
  declarators?: string[];
  /** Nodes around a definition that are part of it, such as its decorators. */
  envelopes?: string[];
  /** The name that makes a method a constructor. */
  constructorMethod?: string;
  /** Blanks out what the grammar would trip over. Every position must stay as it is. */
  prepare?(text: string): string;
  imports(node: Node): ImportClause[];
  /** The only names that a wildcard import takes from a file. */
  exports?(root: Node, text: string): string[] | undefined;
  exported(name: string, signature: string, holder: string | undefined, node: Node): boolean;
  /** How a `@mixin` is mixed in, where there is more than one way. */
  mixedIn?(node: Node): Mixin[0];
  /** What the query cannot say about a definition. Null leaves it out. */
  describe?(node: Node, name: string, holder: Definition | undefined): Description | null;
}

export interface Description extends Partial<Pick<Definition, "name" | "role" | "static" | "prototype">> {
  body?: Node | null;
  parameters?: Node | null;
  /** The text of the type that it returns or stands for. */
  type?: string;
  /** The text of the type that it belongs to, or `Step.root`. */
  owner?: string;
  alsoInPlace?: true;
  /** The text of a base that stands outside the node, as for an anonymous class. */
  base?: string;
  isConstructor?: boolean;
  /** It writes a property, and so says nothing about what that holds. */
  isSetter?: boolean;
  kind?: "interface" | "enum" | "type";
}

export interface Rules {
  /** A local lives throughout its function, and an assignment may give it another type. */
  dynamic?: boolean;
  /** A variable hides a function of the same name. */
  oneNamespace?: boolean;
  /** A bare name may be a member of the enclosing class. */
  implicitThis?: boolean;
  overloads?: boolean;
  /** Calling a type constructs it. */
  callableTypes?: boolean;
  /** Types of the same name are one type: partial, reopened, or declared in a header. */
  openTypes?: boolean;
  /** A namespace sees those around it (`nested`), only the global one (the default), or none (`sealed`). */
  namespaces?: "nested" | "sealed";
  /** What a module imports can be imported from it. */
  reexports?: boolean;
  /** An earlier base hides the members of a later one, so nothing is certain past a base that is not in the graph. */
  orderedBases?: boolean;
  /** Of the bases at any depth, the shallowest is searched first. */
  shallowestFirst?: boolean;
  /** A mixin's members become the type's own, so a call of the supertype passes over them. */
  copiedMixins?: boolean;
  /** Class methods and instance methods do not see each other. */
  separateStatics?: boolean;
  /** A function that is not exported cannot be called from another file, unless that file includes it. */
  fileLocalFunctions?: boolean;
  /** Only blocks see the locals around them. */
  closedFunctions?: boolean;
  /** Functions are global, and are meant to be declared in a header. */
  headers?: boolean;
}

/** A namespace's key is its parent's key, a slash and its name. The global one is "". */
export interface Resolver {
  /** The namespace that holds the file's top level. The default is the global one. */
  namespaceOf?(file: string): string;
  /** `namespace` is the one in which the import stands. */
  module(module: string, file: string, namespace: string): ResolvedModule | undefined;
  /** The namespace meant by a name that nothing declares, like Rust's `crate`. */
  ambient?(name: string, file: string, namespace: string): string | undefined;
}

export interface ResolvedModule {
  files: string[];
  namespace?: string;
  /** The name that the import binds when it gives none. */
  name?: string;
  guess?: boolean;
}
