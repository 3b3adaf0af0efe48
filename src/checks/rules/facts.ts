/** What the rules know about one file, in the same terms for every language. Plain JSON, cached by content. */
export type Facts = OwnFacts & SharedFacts;

/** What is needed only to check the file itself. */
export interface OwnFacts {
  /** Calls whose callee may be defined in the repository. */
  calls: CallFact[];
  /** Imported names and reads of members, each once. */
  uses: Use[];
  /** Every module that the file needs in order to load. */
  requires: { specifier: string; at: Span }[];
}

/** What the checks of other files can depend on. */
export interface SharedFacts {
  definitions: Definition[];
  module: ModuleFacts;
  /** Member names that are assigned on something other than `this`, and so may replace any method of that name. */
  assigned: string[];
  /** Member names that are added to another module from here. */
  patched: string[];
  /** Every member name that the file defines in any way. */
  defined: string[];
  strings: StringFacts;
}

/** Offsets into the decoded text. */
export interface Span {
  start: number;
  end: number;
}

/** `null` stands for a name that exists and whose value is not known. Read it with `Object.hasOwn`. */
export type Table = Record<string, Reference | null>;

/** A definition in this file or another module, then members of it. */
export type Reference = ({ definition: number } | { module: string }) & { path: string[] };

/** The step in a path from a class to an instance of it. */
export const instanceStep = "()";

export interface ModuleFacts {
  format: "esm" | "commonjs" | "python" | "go";
  exports: Table;
  /** What `module.exports` is, when that is not an object literal. */
  whole?: Reference | null;
  /** Modules whose names it passes on. */
  stars: string[];
  /** True when it may have names that are not listed. */
  open: boolean;
}

export type Definition = Callable | Container;

export interface Callable {
  kind: "function";
  name: string;
  start: number;
  end: number;
  /** In Go, the line by which the graph knows it. */
  line?: number;
  /** Without `self`, `cls` or `this`. */
  params: Param[];
  /** Takes any number of further arguments. */
  rest: boolean;
  anyKeyword?: boolean;
  async?: boolean;
  /** A Python `__init__`, which goes by the name of its class. */
  constructs?: boolean;
  /** Has no real body, so it stands for another function. */
  stub?: boolean;
  /** All that it awaits or throws is in a `try` that has a handler. */
  catches?: boolean;
  /** A number is the length of the tuple that it always returns. */
  result: "nothing" | "value" | number;
}

export interface Param {
  name: string;
  optional?: boolean;
  /** The body is sure to throw or compute nonsense when it is undefined. */
  needed?: boolean;
  only?: "keyword" | "position";
  /** All that it reads of an options object. */
  keys?: string[];
}

export interface Container {
  kind: "class" | "object";
  name: string;
  start: number;
  members: Table;
  /** Members of its instances. The constructor is `constructor` in every language. */
  instance: Table;
  bases: (Reference | null)[];
  open: boolean;
}

export interface CallFact {
  /** In Go, only the callee's name: the graph links it. */
  callee: Reference | string;
  at: Span;
  /** In Go, the line of the callee's name. */
  line?: number;
  args: Argument[];
  /** Spreads a list or dictionary, so `args` may be incomplete. */
  spread?: boolean;
  /** What becomes of the result. */
  use: "dropped" | "tested" | "operand" | "assigned" | "other" | { member: string } | { unpacked: number };
  /** In the guarded block of a `try` that has a handler. */
  tried?: boolean;
  inAsync?: boolean;
}

export interface Argument {
  /** The variable or property that is passed. */
  name?: string;
  keyword?: string;
  /** Of an object literal. */
  keys?: string[];
}

export interface Use {
  reference: Reference;
  at: Span;
  how: "imported" | "called" | "tested" | "read" | "re-exported";
  /** The code is ready for it to be absent. */
  guarded?: boolean;
}

export interface StringFacts {
  /** Word-like strings, other than those in `compared`. */
  written: string[];
  given: NamedString[];
  compared: NamedString[];
}

/** `subject` is the variable or property that holds the value, or `eventSubject`. */
export interface NamedString {
  subject: string;
  value: string;
  at: Span;
}

export const eventSubject = "(event)";

export function newTable(): Table {
  return Object.create(null);
}

export function extend(reference: Reference | null, ...steps: string[]): Reference | null {
  return reference && { ...reference, path: [...reference.path, ...steps] };
}

export function spanOf({ start, end }: Span): Span {
  return { start, end };
}

/** Keeps the first use of each kind of each name: one mistake, however often it is repeated, needs one fix. */
export function distinctUses(uses: Use[]): Use[] {
  const first = new Map<string, Use>();
  for (const use of uses) {
    const { reference } = use;
    const key = `${"module" in reference ? reference.module : reference.definition} ${reference.path} ${use.how}`;
    if (!first.has(key)) first.set(key, use);
  }
  return [...first.values()];
}
