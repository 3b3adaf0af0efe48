import { hashContent } from "../../src/contract/hash.js";
import { buildGraph } from "../../src/graph/index.js";
import type { Graph } from "../../src/graph/types.js";
import { makeFolder } from "../support/folders.js";

export type Files = Record<string, string | Uint8Array>;

export function graphOf(files: Files, cacheDir = makeFolder()) {
  const listed = Object.entries(files).map(([path, content]) => ({ path, hash: hashContent(content) }));
  return buildGraph({ dir: makeFolder(files), files: listed }, { cacheDir });
}

/** Each call as `line target`, with `?` after a guess. */
export function callsIn(graph: Graph, file: string) {
  return graph.callsFrom(file).map(({ line, to, guess }) => `${line} ${to.id}${guess ? "?" : ""}`);
}

export function importsOf(graph: Graph, file: string) {
  return graph.imports(file).map(({ specifier, target, guess }) => `${specifier} ${target}${guess ? "?" : ""}`);
}

export function everythingIn(graph: Graph) {
  return graph.files().map((file) => {
    const symbols = graph.symbols(file);
    return [symbols, graph.imports(file), graph.callsFrom(file), symbols.map((symbol) => graph.supertypes(symbol))];
  });
}
