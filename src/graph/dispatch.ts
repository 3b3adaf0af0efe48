// A call of an interface's or base class's method may run any method that overrides it.
import type { Graph, GraphSymbol } from "./types.js";

/** The methods of the same name in the types above, or below, the one that holds `method`. True marks a guess. */
export function relatedMethods(graph: Graph, method: GraphSymbol, direction: "above" | "below") {
  const related = new Map<GraphSymbol, boolean>();
  const holder = isDispatched(method) ? graph.holder(method) : undefined;
  if (!holder) return related;
  const types = new Map([[holder, false]]);
  for (const allowGuesses of [false, true]) {
    for (const type of types.keys()) {
      for (const edge of direction === "above" ? graph.supertypes(type) : graph.subtypes(type)) {
        const next = direction === "above" ? edge.supertype : edge.subtype;
        if (!types.has(next) && (allowGuesses || !edge.guess)) types.set(next, allowGuesses);
      }
    }
  }
  types.delete(holder);
  for (const [type, guess] of types) {
    for (const member of graph.members(type)) {
      if (member.name === method.name && isDispatched(member)) related.set(member, guess);
    }
  }
  return related;
}

/** The symbols, with the constructors of those that are classes: making an object is a call of either. */
export function withConstructors(graph: Graph, symbols: GraphSymbol[]): GraphSymbol[] {
  return symbols.flatMap((symbol) => [symbol, ...graph.members(symbol).filter(isConstructor)]);
}

export function isConstructor({ file, name, kind, container }: GraphSymbol): boolean {
  if (kind !== "method") return false;
  if (/\.(java|kts?|cs|cc|cpp|cxx|h|hh|hpp|hxx)$/.test(file)) return name === container;
  return /\.(rb|rake)$/.test(file) ? name === "initialize" : /^(constructor|__init__|__construct)$/.test(name);
}

function isDispatched(symbol: GraphSymbol): boolean {
  return symbol.kind === "method" && !isConstructor(symbol) && !/(^|\s)static\s[^=(]*\(/.test(symbol.signature);
}
