/** A map of the repository's code. Every query is synchronous and returns results in a stable order. */
export interface Graph {
  /** The files that were parsed. */
  files(): string[];
  /** Files in a known language that could not be parsed. Each costs only itself. */
  failures(): { file: string; reason: string }[];
  symbols(file: string): GraphSymbol[];
  /** By `name`, `Class.method`, `path/to/file#name` or `path/to/file`. */
  find(query: string): GraphSymbol[];
  imports(file: string): ImportEdge[];
  importers(file: string): ImportEdge[];
  /** Calls made in this file to symbols of the repository. */
  callsFrom(file: string): CallEdge[];
  /** Calls from anywhere to this file's symbols. */
  callsInto(file: string): CallEdge[];
  supertypes(symbol: GraphSymbol): InheritanceEdge[];
  subtypes(symbol: GraphSymbol): InheritanceEdge[];
  /** The type, object or function that a symbol belongs to, which may be in another file. */
  holder(symbol: GraphSymbol): GraphSymbol | undefined;
  members(holder: GraphSymbol): GraphSymbol[];
  /** Files that depend on these, directly or not, nearest first. */
  impact(files: string[], maxDistance?: number): { file: string; distance: number }[];
  /** Test files that reach these, nearest first. The search ends at the distance where it has found `enough`. */
  testsFor(files: string[], enough?: number): { file: string; distance: number }[];
  /** Functions that are nearly, and not exactly, the same. Most alike first. */
  nearDuplicates(): { a: GraphSymbol; b: GraphSymbol; similarity: number }[];
  /** Names written in one file and read in another: events, keys, environment variables, tables, fields. */
  sharedNames(): { name: string; kind?: NameKind; writers: Site[]; readers: Site[] }[];
}

export interface Site {
  file: string;
  line: number;
}

export type NameKind = "event" | "table" | "environment" | "key" | "field";

export type SymbolKind = "function" | "method" | "class" | "interface" | "type" | "enum" | "variable" | "module";

export interface SymbolFact {
  name: string;
  kind: SymbolKind;
  /** The class, type, object or function that holds it. */
  container?: string;
  startLine: number;
  endLine: number;
  /** The first line of its doc comment, when that stands above it. */
  docLine?: number;
  /** The declaration without its body, on one line. */
  signature: string;
  /** In TypeScript, the signatures after the first. Other languages have a symbol for each. */
  overloads?: string[];
  exported: boolean;
}

export interface GraphSymbol extends SymbolFact {
  /** `file#Container.name`, with a suffix where that is not unique. */
  id: string;
  file: string;
}

export interface ImportEdge extends Site {
  specifier: string;
  target: string;
  guess: boolean;
}

export interface CallEdge extends Site {
  /** Undefined for a call at the top level of the file. */
  from?: GraphSymbol;
  to: GraphSymbol;
  /** True when it was matched by name alone. */
  guess: boolean;
}

export interface InheritanceEdge {
  subtype: GraphSymbol;
  supertype: GraphSymbol;
  guess: boolean;
}
