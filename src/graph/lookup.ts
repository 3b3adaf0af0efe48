import { posix } from "node:path";
import { UsageError } from "../contract/errors.js";
import type { Graph, GraphSymbol } from "./types.js";

/** What a query names: a whole file, or one symbol with its overloads. */
export interface Subject {
  file: string;
  /** The file's path, or the symbol's id. */
  id: string;
  symbols: GraphSymbol[];
  isFile: boolean;
}

const mostListed = 10;

/** Throws a `UsageError` that lists the choices when the query names nothing, or more than one thing. */
export function lookUp(graph: Graph, written: string): Subject {
  const query = written.replaceAll("\\", "/").replace(/^\.\//, "");
  const files = graph.files();
  if (files.includes(query)) return { file: query, id: query, symbols: graph.symbols(query), isFile: true };

  const found = graph.find(query);
  const values = found.filter(({ kind }) => kind !== "interface" && kind !== "type");
  const symbols = values.length > 0 ? values : found;
  const choices = new Map(symbols.toReversed().map((symbol) => [symbol.id.replace(/~\d+$/, ""), symbol]));
  const [first] = symbols;
  if (first && choices.size === 1) return { file: first.file, id: first.id, symbols, isFile: false };
  if (first) {
    const listed = [...choices].reverse().map(([id, { kind, startLine }]) => `${id} (${kind}, line ${startLine})`);
    throw new UsageError(`"${written}" names ${choices.size} symbols.`, `Use one of:${listOf(listed)}`);
  }

  const failure = graph.failures().find(({ file }) => query === file || query.startsWith(`${file}#`));
  if (failure) throw new UsageError(`${failure.file} is not in the graph: ${failure.reason}.`, "Search it as text.");
  const similar = similarTo(graph, query);
  const remedy = "Give a name, Class.method, path/to/file#name, or a source file's path from the repository's root.";
  throw new UsageError(
    `No symbol or file "${written}" is in the graph.`,
    similar.length > 0 ? `Did you mean:${listOf(similar)}` : remedy,
  );
}

function similarTo(graph: Graph, query: string): string[] {
  const files = graph.files().filter((file) => posix.basename(file) === posix.basename(query));
  const name = query.split(/[#.:]/).at(-1)?.toLowerCase() ?? "";
  if (files.length > 0 || name.length < 3) return files;
  const symbols = graph.files().flatMap((file) => graph.symbols(file));
  return symbols.filter((symbol) => symbol.name.toLowerCase().startsWith(name)).map(({ id }) => id);
}

function listOf(items: string[]): string {
  const rest = items.length > mostListed ? [`and ${items.length - mostListed} more`] : [];
  return [...items.slice(0, mostListed), ...rest].map((item) => `\n  ${item}`).join("");
}
