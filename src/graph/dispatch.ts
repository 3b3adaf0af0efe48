// A call of an interface's or base class's method may run any method that overrides it.
import type { Graph, GraphSymbol } from "./types.js";

/** The methods of the same name in the types above, or below, the one that holds `method`. */
export function relatedMethods(graph: Graph, method: GraphSymbol, direction: "above" | "below"): GraphSymbol[] {
  if (method.kind !== "method" || method.name === "constructor") return [];
  const holderName = method.container?.split(".").at(-1);
  const holders = graph.symbols(method.file).filter(({ name }) => name === holderName);
  const types = new Set(holders);
  for (const type of types) {
    if (direction === "above") for (const { supertype } of graph.supertypes(type)) types.add(supertype);
    else for (const { subtype } of graph.subtypes(type)) types.add(subtype);
  }
  return [...types]
    .slice(holders.length)
    .flatMap((type) => membersOf(graph, type).filter(({ name }) => name === method.name));
}

export function membersOf(graph: Graph, type: GraphSymbol): GraphSymbol[] {
  return graph.symbols(type.file).filter(({ container }) => container?.split(".").at(-1) === type.name);
}
