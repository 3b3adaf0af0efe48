import { isTestPath } from "../repo/paths.js";
import { addTo, cached, once } from "./collections.js";
import { edgesOf } from "./edges.js";
import { findNearDuplicates } from "./near-duplicates.js";
import { indexNames } from "./project.js";
import { findSharedNames } from "./shared-names.js";
import { partOf, type Store, type StoredFile } from "./store.js";
import type { Graph, GraphSymbol } from "./types.js";

/** Answers queries from a store, decoding each file's parts when they are first needed. */
export function viewOf({ files }: Store): Graph {
  const parsed = [...files.values()].filter(({ failure }) => failure === undefined);
  const symbolCache = new Map<string, GraphSymbol[]>();
  const holderCache = new Map<string, Map<GraphSymbol, GraphSymbol>>();
  const memberCache = new Map<string, Map<GraphSymbol, GraphSymbol[]>>();
  const declarers = once(() => indexNames(files));
  const tests = once(() => new Set([...files.keys()].filter(isTestPath)));
  const symbols = (file: string) => cached(symbolCache, file, () => symbolsOf(files.get(file)));
  const { outgoing, incoming, dependents } = edgesOf(files, symbols);

  function holdersIn(file: string) {
    return cached(holderCache, file, () => {
      const holders = holdersByName(symbols(file));
      for (const { member, holder } of outgoing(file).owners) holders.set(member, holder);
      return holders;
    });
  }

  function membersIn(file: string) {
    return cached(memberCache, file, () => {
      const members = new Map<GraphSymbol, GraphSymbol[]>();
      for (const [member, holder] of holdersIn(file)) addTo(members, holder, member);
      for (const { member, holder } of incoming(file).owners) if (member.file !== file) addTo(members, holder, member);
      return members;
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

  /** The changed files, then those that depend on them, one distance at a time. */
  function* rings(changed: string[]) {
    const seen = new Set(changed);
    for (let ring = [...seen].sort(), distance = 0; ring.length > 0; distance++) {
      yield { ring, distance };
      const next: string[] = [];
      for (const path of ring.flatMap(dependents)) {
        if (!seen.has(path)) next.push(path);
        seen.add(path);
      }
      ring = next.sort();
    }
  }

  function impact(changed: string[], maxDistance = Number.POSITIVE_INFINITY) {
    const reached: { file: string; distance: number }[] = [];
    for (const { ring, distance } of rings(changed)) {
      if (distance > 0) for (const file of ring) reached.push({ file, distance });
      if (distance >= maxDistance) break;
    }
    return reached;
  }

  function testsFor(changed: string[], enough = Number.POSITIVE_INFINITY) {
    const reached: { file: string; distance: number }[] = [];
    for (const { ring, distance } of rings(changed)) {
      for (const file of ring) if (tests().has(file)) reached.push({ file, distance });
      if (reached.length >= Math.min(enough, tests().size)) break;
    }
    return reached;
  }

  /** One part of each file that is not a test, decoded as it is reached. */
  function* inProduction<Name extends "fingerprints" | "nameUses">(name: Name) {
    for (const file of parsed) if (!tests().has(file.path)) yield [file.path, partOf(file, name) ?? []] as const;
  }

  return {
    files: () => parsed.map(({ path }) => path),
    failures: () =>
      [...files.values()].flatMap(({ path, failure }) =>
        failure === undefined ? [] : { file: path, reason: failure },
      ),
    symbols,
    find,
    imports: (file) => outgoing(file).imports,
    importers: (file) => [...incoming(file).imports],
    callsFrom: (file) => outgoing(file).calls,
    callsInto: (file) => [...incoming(file).calls],
    supertypes: ({ file, id }) => outgoing(file).inherits.filter(({ subtype }) => subtype.id === id),
    subtypes: ({ file, id }) => incoming(file).inherits.filter(({ supertype }) => supertype.id === id),
    holder: (symbol) => holdersIn(symbol.file).get(symbol),
    members: (holder) => membersIn(holder.file).get(holder) ?? [],
    impact,
    testsFor,
    nearDuplicates: once(() => findNearDuplicates(inProduction("fingerprints"), symbols)),
    sharedNames: once(() => findSharedNames(inProduction("nameUses"))),
  };
}

/** A container's name means the last symbol of that name above its member, or else the first below. */
function holdersByName(symbols: GraphSymbol[]): Map<GraphSymbol, GraphSymbol> {
  const named = new Map(symbols.toReversed().map((symbol) => [symbol.name, symbol]));
  const holders = new Map<GraphSymbol, GraphSymbol>();
  for (const symbol of symbols) {
    const holder = named.get(symbol.container?.split(".").at(-1) ?? "");
    if (holder && holder !== symbol) holders.set(symbol, holder);
    // A constructor may have the name of its class.
    if (holder?.name !== symbol.name) named.set(symbol.name, symbol);
  }
  return holders;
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
