import type { Mixin, Path } from "./facts.js";
import type { Names } from "./names.js";
import type { Entry, Table } from "./table.js";
import type { ObjectValue, Value, Want } from "./value.js";

const mostAncestors = 100;

/** A type, or the path of one that is not in the graph. */
type Ancestor = Entry | Path;
/** Whether members are sought for the class itself, in languages that keep those apart. */
type Side = "class" | "instance";

/** What a type holds and inherits. */
export class Hierarchy {
  private readonly ancestry = new Map<string, Ancestor[]>();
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
    const side = separateStatics && want === "call" && object.isClass ? "class" : "instance";
    let unsure = false;
    for (const type of object.basesOnly ? this.above(object.type, side) : this.ancestors(object.type, side)) {
      if (typeof type === "string") {
        unsure ||= orderedBases ?? false;
        continue;
      }
      let found = this.names.namespaces.declared(type.key, name, want);
      if (separateStatics && want === "call") {
        // A module's methods become class methods: another's through `extend`, its own through `module_function`.
        const isModule = type.unit.symbols[type.definition.symbol ?? -1]?.kind === "module";
        const isStatic = side === "class" && (!isModule || type.key === object.type.key);
        const matching = found.filter(({ definition }) => Boolean(definition.static) === isStatic);
        if (matching.length > 0 || !(isModule && isStatic)) found = matching;
      }
      if (found.length > 0) yield { found, unsure };
    }
  }

  memberOf(object: ObjectValue, name: string, want: Want): Value | undefined {
    for (const level of this.inherited(object, name, want)) return { kind: "definitions", ...level };
    return undefined;
  }

  /** Its mixins and then its bases. One that is not in the graph is undefined. */
  basesOf(part: Entry): (ObjectValue | undefined)[] {
    const { mixins = [], bases = [] } = part.definition;
    return [...mixins.map(([, path]) => path), ...bases].map((path) => this.baseAt(path, part));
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
      for (const child of joined === entry.key ? [] : this.childrenOf(entry))
        table.members.add(joined, child.definition.name, child);
      entry.key = joined;
      table.addMember(holder, entry);
      table.addPart(joined, entry);
    } else if (key !== undefined && role === "extension") {
      for (const child of this.childrenOf(entry)) table.members.add(key, child.definition.name, child);
      table.addPart(key, entry);
    } else if (key !== undefined) {
      table.members.add(key, name, entry);
    }
  }

  private childrenOf(entry: Entry): Entry[] {
    return this.table.members.all(entry.key).filter((child) => child.unit.entries[child.definition.parent] === entry);
  }

  hasOutsideBase(type: Entry): boolean {
    return this.ancestors(type, "instance").some((each) => typeof each === "string");
  }

  private baseAt(path: Path, part: Entry): ObjectValue | undefined {
    let value = this.names.evaluate(path, part.unit, part.definition.parent, "type");
    if (value.kind === "definitions") value = { ...value, found: value.found.filter(({ key }) => key !== part.key) };
    const base = this.names.settle(value, part.unit);
    return base.kind === "object" && base.isClass ? base : undefined;
  }

  /** The type's direct bases, or its mixins of one kind, from every place that declares it. */
  private parents(type: Entry, how?: Mixin[0]): Ancestor[] {
    return (this.table.parts.get(type.key) ?? []).flatMap((part) => {
      const { mixins = [], bases = [] } = part.definition;
      const paths = how ? mixins.filter((mixin) => mixin[0] === how).map(([, path]) => path) : bases;
      return paths.map((path) => this.baseAt(path, part)?.type ?? path);
    });
  }

  /** Where a call of the supertype looks. */
  private above(type: Entry, side: Side): Ancestor[] {
    if (this.table.rules.copiedMixins) return this.parents(type).flatMap((base) => this.ancestors(base, side));
    const all = this.ancestors(type, side);
    return all.slice(all.findIndex((each) => keyOf(each) === type.key) + 1);
  }

  /** The type and its bases, in the order in which they are searched. */
  private ancestors(type: Ancestor, side: Side, depth = 0): Ancestor[] {
    if (typeof type === "string") return [type];
    const key = `${side} ${type.key}`;
    const known = this.ancestry.get(key);
    if (known || depth > mostAncestors) return known ?? [type, ""];
    this.ancestry.set(key, [type]);
    const all = this.table.rules.shallowestFirst ? this.breadthFirst(type) : this.depthFirst(type, side, depth + 1);
    const ordered = all.slice(0, mostAncestors);
    this.ancestry.set(key, ordered);
    return ordered;
  }

  /** A base that is reached twice comes at its last place. */
  private depthFirst(type: Entry, side: Side, depth: number): Ancestor[] {
    const mixed = (how: Mixin[0]) => this.parents(type, how).flatMap((each) => this.ancestors(each, "instance", depth));
    const before = side === "class" ? [] : mixed("prepended");
    const after = [
      ...mixed(side === "class" ? "static" : "included"),
      ...this.parents(type).flatMap((base) => this.ancestors(base, side, depth)),
    ];
    const last = new Map(after.map((base, at) => [keyOf(base), at]));
    return [...before, type, ...after.filter((base, at) => last.get(keyOf(base)) === at)];
  }

  private breadthFirst(type: Entry): Ancestor[] {
    const reached = new Map<string, Ancestor>([[type.key, type]]);
    for (const each of reached.values()) {
      if (typeof each === "string" || reached.size > mostAncestors) continue;
      for (const base of this.parents(each)) if (!reached.has(keyOf(base))) reached.set(keyOf(base), base);
    }
    return [...reached.values()];
  }
}

function keyOf(ancestor: Ancestor): string {
  return typeof ancestor === "string" ? `outside ${ancestor}` : ancestor.key;
}
