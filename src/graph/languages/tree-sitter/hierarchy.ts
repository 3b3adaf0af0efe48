import { addTo } from "../../collections.js";
import type { Names } from "./names.js";
import type { Entry, Table } from "./table.js";
import type { ObjectValue, Value, Want } from "./value.js";

const mostAncestors = 100;

/** What a type holds and inherits. */
export class Hierarchy {
  private readonly ancestry = new Map<string, (Entry | undefined)[]>();
  private readonly owners = new Map<Entry, Value>();

  constructor(
    private readonly table: Table,
    private readonly names: Names,
  ) {}

  forget() {
    this.ancestry.clear();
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
      let found = this.names.namespaces.declared(type.key, name, want);
      if (separateStatics && want === "call") {
        const matching = found.filter(({ definition }) => Boolean(definition.static) === Boolean(object.isClass));
        // A module's methods become class methods through `extend` and `module_function`.
        const inModule = object.isClass && type.unit.symbols[type.definition.symbol ?? -1]?.kind === "module";
        if (matching.length > 0 || !inModule) found = matching;
      }
      if (found.length > 0) yield { found, unsure };
    }
  }

  memberOf(object: ObjectValue, name: string, want: Want): Value | undefined {
    for (const level of this.inherited(object, name, want)) return { kind: "definitions", ...level };
    return undefined;
  }

  /** A base that is not in the graph is undefined. */
  basesOf(part: Entry): (ObjectValue | undefined)[] {
    return (part.definition.bases ?? []).map((path) => {
      let value = this.names.evaluate(path, part.unit, part.definition.parent, "type");
      if (value.kind === "definitions") value = { ...value, found: value.found.filter(({ key }) => key !== part.key) };
      const base = this.names.settle(value, part.unit);
      return base.kind === "object" && base.isClass ? base : undefined;
    });
  }

  /** The type that a definition is, or belongs to. */
  selfType(entry: Entry): Value {
    const { role, owner, parent } = entry.definition;
    if (role === "type" || !owner) return { kind: "object", type: entry, isClass: true };
    const known =
      this.owners.get(entry) ?? this.names.settle(this.names.evaluate(owner, entry.unit, parent, "type"), entry.unit);
    this.owners.set(entry, known);
    return known;
  }

  /** Files a definition under the type that it belongs to. */
  attach(entry: Entry) {
    const { table } = this;
    const { name, role, owner = "", parent } = entry.definition;
    const type =
      role === "type"
        ? this.names.settle(this.names.evaluate(owner, entry.unit, parent, "type"), entry.unit)
        : this.selfType(entry);
    const key = type.kind === "object" ? type.type.key : type.kind === "namespace" ? type.key : undefined;
    if (role === "type") {
      const holder = key ?? `/${owner.replaceAll(".", "/")}`;
      const joined = `${holder}/${name}`;
      for (const child of this.childrenOf(entry)) table.members.add(joined, child.definition.name, child);
      entry.key = joined;
      table.members.add(holder, name, entry);
      addTo(table.parts, joined, entry);
    } else if (key !== undefined && role === "extension") {
      for (const child of this.childrenOf(entry)) table.members.add(key, child.definition.name, child);
      addTo(table.parts, key, entry);
    } else if (key !== undefined) {
      table.members.add(key, name, entry);
    }
  }

  private childrenOf(entry: Entry): Entry[] {
    return this.table.members.all(entry.key).filter((child) => child.unit.entries[child.definition.parent] === entry);
  }

  hasOutsideBase(type: Entry): boolean {
    return this.ancestors(type).includes(undefined);
  }

  /** The type and then its bases, depth first. A base that is reached twice comes at its last place. */
  private ancestors(type: Entry, depth = 0): (Entry | undefined)[] {
    const known = this.ancestry.get(type.key);
    if (known || depth > mostAncestors) return known ?? [type, undefined];
    this.ancestry.set(type.key, [type]);
    const all = (this.table.parts.get(type.key) ?? [])
      .flatMap((part) => this.basesOf(part))
      .flatMap((base) => (base ? this.ancestors(base.type, depth + 1) : [undefined]));
    const last = new Map(all.map((base, at) => [base?.key, at]));
    const ordered = [type, ...all.filter((base, at) => last.get(base?.key) === at)].slice(0, mostAncestors);
    this.ancestry.set(type.key, ordered);
    return ordered;
  }
}
