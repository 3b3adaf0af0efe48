/**
 * An expression, reduced to what names its value: steps joined by dots, with locals already replaced by what they
 * hold. After `repo = Repo()`, the callee of `repo.save()` is `Repo.().save`. A step is a name, one of `Step`, or
 * `#n` for the type that definition `n` is or extends.
 */
export type Path = string;

export const Step = {
  /** A value that could be anything. */
  unknown: "?",
  /** A value that is not of the repository's types, such as a literal. */
  outside: "~",
  /** The global namespace. */
  root: "/",
  call: "()",
  instance: "!",
  /** The same object, seen from its supertypes. */
  super: "^",
  /** Into and out of a container such as Rust's `Option`. `unwrap` may be followed by the method that does it. */
  wrap: "+",
  unwrap: "-",
} as const;

/** The name under which a type holds its constructors. */
export const constructorName = "<new>";

/** `scope` and `parent` are indexes into `definitions`, or this for the file itself. */
export const fileScope = -1;

export interface Definition {
  name: string;
  /** An `extension` adds members to a type declared elsewhere, like Rust's `impl`. */
  role: "function" | "type" | "alias" | "variable" | "namespace" | "extension";
  parent: number;
  /** Index into the file's symbols. Fields, packages and anonymous classes have none. */
  symbol?: number;
  /** What a variable holds, a function returns or an alias stands for. */
  value?: Path;
  /** Where `value` was written, for a field that is set in a method. */
  valueScope?: number;
  /** The type that it belongs to, when it is written outside that type. */
  owner?: Path;
  /** It can also be named where it is written, like an extension method. */
  alsoInPlace?: true;
  bases?: Path[];
  /** In the order in which they are searched. */
  mixins?: Mixin[];
  /** Least and most arguments, in languages with overloads. */
  arity?: [number, number];
  /** A signature whose body is elsewhere. */
  prototype?: true;
  /** Called on the class and not on its instances, in languages that keep the two apart, or in C#'s extensions. */
  static?: true;
}

/** Searched before the type's bases, before the type itself, or only for calls on the class. */
export type Mixin = [how: "included" | "prepended" | "static", path: Path];

export interface ImportClause {
  /** As the graph shows it. */
  specifier: string;
  /** A module or file, for the language's resolver to find. */
  module?: string;
  /** Followed from `module`, or else from where the import stands. */
  path?: Path;
  /** The name it binds, or `*` for all members. */
  as?: string;
  /** It holds in every file, like C#'s `global using`. */
  everywhere?: true;
  /** It only binds a name: another clause gives the edge. */
  silent?: true;
}

export interface Import extends ImportClause {
  scope: number;
  line: number;
}

/** `argumentCount` is -1 when it is not known or not needed. */
export type Call = [scope: number, line: number, argumentCount: number, callee: Path];

export interface Detail {
  definitions: Definition[];
  imports: Import[];
  calls: Call[];
  /** The only names that a wildcard import takes, like Python's `__all__`. */
  exports?: string[];
  /** The name of its package, where the folder and not that name says which package it is. */
  package?: string;
}
