import { type Definition, fileScope, type Path, Step } from "./facts.js";
import { Hierarchy } from "./hierarchy.js";
import { Namespaces } from "./namespaces.js";
import { type Entry, everywhere, parentKey, type Table, type Unit } from "./table.js";
import { doubt, either, type ObjectValue, outside, unknown, type Value, type Want } from "./value.js";

const deepestLookup = 100;
const objectMethod = /^(?:toString|equals|hashCode)$/;

/** Follows paths through scopes, imports, namespaces and supertypes. */
export class Names {
  readonly namespaces: Namespaces;
  readonly types: Hierarchy;
  private readonly followed = new Map<Entry, Value>();
  private depth = 0;

  constructor(private readonly table: Table) {
    this.namespaces = new Namespaces(table, this);
    this.types = new Hierarchy(table, this);
    for (const entry of table.detached) this.types.attach(entry);
    // Attaching may have looked at types and imports that were not yet complete.
    this.namespaces.forget();
    this.types.forget();
    this.followed.clear();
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
      return held ? [this.follow(entry)] : [];
    });
    return doubt(either(values) ?? unknown, value.unsure);
  }

  /** What a name means at a place in a file, with the object on which it was found. */
  lookup(name: string, unit: Unit, scope: number, want: Want): { value: Value; on?: ObjectValue } {
    const { table } = this;
    const { dynamic, implicitThis, namespaces, separateStatics } = table.rules;
    let maybeInherited = false;
    let isStatic = unit.entries[scope]?.definition.role === "type";
    for (let entry = unit.entries[scope]; entry; entry = unit.entries[entry.definition.parent]) {
      const { role, owner, parent } = entry.definition;
      isStatic ||= entry.definition.static ?? false;
      if (role === "function" || role === "namespace") {
        const value = this.namespaces.inScope(entry.key, name, unit, entry.index, want);
        if (value) return { value };
      }
      if (role === "namespace") {
        if (namespaces === "sealed") return { value: this.namespaces.ambient(name, unit, scope) };
        const value =
          namespaces && this.namespaces.inNamespaces(parentKey(entry.key), table.keyOf(unit, parent), name, want);
        if (value) return { value };
      } else if (hasSelf(entry.definition) && (implicitThis || (dynamic && entry.index === scope))) {
        const self = this.types.selfType(entry);
        const on = self.kind === "object" ? { ...self, isClass: isStatic } : undefined;
        const value = on
          ? this.types.memberOf(on, name, want)
          : self.kind === "namespace" && this.namespaces.inNamespace(self.key, name, want);
        const unsure = self.unsure || maybeInherited;
        if (value) return { value: doubt(value, unsure), on: on && { ...on, unsure } };
        // A base that is not in the graph may hide a method of the class around this one.
        maybeInherited ||=
          want === "call" && on !== undefined && (objectMethod.test(name) || this.types.hasOutsideBase(on.type));
        if (separateStatics && want === "call") break;
        const around =
          on && owner && namespaces && this.namespaces.inNamespaces(parentKey(on.type.key), "", name, want);
        if (around) return { value: around };
      }
    }
    const value =
      this.namespaces.inScope(unit.namespace, name, unit, fileScope, want) ??
      this.namespaces.wildcards(everywhere, name, want);
    return { value: value ?? this.namespaces.ambient(name, unit, scope) };
  }

  private head(step: string, unit: Unit, scope: number, want: Want): Value {
    if (step === Step.unknown) return unknown;
    if (step === Step.outside) return outside;
    if (step === Step.root) return { kind: "namespace", key: "" };
    const entry = step.startsWith("#") && unit.entries[Number(step.slice(1))];
    return entry ? this.types.selfType(entry) : this.lookup(step, unit, scope, want).value;
  }

  private step(before: Value, step: string, want: Want, unit: Unit): Value {
    if (step === Step.call) return this.result(before, unit);
    const value = this.settle(before, unit);
    return doubt(this.stepFrom(value, step, want, unit), value.unsure);
  }

  private stepFrom(value: Value, step: string, want: Want, unit: Unit): Value {
    if (step === Step.wrap) return { kind: "wrapped", inner: value };
    if (step.startsWith(Step.unwrap)) {
      if (value.kind === "wrapped") return value.inner;
      const method = value.kind === "object" && this.types.memberOf(value, step.slice(Step.unwrap.length), "call");
      return method ? this.result(method, unit) : unknown;
    }
    if (value.kind === "wrapped") return outside;
    if (value.kind === "object") {
      if (step === Step.instance) return { kind: "object", type: value.type };
      if (step === Step.super) return { ...value, basesOnly: true };
      return this.types.memberOf(value, step, want) ?? unknown;
    }
    if (value.kind !== "namespace") return value;
    const member = this.namespaces.inNamespace(value.key, step, want);
    const ambient = member ? undefined : this.table.resolver?.ambient?.(step, unit.file, value.key);
    return member ?? (ambient === undefined ? outside : { kind: "namespace", key: ambient });
  }

  private result(callee: Value, unit: Unit): Value {
    if (callee.kind === "definitions" && callee.found.every(({ definition }) => definition.role === "function")) {
      return either(callee.found.slice(0, 10).map((entry) => this.follow(entry))) ?? unknown;
    }
    const type = this.settle(callee, unit);
    const constructs = type.kind === "object" && type.isClass && this.table.rules.callableTypes;
    return constructs ? { kind: "object", type: type.type, unsure: type.unsure } : unknown;
  }

  private follow(entry: Entry): Value {
    const { value, role, parent, valueScope } = entry.definition;
    const known = this.followed.get(entry);
    if (known || !value || this.depth > deepestLookup) return known ?? unknown;
    this.followed.set(entry, unknown);
    this.depth++;
    const scope = valueScope ?? (role === "function" ? entry.index : parent);
    const held = this.settle(this.evaluate(value, entry.unit, scope, role === "alias" ? "type" : "value"), entry.unit);
    this.depth--;
    this.followed.set(entry, held);
    return held;
  }
}

/** A static extension takes its object as a parameter, and has no `this`. */
function hasSelf(definition: Definition): boolean {
  return (
    definition.role === "type" || (definition.owner !== undefined && !(definition.alsoInPlace && definition.static))
  );
}
