import { type Definition, fileScope, type Path, Step } from "./facts.js";
import { append, type Entry, everywhere, type ImportEntry, parentKey, type Table, type Unit } from "./table.js";
import { doubt, either, outside, unknown, type Value, type Want } from "./value.js";

type ObjectValue = Extract<Value, { kind: "object" }>;

const deepestLookup = 100;
const mostAncestors = 100;

/** Follows paths through scopes, imports, namespaces and supertypes. */
export class Names {
  private readonly importValues = new Map<object, Partial<Record<Want, Value | null>>>();
  private readonly ancestry = new Map<string, (Entry | undefined)[]>();
  private readonly owners = new Map<Entry, Value>();
  private readonly following = new Set<Entry>();
  private depth = 0;

  constructor(private readonly table: Table) {
    for (const entry of table.detached) this.attach(entry);
    // Attaching may have looked at types and imports that were not yet complete.
    this.ancestry.clear();
    this.importValues.clear();
  }

  evaluate(path: Path, unit: Unit, scope: number, want: Want, start?: Value): Value {
    if (this.depth > deepestLookup) return unknown;
    this.depth++;
    const steps = path.split(".");
    let value = start;
    for (const [at, step] of steps.entries()) {
      const next = steps[at + 1];
      const wanted =
        next === undefined ? want : next === Step.call ? "call" : next === Step.instance ? "type" : "value";
      value = value ? doubt(this.step(value, step, wanted, unit), value.unsure) : this.head(step, unit, scope, wanted);
    }
    this.depth--;
    return value ?? unknown;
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
    if (clause.path) value = this.evaluate(clause.path, unit, clause.scope, want, value);
    known[want] = value ?? outside;
    return known[want];
  }

  /** What a variable holds or an alias stands for; a type as the object that holds its static members. */
  settle(value: Value, from: Unit): Value {
    if (value.kind !== "definitions") return value;
    const types = value.found.filter(({ definition }) => definition.role === "type");
    const own = types.filter((entry) => entry.unit === from);
    const chosen = own.length > 0 ? own : types.length > 0 ? types : value.found;
    const values = chosen.flatMap((entry): Value[] => {
      const { role, value: held } = entry.definition;
      if (role === "type") return [{ kind: "object", type: entry, isClass: true }];
      if (role === "function") return [unknown];
      return held ? [this.settle(this.follow(entry, role === "alias" ? "type" : "value"), entry.unit)] : [];
    });
    return doubt(either(values) ?? unknown, value.unsure);
  }

  /** The definitions of `name` in each of the object's types, nearest first. */
  *inherited(object: ObjectValue, name: string, want: Want): Generator<{ found: Entry[]; unsure: boolean }> {
    const { orderedBases, separateStatics } = this.table.rules;
    let unsure = false;
    for (const type of this.ancestors(object.type).slice(object.basesOnly ? 1 : 0)) {
      if (!type) {
        unsure ||= orderedBases ?? false;
        continue;
      }
      let found = this.declared(type.key, name, want);
      if (separateStatics && want === "call") {
        const matching = found.filter(({ definition }) => Boolean(definition.static) === Boolean(object.isClass));
        // A module's methods become class methods through `extend` and `module_function`.
        const inModule = object.isClass && type.unit.symbols[type.definition.symbol ?? -1]?.kind === "module";
        if (matching.length > 0 || !inModule) found = matching;
      }
      if (found.length > 0) yield { found, unsure };
    }
  }

  /** A base that is not in the graph is undefined. */
  basesOf(part: Entry): (ObjectValue | undefined)[] {
    return (part.definition.bases ?? []).map((path) => {
      let value = this.evaluate(path, part.unit, part.definition.parent, "type");
      if (value.kind === "definitions") value = { ...value, found: value.found.filter(({ key }) => key !== part.key) };
      const base = this.settle(value, part.unit);
      return base.kind === "object" && base.isClass ? base : undefined;
    });
  }

  /** The type that a definition is, or belongs to. */
  selfType(entry: Entry): Value {
    const { role, owner, parent } = entry.definition;
    if (role === "type" || !owner) return { kind: "object", type: entry, isClass: true };
    const known = this.owners.get(entry) ?? this.settle(this.evaluate(owner, entry.unit, parent, "type"), entry.unit);
    this.owners.set(entry, known);
    return known;
  }

  /** What a name means at a place in a file, with the object on which it was found. */
  lookup(name: string, unit: Unit, scope: number, want: Want): { value: Value; on?: ObjectValue } {
    const { table } = this;
    const { implicitThis, namespaces, separateStatics } = table.rules;
    let isStatic = unit.entries[scope]?.definition.role === "type";
    for (let entry = unit.entries[scope]; entry; entry = unit.entries[entry.definition.parent]) {
      const { role, owner, parent } = entry.definition;
      isStatic ||= entry.definition.static ?? false;
      if (role === "function" || role === "namespace") {
        const value = this.inScope(entry.key, name, unit, entry.index, want);
        if (value) return { value };
      }
      if (role === "namespace") {
        if (namespaces === "sealed") return { value: this.ambient(name, unit, scope) };
        const value = namespaces && this.inNamespaces(parentKey(entry.key), table.keyOf(unit, parent), name, want);
        if (value) return { value };
      } else if ((role === "type" || owner) && (implicitThis || (entry.index === scope && role === "type"))) {
        const self = this.selfType(entry);
        const on = self.kind === "object" ? { ...self, isClass: isStatic } : undefined;
        const value = on
          ? this.memberOf(on, name, want)
          : self.kind === "namespace" && this.inNamespace(self.key, name, want);
        if (value) return { value: doubt(value, self.unsure), on };
        if (separateStatics && want === "call") break;
        const around = on && owner && namespaces && this.inNamespaces(parentKey(on.type.key), "", name, want);
        if (around) return { value: around };
      }
    }
    const value = this.inScope(unit.namespace, name, unit, fileScope, want) ?? this.wildcards(everywhere, name, want);
    return { value: value ?? this.ambient(name, unit, scope) };
  }

  private attach(entry: Entry) {
    const { table } = this;
    const { name, role, owner = "", parent } = entry.definition;
    const type =
      role === "type"
        ? this.settle(this.evaluate(owner, entry.unit, parent, "type"), entry.unit)
        : this.selfType(entry);
    const key = type.kind === "object" ? type.type.key : type.kind === "namespace" ? type.key : undefined;
    if (role === "type") {
      const holder = key ?? `/${owner.replaceAll(".", "/")}`;
      const joined = `${holder}/${name}`;
      for (const child of this.childrenOf(entry)) table.members.add(joined, child.definition.name, child);
      entry.key = joined;
      table.members.add(holder, name, entry);
      append(table.parts, joined, entry);
    } else if (key !== undefined && role === "extension") {
      for (const child of this.childrenOf(entry)) table.members.add(key, child.definition.name, child);
      append(table.parts, key, entry);
    } else if (key !== undefined) {
      table.members.add(key, name, entry);
    }
  }

  private childrenOf(entry: Entry): Entry[] {
    return this.table.members.all(entry.key).filter((child) => child.unit.entries[child.definition.parent] === entry);
  }

  private head(step: string, unit: Unit, scope: number, want: Want): Value {
    if (step === Step.unknown) return unknown;
    if (step === Step.outside) return outside;
    if (step === Step.root) return { kind: "namespace", key: "" };
    const entry = step.startsWith("#") && unit.entries[Number(step.slice(1))];
    return entry ? this.selfType(entry) : this.lookup(step, unit, scope, want).value;
  }

  private step(before: Value, step: string, want: Want, unit: Unit): Value {
    if (step === Step.call) return this.result(before, unit);
    const value = this.settle(before, unit);
    return doubt(this.stepFrom(value, step, want, unit), value.unsure);
  }

  private stepFrom(value: Value, step: string, want: Want, unit: Unit): Value {
    if (step === Step.wrap) return { kind: "wrapped", inner: value };
    if (step === Step.unwrap) return value.kind === "wrapped" ? value.inner : unknown;
    if (value.kind === "wrapped") return outside;
    if (value.kind === "object") {
      if (step === Step.instance) return { kind: "object", type: value.type };
      if (step === Step.super) return { ...value, basesOnly: true };
      return this.memberOf(value, step, want) ?? unknown;
    }
    if (value.kind !== "namespace") return value;
    const member = this.inNamespace(value.key, step, want);
    const ambient = member ? undefined : this.table.resolver?.ambient?.(step, unit.file, value.key);
    return member ?? (ambient === undefined ? outside : { kind: "namespace", key: ambient });
  }

  private result(callee: Value, unit: Unit): Value {
    if (callee.kind === "definitions" && callee.found.every(({ definition }) => definition.role === "function")) {
      return either(callee.found.slice(0, 10).map((entry) => this.follow(entry, "value"))) ?? unknown;
    }
    const type = this.settle(callee, unit);
    const constructs = type.kind === "object" && type.isClass && this.table.rules.callableTypes;
    return constructs ? { kind: "object", type: type.type, unsure: type.unsure } : unknown;
  }

  private follow(entry: Entry, want: Want): Value {
    const { value, role, parent } = entry.definition;
    if (!value || this.following.has(entry)) return unknown;
    this.following.add(entry);
    const followed = this.evaluate(value, entry.unit, role === "function" ? entry.index : parent, want);
    this.following.delete(entry);
    return followed;
  }

  private memberOf(object: ObjectValue, name: string, want: Want): Value | undefined {
    for (const level of this.inherited(object, name, want)) return { kind: "definitions", ...level };
    return undefined;
  }

  /** The type and then its bases, depth first. A base that is reached twice comes at its last place. */
  private ancestors(type: Entry): (Entry | undefined)[] {
    const known = this.ancestry.get(type.key);
    if (known) return known;
    this.ancestry.set(type.key, [type]);
    const all = (this.table.parts.get(type.key) ?? [])
      .flatMap((part) => this.basesOf(part))
      .flatMap((base) => (base ? this.ancestors(base.type) : [undefined]));
    const last = new Map(all.map((base, at) => [base?.key, at]));
    const ordered = [type, ...all.filter((base, at) => last.get(base?.key) === at)].slice(0, mostAncestors);
    this.ancestry.set(type.key, ordered);
    return ordered;
  }

  private declared(key: string, name: string, want: Want): Entry[] {
    const found = this.table.members.get(key, name);
    return this.table.rules.oneNamespace ? found : found.filter(({ definition }) => suits(definition, want));
  }

  private inScope(key: string, name: string, unit: Unit, scope: number, want: Want): Value | undefined {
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
  private inNamespaces(innermost: string, limit: string, name: string, want: Want): Value | undefined {
    for (let key = innermost; key.length > limit.length; key = parentKey(key)) {
      const value = this.inNamespace(key, name, want);
      if (value) return value;
    }
    return undefined;
  }

  private inNamespace(key: string, name: string, want: Want, seen?: Set<string>, children = true): Value | undefined {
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
    return this.table.imports.get(importKey, name).flatMap((entry) => this.imported(entry, want) ?? []);
  }

  private wildcards(importKey: string, name: string, want: Want, seen = new Set<string>()): Value | undefined {
    const imports = this.table.imports.get(importKey, "*");
    if (imports.length === 0 || seen.has(importKey)) return undefined;
    seen.add(importKey);
    const values = imports.flatMap((entry) => {
      const source = this.settle(this.imported(entry, "value") ?? outside, entry.unit);
      if (source.kind === "object") return this.memberOf(source, name, want) ?? [];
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

  private ambient(name: string, unit: Unit, scope: number): Value {
    const key = this.table.resolver?.ambient?.(name, unit.file, this.table.namespaceAround(unit, scope));
    return key === undefined ? outside : { kind: "namespace", key };
  }
}

function suits({ role }: Definition, want: Want): boolean {
  if (want === "call") return role !== "variable";
  if (want === "type") return role === "type" || role === "alias";
  return want === "any" || role !== "function";
}
