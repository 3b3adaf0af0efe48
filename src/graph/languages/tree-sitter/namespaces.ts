import { cached } from "../../collections.js";
import type { Definition } from "./facts.js";
import type { Names } from "./names.js";
import { type Entry, type ImportEntry, mostNamesakes, parentKey, type Table, type Unit } from "./table.js";
import { doubt, either, outside, type Value, type Want } from "./value.js";

const mostWildcards = 300;

/** What a namespace declares and imports. */
export class Namespaces {
  private readonly importValues = new Map<object, Partial<Record<Want, Value | null>>>();
  private readonly crowded = new Map<string, Entry[]>();

  constructor(
    private readonly table: Table,
    private readonly names: Names,
  ) {}

  forget() {
    this.importValues.clear();
    this.crowded.clear();
  }

  /** Undefined while the import is itself being followed. */
  imported({ unit, clause }: ImportEntry, want: Want): Value | undefined {
    const known = this.importValues.get(clause) ?? {};
    this.importValues.set(clause, known);
    if (known[want] !== undefined) return known[want] ?? undefined;
    known[want] = null;
    let value: Value | undefined;
    if (clause.module !== undefined) {
      const module = this.table.resolver?.module(
        clause.module,
        unit.file,
        this.table.namespaceAround(unit, clause.scope),
      );
      value =
        module?.namespace === undefined ? outside : { kind: "namespace", key: module.namespace, unsure: module.guess };
    }
    if (clause.path) value = this.names.evaluate(clause.path, unit, clause.scope, want, value);
    known[want] = value ?? outside;
    return known[want];
  }

  declared(key: string, name: string, want: Want): Entry[] {
    const found = this.table.members.get(key, name);
    if (this.table.rules.oneNamespace) return found;
    const suitable = () => found.filter(({ definition }) => suits(definition, want));
    return found.length > mostNamesakes ? cached(this.crowded, `${want} ${key} ${name}`, suitable) : suitable();
  }

  inScope(key: string, name: string, unit: Unit, scope: number, want: Want): Value | undefined {
    // Python's packages hold their submodules, but code inside one cannot name them without an import.
    const { reexports, oneNamespace } = this.table.rules;
    if (reexports) return this.inNamespace(key, name, want, new Set(), !oneNamespace);
    const importKey = this.table.importKey(unit, scope);
    return (
      either(this.named(importKey, name, want)) ??
      this.inNamespace(key, name, want, undefined, !oneNamespace) ??
      this.wildcards(importKey, name, want)
    );
  }

  /** Looks in `innermost` and the namespaces around it, stopping before `limit`. */
  inNamespaces(innermost: string, limit: string, name: string, want: Want): Value | undefined {
    for (let key = innermost; key.length > limit.length; key = parentKey(key)) {
      const value = this.inNamespace(key, name, want);
      if (value) return value;
    }
    return undefined;
  }

  inNamespace(key: string, name: string, want: Want, seen?: Set<string>, children = true): Value | undefined {
    const { reexports } = this.table.rules;
    const found = this.declared(key, name, want);
    const values = reexports ? this.named(key, name, want) : [];
    // A variable that is only ever null is a stand-in for an import that failed.
    const real =
      values.length > 0 ? found.filter(({ definition }) => definition.role !== "variable" || definition.value) : found;
    if (real.length > 0) values.unshift({ kind: "definitions", found: real });
    if (values.length > 0) return either(values);
    if (children && want !== "call" && this.table.namespaces.has(`${key}/${name}`)) {
      return { kind: "namespace", key: `${key}/${name}` };
    }
    return reexports ? this.wildcards(key, name, want, seen) : undefined;
  }

  private named(importKey: string, name: string, want: Want): Value[] {
    return this.table.imports.get(importKey, name).flatMap((entry) => {
      const value = this.imported(entry, want);
      // An import of a function says nothing about a module of the same name, nor the reverse.
      const isOtherKind =
        value?.kind === "namespace"
          ? want === "call"
          : value === outside && want !== "any" && this.imported(entry, "any")?.kind === "definitions";
      return value && !isOtherKind ? value : [];
    });
  }

  wildcards(importKey: string, name: string, want: Want, seen = new Set<string>()): Value | undefined {
    const imports = this.table.imports.get(importKey, "*");
    if (imports.length === 0 || seen.has(importKey) || seen.size > mostWildcards) return undefined;
    seen.add(importKey);
    const values = imports.flatMap((entry) => {
      const source = this.names.settle(this.imported(entry, "value") ?? outside, entry.unit);
      if (source.kind === "object") return this.names.types.memberOf(source, name, want) ?? [];
      if (source.kind !== "namespace" || !this.offers(source.key, name)) return [];
      const value = this.inNamespace(source.key, name, want, seen, this.table.rules.namespaces === "sealed");
      return value ? doubt(value, source.unsure) : [];
    });
    return either(values);
  }

  private offers(key: string, name: string): boolean {
    if (!this.table.rules.dynamic) return true;
    return this.table.unitsOf.get(key)?.[0]?.detail.exports?.includes(name) ?? !name.startsWith("_");
  }

  ambient(name: string, unit: Unit, scope: number): Value {
    const key = this.table.resolver?.ambient?.(name, unit.file, this.table.namespaceAround(unit, scope));
    return key === undefined ? outside : { kind: "namespace", key };
  }
}

function suits({ role }: Definition, want: Want): boolean {
  if (want === "call") return role !== "variable";
  if (want === "type") return role === "type" || role === "alias";
  return want === "any" || role !== "function";
}
