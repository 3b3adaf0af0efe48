import { addTo, cached, compareText, once } from "./collections.js";
import { partOf, type Store } from "./store.js";
import type { CallEdge, GraphSymbol, ImportEdge, InheritanceEdge } from "./types.js";

interface Edges {
  imports: ImportEdge[];
  calls: CallEdge[];
  inherits: InheritanceEdge[];
  owners: { member: GraphSymbol; holder: GraphSymbol }[];
}

const noEdges = (): Edges => ({ imports: [], calls: [], inherits: [], owners: [] });

/** The edges that leave and reach each file. A file's links are decoded once, when they are first needed. */
export function edgesOf(files: Store["files"], symbols: (file: string) => GraphSymbol[]) {
  const leaving = new Map<string, Edges>();
  /** Filled as each source is decoded, and whole for the files in `gathered`. */
  const arriving = new Map<string, Edges>();
  const gathered = new Set<string>();
  const index = once(() => indexReferrers(files));

  function outgoing(file: string): Edges {
    return cached(leaving, file, () => {
      const edges = noEdges();
      const links = partOf(files.get(file), "links");
      if (!links) return edges;
      const targets = partOf(files.get(file), "targets") ?? [];
      const pathOf = (target: number) => targets[target]?.[0] as string;
      function add<Kind extends keyof Edges>(kind: Kind, target: number, edge: Edges[Kind][number]) {
        for (const list of [edges, cached(arriving, pathOf(target), noEdges)]) (list[kind] as unknown[]).push(edge);
      }
      for (const [specifier, line, target, guess] of links.imports) {
        add("imports", target, { file, line, specifier, target: pathOf(target), guess: !!guess });
      }
      for (const [from, target, symbol, line, guess] of links.calls) {
        const to = symbols(pathOf(target))[symbol];
        if (to) add("calls", target, { file, line, from: symbols(file)[from], to, guess: !!guess });
      }
      for (const [from, target, symbol, guess] of links.inherits) {
        const [subtype, supertype] = [symbols(file)[from], symbols(pathOf(target))[symbol]];
        if (subtype && supertype) add("inherits", target, { subtype, supertype, guess: !!guess });
      }
      for (const [from, target, symbol] of links.owners) {
        const [member, holder] = [symbols(file)[from], symbols(pathOf(target))[symbol]];
        if (member && holder) add("owners", target, { member, holder });
      }
      return edges;
    });
  }

  /** In the order of their sources' paths. */
  function incoming(file: string): Edges {
    const edges = cached(arriving, file, noEdges);
    if (gathered.has(file)) return edges;
    gathered.add(file);
    for (const source of [...dependents(file), ...(index().others.get(file) ?? [])]) outgoing(source);
    edges.imports.sort((a, b) => compareText(a.file, b.file));
    edges.calls.sort((a, b) => compareText(a.file, b.file));
    edges.inherits.sort((a, b) => compareText(a.subtype.file, b.subtype.file));
    edges.owners.sort((a, b) => compareText(a.member.file, b.member.file));
    return edges;
  }

  /** The files that import this one, or are certain to call or extend what it holds. */
  const dependents = (file: string) => index().dependents.get(file) ?? [];
  return { outgoing, incoming, dependents };
}

function indexReferrers(files: Store["files"]) {
  const [dependents, others] = [new Map<string, string[]>(), new Map<string, string[]>()];
  for (const file of files.values()) {
    for (const [target, depends] of partOf(file, "targets") ?? []) {
      addTo(depends ? dependents : others, target, file.path);
    }
  }
  return { dependents, others };
}
