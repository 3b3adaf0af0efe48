import type { SymbolFact } from "../types.js";

/** Teaches the graph one language. `Detail` is whatever `link` needs to know about a file, as plain JSON. */
export interface Language<Detail = unknown> {
  id: string;
  extensions: string[];
  /**
   * Runs in a child process, and depends on nothing but its arguments, because the result is cached by content.
   * Throws a `SyntaxError` for a file of which nothing parses.
   */
  extract(file: string, text: string): Promise<FileFacts<Detail>>;
  /** Called once a build. Returns the function that resolves one file's references. */
  link(project: Project<Detail>): (file: string, facts: FileFacts<Detail>) => FileLinks;
  /**
   * The part of a file's facts that other files' links can depend on, as JSON. Only the files that consulted what
   * changed are relinked, so `link` must keep nothing from the project between files, except through `project.shared`.
   */
  outline(facts: FileFacts<Detail>): unknown;
}

export interface FileFacts<Detail = unknown> {
  symbols: SymbolFact[];
  detail: Detail;
}

export interface Project<Detail = unknown> {
  /** Every path in the snapshot, in any language. */
  paths: ReadonlySet<string>;
  /** Undefined for a file that was not parsed. */
  facts(file: string): FileFacts<Detail> | undefined;
  /** For manifests: go.mod, tsconfig.json, Cargo.toml. */
  read(file: string): string | undefined;
  /** The paths that end in this file name. */
  pathsNamed(fileName: string): string[];
  /** The parsed files, in any language, that have a symbol of this name. */
  declaring(name: string): ReadonlySet<string>;
  /** Computes a value once a build. Each file that asks for it depends on whatever `compute` consulted. */
  shared<T>(key: string, compute: () => T): T;
}

/** `symbol` is an index into that file's `symbols`. */
export interface SymbolRef {
  file: string;
  symbol: number;
}

/** References that stay inside the repository. `from` is an index into this file's `symbols`. */
export interface FileLinks {
  imports: { specifier: string; line: number; target: string; guess: boolean }[];
  calls: { from?: number; to: SymbolRef; line: number; guess: boolean }[];
  inherits: { from: number; to: SymbolRef; guess: boolean }[];
  /** The types of the methods that are written outside them. */
  owners?: { from: number; to: SymbolRef }[];
}
