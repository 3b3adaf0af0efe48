import { addTo, cached } from "./collections.js";
import { isConstructor, relatedMethods, withConstructors } from "./dispatch.js";
import type { Subject } from "./lookup.js";
import type { CallEdge, Graph, GraphSymbol, Site } from "./types.js";

export interface Hop extends Site {
  /** A symbol's id, or a file's path. */
  from: string;
  to: string;
  how: "calls" | "imports" | "is overridden by" | "contains";
  guess: boolean;
}

/**
 * The shortest chain of calls from one subject to another, or of imports between two files.
 * A chain with no guess in it is preferred to a shorter one with some.
 */
export function findRoute(graph: Graph, from: Subject, to: Subject): Hop[] | undefined {
  const searches = [() => callSearch(graph, from, to)];
  if (from.isFile && to.isFile) searches.unshift(() => importSearch(graph, from, to));
  for (const allowGuesses of [false, true]) {
    for (const search of searches) {
      const route = shortest(search(), allowGuesses);
      if (route) return route;
    }
  }
  return undefined;
}

interface Search {
  starts: string[];
  ends: Set<string>;
  hopsFrom(id: string): Hop[];
}

function shortest({ starts, ends, hopsFrom }: Search, allowGuesses: boolean): Hop[] | undefined {
  const arrivals = new Map<string, Hop | undefined>(starts.map((id) => [id, undefined]));
  for (const id of arrivals.keys()) {
    if (ends.has(id)) {
      const route: Hop[] = [];
      for (let hop = arrivals.get(id); hop; hop = arrivals.get(hop.from)) route.push(hop);
      return route.reverse();
    }
    for (const hop of hopsFrom(id))
      if (!arrivals.has(hop.to) && (allowGuesses || !hop.guess)) arrivals.set(hop.to, hop);
  }
  return undefined;
}

function importSearch(graph: Graph, from: Subject, to: Subject): Search {
  const hopsFrom = (file: string) =>
    graph
      .imports(file)
      .map(({ line, target, guess }): Hop => ({ from: file, to: target, how: "imports", file, line, guess }));
  return { starts: [from.file], ends: new Set([to.file]), hopsFrom };
}

function callSearch(graph: Graph, from: Subject, to: Subject): Search {
  const met = new Map(from.symbols.map((symbol) => [symbol.id, symbol]));
  const callsByFile = new Map<string, Map<string, CallEdge[]>>();
  function callsOf(file: string, id: string) {
    const byCaller = cached(callsByFile, file, () => {
      const index = new Map<string, CallEdge[]>();
      for (const call of graph.callsFrom(file)) addTo(index, call.from?.id ?? file, call);
      return index;
    });
    return byCaller.get(id) ?? [];
  }

  function hopsFrom(id: string): Hop[] {
    const symbol = met.get(id);
    function hop(how: Hop["how"], target: GraphSymbol, guess: boolean, site?: Site): Hop {
      met.set(target.id, target);
      return {
        from: id,
        to: target.id,
        how,
        file: site?.file ?? target.file,
        line: site?.line ?? target.startLine,
        guess,
      };
    }
    const calls = callsOf(symbol?.file ?? id, id).map((call) => hop("calls", call.to, call.guess, call));
    if (!symbol) return calls;
    // Making an object runs its constructor, and a function usually hands on the functions inside it.
    const inside = graph
      .members(symbol)
      .filter((member) =>
        symbol.kind === "class"
          ? isConstructor(member)
          : member.file === symbol.file && symbol.startLine <= member.startLine && member.endLine <= symbol.endLine,
      );
    return [
      ...calls,
      ...[...relatedMethods(graph, symbol, "below")].map(([method, guess]) => hop("is overridden by", method, guess)),
      ...inside.map((member) => hop("contains", member, symbol.kind !== "class")),
    ];
  }
  const starts = from.symbols.map(({ id }) => id);
  const ends = new Set(withConstructors(graph, to.symbols).map(({ id }) => id));
  return { starts: from.isFile ? [from.file, ...starts] : starts, ends, hopsFrom };
}
