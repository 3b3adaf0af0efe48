import { isTestPath } from "../repo/paths.js";
import { addTo, cached, compareText, once } from "./collections.js";
import { findNearDuplicates } from "./near-duplicates.js";
import { indexNames } from "./project.js";
import { findSharedNames } from "./shared-names.js";
import { partOf, type Store, type StoredFile } from "./store.js";
import type { CallEdge, Graph, GraphSymbol, ImportEdge, InheritanceEdge } from "./types.js";

interface Edges {
  imports: ImportEdge[];
  calls: CallEdge[];
  inherits: InheritanceEdge[];
}

const noEdges = (): Edges => ({ imports: [], calls: [], inherits: [] });

/** Answers queries from a store, decoding each file's parts when they are first needed. */
export function viewOf({ files }: Store): Graph {
  const parsed = [...files.values()].filter(({ failure }) => failure === undefined);
  const symbolCache = new Map<string, GraphSymbol[]>();
  const outgoingCache = new Map<string, Edges>();
  const declarers = once(() => indexNames(files));
  const referrers = once(() => indexReferrers(parsed));
  // Edges by their target, then by their source: filled as each source is decoded, so no file is scanned twice.
  const arrivals = new Map<string, Map<string, Edges>>();

  const symbols = (file: string) => cached(symbolCache, file, () => symbolsOf(files.get(file)));

  function outgoing(file: string): Edges {
    return cached(outgoingCache, file, () => {
      const edges = noEdges();
      const links = partOf(files.get(file), "links");
      if (!links) return edges;
      const targets = (partOf(files.get(file), "targets") ?? []).map(([path]) => {
        const arriving = noEdges();
        cached(arrivals, path, () => new Map()).set(file, arriving);
        return { path, arriving };
      });
      const pathOf = (target: number) => targets[target]?.path as string;
      function add<Kind extends keyof Edges>(kind: Kind, target: number, edge: Edges[Kind][number]) {
        for (const list of [edges, targets[target]?.arriving as Edges]) (list[kind] as unknown[]).push(edge);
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
      return edges;
    });
  }

  function incoming(file: string): Edges[] {
    return (referrers().get(file) ?? []).map(({ path }) => {
      outgoing(path);
      return arrivals.get(file)?.get(path) as Edges;
    });
  }

  function find(query: string): GraphSymbol[] {
    if (files.has(query)) return symbols(query);
    // A path may hold a `#`, and so may the name of a private member.
    for (let at = query.indexOf("#"); at >= 0; at = query.indexOf("#", at + 1)) {
      if (!files.has(query.slice(0, at))) continue;
      const inFile = symbols(query.slice(0, at));
      const exact = inFile.filter(({ id }) => id === query || id.startsWith(`${query}~`));
      return exact.length > 0 ? exact : inFile.filter((symbol) => isCalled(symbol, query.slice(at + 1)));
    }
    const names = new Set([query, query.slice(query.lastIndexOf(".") + 1)]);
    const candidates = new Set([...names].flatMap((name) => declarers().get(name) ?? []));
    return [...candidates].sort().flatMap((file) => symbols(file).filter((symbol) => isCalled(symbol, query)));
  }

  function impact(changed: string[], maxDistance = Number.POSITIVE_INFINITY) {
    const seen = new Set(changed);
    const reached: { file: string; distance: number }[] = [];
    for (let frontier = [...seen], distance = 1; frontier.length > 0 && distance <= maxDistance; distance++) {
      const next: string[] = [];
      for (const { path, depends } of frontier.flatMap((file) => referrers().get(file) ?? [])) {
        if (!depends || seen.has(path)) continue;
        seen.add(path);
        next.push(path);
      }
      frontier = next.sort();
      for (const file of frontier) reached.push({ file, distance });
    }
    return reached;
  }

  const production = () => parsed.filter(({ path }) => !isTestPath(path));
  return {
    files: () => parsed.map(({ path }) => path),
    failures: () =>
      [...files.values()].flatMap(({ path, failure }) =>
        failure === undefined ? [] : { file: path, reason: failure },
      ),
    symbols,
    find,
    imports: (file) => outgoing(file).imports,
    importers: (file) => incoming(file).flatMap(({ imports }) => imports),
    callsFrom: (file) => outgoing(file).calls,
    callsInto: (file) => incoming(file).flatMap(({ calls }) => calls),
    supertypes: ({ file, id }) => outgoing(file).inherits.filter(({ subtype }) => subtype.id === id),
    subtypes: ({ file, id }) =>
      incoming(file).flatMap(({ inherits }) => inherits.filter(({ supertype }) => supertype.id === id)),
    impact,
    testsFor: (changed) =>
      [...[...new Set(changed)].sort(compareText).map((file) => ({ file, distance: 0 })), ...impact(changed)].filter(
        ({ file }) => files.has(file) && isTestPath(file),
      ),
    nearDuplicates: once(() =>
      findNearDuplicates(
        production().map((file) => ({ file: file.path, fingerprints: partOf(file, "fingerprints") ?? [] })),
        symbols,
      ),
    ),
    sharedNames: once(() =>
      findSharedNames(production().map((file) => ({ file: file.path, uses: partOf(file, "nameUses") ?? [] }))),
    ),
  };
}

function qualifiedName({ container, name }: Pick<GraphSymbol, "container" | "name">): string {
  return container ? `${container}.${name}` : name;
}

function isCalled(symbol: GraphSymbol, name: string): boolean {
  return `.${qualifiedName(symbol)}`.endsWith(`.${name}`);
}

function symbolsOf(file: StoredFile | undefined): GraphSymbol[] {
  if (!file) return [];
  const seen = new Map<string, number>();
  return (partOf(file, "symbols") ?? []).map((fact) => {
    const name = qualifiedName(fact);
    const count = (seen.get(name) ?? 0) + 1;
    seen.set(name, count);
    return { id: `${file.path}#${name}${count > 1 ? `~${count}` : ""}`, file: file.path, ...fact };
  });
}

function indexReferrers(files: StoredFile[]): Map<string, { path: string; depends: boolean }[]> {
  const referrers = new Map<string, { path: string; depends: boolean }[]>();
  for (const file of files) {
    for (const [target, depends] of partOf(file, "targets") ?? []) {
      addTo(referrers, target, { path: file.path, depends: !!depends });
    }
  }
  return referrers;
}
