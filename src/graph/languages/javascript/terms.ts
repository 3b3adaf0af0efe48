// What a file says about its values, in a form that can be cached by content and evaluated once all files are known.

/** An index into a file's `terms`. */
export type Ref = number;

/** Names of types start with a colon, because a type and a value may share a name. */
export type Members = Record<string, Ref>;

export const typeKey = (name: string) => `:${name}`;
/** The members that stand for a type's call, construct and index signatures. */
export const [callKey, constructKey, indexKey] = ["()", "new()", "[]"];

export type Term =
  | ["unknown"]
  /** A primitive, or something of the platform or of a dependency. Its methods are never guessed. */
  | ["foreign"]
  /** The return type `this`. */
  | ["receiver"]
  | ["symbol", index: number]
  | ["global", name: string]
  | ["module", specifier: string]
  | ["import", specifier: string, name: string]
  | ["member", of: Ref, name: string]
  | ["parameter", of: Ref, position: number]
  | [Operation, of: Ref]
  | [Container, of: Ref]
  | ["function", returns: Ref, parameters: Ref[]]
  /** Also a spread, an intersection or a merged declaration: what `members` lacks is sought in `bases`, in order. */
  | ["object", members: Members, bases: Ref[]]
  | ["union", of: Ref[]];

/**
 * `type` is a name used as a type: an instance if it names a class, and otherwise itself.
 * `second` is the element at index 1, which in a map's entry is the value.
 */
export type Operation = "result" | "new" | "type" | "element" | "second" | "awaited";
export type Container = "list" | "map" | "entry" | "promise";

/** Every file's terms start with these. */
export const [unknown, foreign, receiver] = [0, 1, 2];

/** What is known of one symbol. Classes, constructor functions and objects all gain members by assignment. */
export interface Declaration {
  is: Ref;
  statics?: Members;
  instance?: Members;
  /** What it extends. */
  base?: Ref;
}

export interface ScriptDetail {
  terms: Term[];
  /** The terms before this index are all that other files can reach. */
  reachableTerms: number;
  /** One for each symbol. */
  declarations: Declaration[];
  exports: Members;
  /** The specifiers of `export * from`. */
  starExports: string[];
  /** What `module.exports` or `export =` was set to. */
  main?: Ref;
  /** A `script` neither imports nor exports, so its top level is global. */
  format: "esm" | "commonjs" | "script";
  imports: [specifier: string, line: number][];
  /** `from` is -1 at the top level. */
  calls: [from: number, callee: Ref, line: number][];
  /** Arguments that may be functions, which the callee would call. */
  handovers: [from: number, argument: Ref, line: number][];
  inherits: [from: number, supertype: Ref][];
}
