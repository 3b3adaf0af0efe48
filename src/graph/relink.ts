import { posix } from "node:path";
import { addTo, cached } from "./collections.js";
import { languageOf } from "./languages/index.js";
import type { FileFacts, FileLinks, Language } from "./languages/language.js";
import { need, watchProject } from "./project.js";
import { encodeParts, partOf, type Store, type StoredFile, type StoredLinks } from "./store.js";

export interface Change extends Pick<Store, "files" | "otherPaths"> {
  dir: string;
  /** The manifests of the previous store whose content is no longer the same. */
  changedManifests: string[];
}

/** Links the files that have no links yet, and those whose links the change can affect. */
export function relink(previous: Store, change: Change): { store: Store; relinked: number } {
  const stale = staleNeeds(previous, change);
  const sharedNeeds = dropStaleValues(new Map(JSON.parse(previous.sharedNeeds.toString())), stale);
  const isAffected = (file: StoredFile) =>
    !file.parts.links || (stale.size > 0 && partOf(file, "needs")?.some((key) => stale.has(key)));

  const affected = new Map<Language, StoredFile[]>();
  for (const file of change.files.values()) {
    if (file.failure === undefined && isAffected(file)) addTo(affected, languageOf(file.path) as Language, file);
  }

  const watched = watchProject(change.dir, change);
  const files = new Map(change.files);
  let relinked = 0;
  for (const [language, candidates] of affected) {
    const link = language.link(watched.project);
    for (const file of candidates) {
      const { value, needs } = watched.watch(() => link(file.path, watched.project.facts(file.path) as FileFacts));
      files.set(file.path, withLinks(file, value, needs));
    }
    relinked += candidates.length;
  }

  const changed = new Set(change.changedManifests);
  const unchanged = previous.manifests.filter(([path]) => !changed.has(path));
  const store: Store = {
    files,
    otherPaths: change.otherPaths,
    manifests: [...new Map([...unchanged, ...watched.manifests])],
    sharedNeeds: Buffer.from(JSON.stringify([...new Map([...sharedNeeds, ...watched.sharedNeeds])])),
  };
  return { store, relinked };
}

function staleNeeds(previous: Store, { files, otherPaths, changedManifests }: Change): Set<number> {
  const stale = new Set(changedManifests.map((path) => need("manifest", path)));
  if (previous.files.size === 0) return stale;
  const allPaths = (store: Pick<Store, "files" | "otherPaths">) => [...store.files.keys(), ...store.otherPaths];
  for (const path of inOnlyOne(allPaths(previous), allPaths({ files, otherPaths }))) {
    stale.add(need("path", path));
    stale.add(need("fileName", posix.basename(path)));
    stale.add(need("anyPath"));
  }
  for (const path of new Set([...previous.files.keys(), ...files.keys()])) {
    const [before, after] = [previous.files.get(path), files.get(path)];
    if (before?.hash === after?.hash && before?.outline === after?.outline) continue;
    if (before?.outline !== after?.outline) stale.add(need("outline", path));
    for (const name of inOnlyOne(partOf(before, "names") ?? [], partOf(after, "names") ?? [])) {
      stale.add(need("name", name));
    }
  }
  return stale;
}

function inOnlyOne(first: string[], second: string[]): string[] {
  const [inFirst, inSecond] = [new Set(first), new Set(second)];
  return [...first.filter((item) => !inSecond.has(item)), ...second.filter((item) => !inFirst.has(item))];
}

/** A shared value that consulted something stale is stale too, and is added to `stale`. Returns the others. */
function dropStaleValues(sharedNeeds: Map<string, number[]>, stale: Set<number>): Map<string, number[]> {
  for (let before = -1; before !== sharedNeeds.size; ) {
    before = sharedNeeds.size;
    for (const [key, needs] of sharedNeeds) {
      if (!needs.some((each) => stale.has(each))) continue;
      stale.add(need("shared", key));
      sharedNeeds.delete(key);
    }
  }
  return sharedNeeds;
}

function withLinks(
  file: StoredFile,
  { imports, calls, inherits, owners = [] }: FileLinks,
  needs: number[],
): StoredFile {
  const targets = new Map<string, { index: number; depends: boolean }>();
  function target(path: string, depends: boolean) {
    const entry = cached(targets, path, () => ({ index: targets.size, depends }));
    entry.depends ||= depends;
    return entry.index;
  }
  const links: StoredLinks = {
    imports: imports.map((edge) => [edge.specifier, edge.line, target(edge.target, true), +edge.guess]),
    calls: calls.map(({ from = -1, to, line, guess }) => [from, target(to.file, !guess), to.symbol, line, +guess]),
    inherits: inherits.map(({ from, to, guess }) => [from, target(to.file, !guess), to.symbol, +guess]),
    owners: owners.map(({ from, to }) => [from, target(to.file, false), to.symbol]),
  };
  const parts = encodeParts({ links, targets: [...targets].map(([path, { depends }]) => [path, +depends]), needs });
  return {
    ...file,
    counts: { ...file.counts, imports: imports.length, calls: calls.length },
    parts: { ...file.parts, ...parts },
  };
}
