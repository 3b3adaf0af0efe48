import { groupBy } from "../../../contract/lists.js";
import { addTo } from "../../collections.js";
import type { SymbolFact } from "../../types.js";
import type { Project } from "../language.js";
import type { Resolver, Rules } from "./dialect.js";
import { constructorName, type Definition, type Detail, fileScope, type Import, Step } from "./facts.js";

export interface Unit {
  file: string;
  symbols: SymbolFact[];
  detail: Detail;
  /** The key of its top level. */
  namespace: string;
  entries: Entry[];
}

export interface Entry {
  unit: Unit;
  index: number;
  definition: Definition;
  /** The key under which its own members are held. */
  key: string;
}

export interface ImportEntry {
  unit: Unit;
  clause: Import;
}

/** A module that every file reopens is listed only this often, since each use of its name reads the list. */
const mostOpenings = 32;

/** A name with more definitions than this, such as every program's `main`, is sought only in the files at hand. */
export const mostNamesakes = 200;

/** Lists by two keys. */
class Index<T> {
  private readonly outer = new Map<string, Map<string, T[]>>();

  add(key: string, name: string, item: T) {
    const inner = this.outer.get(key) ?? new Map<string, T[]>();
    this.outer.set(key, inner);
    addTo(inner, name, item);
  }

  get(key: string, name: string): T[] {
    return this.outer.get(key)?.get(name) ?? [];
  }

  all(key: string): T[] {
    return [...(this.outer.get(key)?.values() ?? [])].flat();
  }
}

/** Everything that a family of languages declares, by the key of what holds it. */
export class Table {
  readonly units = new Map<string, Unit>();
  readonly members = new Index<Entry>();
  /** By `importKey`, and then by the name bound or `*`. */
  readonly imports = new Index<ImportEntry>();
  readonly namespaces = new Set<string>();
  /** The files whose top level a namespace is. */
  readonly unitsOf = new Map<string, Unit[]>();
  /** The definitions that give a type its bases. */
  readonly parts = new Map<string, Entry[]>();
  readonly methodsByName = new Map<string, Entry[]>();
  /** Written outside the type that they belong to, and not yet filed under it. */
  readonly detached: Entry[] = [];
  private readonly byFile = new WeakMap<Entry[], Map<string, Entry[]>>();

  constructor(
    project: Project<Detail>,
    extensions: string[],
    readonly rules: Rules,
    readonly resolver: Resolver | undefined,
  ) {
    for (const file of project.paths) {
      const facts = extensions.some((extension) => file.endsWith(extension)) && project.facts(file);
      if (!facts) continue;
      const unit: Unit = { file, ...facts, namespace: resolver?.namespaceOf?.(file) ?? "", entries: [] };
      this.units.set(file, unit);
      addTo(this.unitsOf, unit.namespace, unit);
      this.addNamespace(unit.namespace);
      for (const definition of unit.detail.definitions) this.addDefinition(unit, definition);
      for (const clause of unit.detail.imports) this.addImport(unit, clause);
    }
  }

  keyOf(unit: Unit, scope: number): string {
    return unit.entries[scope]?.key ?? unit.namespace;
  }

  /** Where imports are re-exported they belong to the namespace, and otherwise to the file. */
  importKey(unit: Unit, scope: number): string {
    return this.rules.reexports ? this.keyOf(unit, scope) : `${unit.file}@${scope}`;
  }

  namespaceAround(unit: Unit, scope: number): string {
    let entry = unit.entries[scope];
    while (entry && entry.definition.role !== "namespace") entry = unit.entries[entry.definition.parent];
    return entry?.key ?? unit.namespace;
  }

  addMember(holder: string, entry: Entry) {
    const { name, role } = entry.definition;
    const known = this.members.get(holder, name);
    const isReopened = role === "type" && known.length >= mostOpenings && known.at(-1)?.key === entry.key;
    if (!isReopened) this.members.add(holder, name, entry);
  }

  /** Those of these definitions that are in these files. */
  inFiles(found: Entry[], files: Iterable<string>): Entry[] {
    const byFile = this.byFile.get(found) ?? groupBy(found, ({ unit }) => unit.file);
    this.byFile.set(found, byFile);
    return [...files].flatMap((file) => byFile.get(file) ?? []);
  }

  addPart(type: string, entry: Entry) {
    if (entry.definition.bases || entry.definition.mixins) addTo(this.parts, type, entry);
  }

  private addDefinition(unit: Unit, definition: Definition) {
    const { name, role, parent, owner } = definition;
    const index = unit.entries.length;
    const holder = this.keyOf(unit, parent);
    const isOpen = this.rules.openTypes && name !== "" && (!this.rules.headers || isHeader(unit.file));
    const shared = role === "namespace" || (role === "type" && isOpen);
    // Until `class A::B` is attached, it is taken to be where it is written.
    const within = owner === Step.root ? "" : owner ? `${holder}/${owner.replaceAll(".", "/")}` : holder;
    const named = name ? `${within}/${name.replaceAll(".", "/")}` : holder;
    const entry = { unit, index, definition, key: shared ? named : `${unit.file}#${index}` };
    unit.entries.push(entry);
    if (role === "namespace") return this.addNamespace(entry.key);
    if (owner) this.detached.push(entry);
    if (name && (!owner || definition.alsoInPlace)) this.addMember(holder, entry);
    if (role === "type" && !owner) this.addPart(entry.key, entry);
    if (role === "function" && unit.symbols[definition.symbol ?? -1]?.kind === "method" && name !== constructorName) {
      addTo(this.methodsByName, name, entry);
    }
  }

  private addImport(unit: Unit, clause: Import) {
    const name = clause.as ?? (clause.module && this.resolver?.module(clause.module, unit.file, unit.namespace)?.name);
    if (name)
      this.imports.add(clause.everywhere ? everywhere : this.importKey(unit, clause.scope), name, { unit, clause });
  }

  private addNamespace(key: string) {
    for (let at = key; at && !this.namespaces.has(at); at = parentKey(at)) this.namespaces.add(at);
  }
}

/** The import key of what every file imports. */
export const everywhere = `@${fileScope}`;

export function parentKey(key: string): string {
  return key.slice(0, Math.max(0, key.lastIndexOf("/")));
}

export function isHeader(file: string): boolean {
  return /\.(?:h|hh|hpp|hxx)$/.test(file);
}
