import { posix } from "node:path";
import { type Call, constructorName, Step } from "./facts.js";
import type { Names } from "./names.js";
import { type Entry, isHeader, mostNamesakes, type Table, type Unit } from "./table.js";
import { lastStep } from "./text.js";
import type { ObjectValue, Value } from "./value.js";

export interface Target {
  entry: Entry;
  guess: boolean;
}

/** More candidates than this are noise, and give no edge. */
const mostCandidates = 3;
const mostByName = 2;

/** Methods of the standard collections, strings and streams: a call of one is rarely to the repository's. */
const commonMethods = new Set(
  `add all any append apply as_ref as_str at begin call clear clone close collect compare contains copy count decode
  delete each empty encode end endswith equals error extend filter find first flush fmt foreach format get hashcode
  index insert into into_iter is_empty isempty items iter join keys last len length lock lower map match new next
  open parse pop push push_back put read readline remove replace reset run search seek send set setdefault size sort
  split start startswith string strip to_a to_h to_s to_string tostring unlock update upper value values wait
  write`.split(/\s+/),
);

/** Finds what the calls of one file call. */
export class CallResolver {
  constructor(
    private readonly table: Table,
    private readonly names: Names,
    private readonly unit: Unit,
    private readonly importedFiles: ReadonlySet<string>,
  ) {}

  targets([scope, , count, path]: Call): Target[] {
    const { names, unit } = this;
    const name = lastStep(path);
    if (name === Step.instance || name === Step.super) {
      return this.construct(names.evaluate(path, unit, scope, "value"), count);
    }
    if (name === path && !name.startsWith("#")) {
      const { value, on } = names.lookup(name, unit, scope, "call");
      return on ? this.method(on, name, count) : this.invoke(value, count);
    }
    if (name === path || name === Step.call) return this.invoke(names.evaluate(path, unit, scope, "call"), count);

    const receiver = names.settle(names.evaluate(path.slice(0, -name.length - 1), unit, scope, "value"), unit);
    if (receiver.kind === "namespace") return this.invoke(names.evaluate(name, unit, scope, "call", receiver), count);
    if (receiver.kind === "unknown") return this.byName(name, count, false);
    const targets = receiver.kind === "object" ? this.method(receiver, name, count) : [];
    return targets.length > 0 ? targets : this.byName(name, count, true);
  }

  private method(object: ObjectValue, name: string, count: number): Target[] {
    let misfit: Target[] | undefined;
    for (const { found, unsure } of this.names.types.inherited(object, name, "call")) {
      const given = found.every((entry) => isGivenItsReceiver(entry, object)) ? count - 1 : count;
      const targets = this.invoke({ kind: "definitions", found, unsure: unsure || object.unsure }, given);
      if (found.some((entry) => fits(entry, given))) return targets;
      misfit ??= targets;
    }
    return misfit ?? [];
  }

  private invoke(named: Value, count: number): Target[] {
    const isCrowded = named.kind === "definitions" && named.found.length > mostNamesakes;
    const callee = isCrowded
      ? { ...named, found: this.table.inFiles(named.found, new Set([this.unit.file, ...this.importedFiles])) }
      : named;
    if (callee.kind === "definitions") {
      const functions = callee.found.filter(({ definition }) => definition.role === "function");
      if (functions.length > 0)
        return this.choose(functions, count, callee.unsure || functions.length < callee.found.length);
    }
    const type = this.names.settle(callee, this.unit);
    if (type.kind !== "object" || !type.isClass || !this.table.rules.callableTypes) return [];
    return this.construct(type, count);
  }

  /** A type's own constructor, or else the type and the constructor that it inherits. */
  private construct(object: Value, count: number): Target[] {
    if (object.kind !== "object") return [];
    const { type, unsure = false, basesOnly } = object;
    if (basesOnly && this.table.rules.overloads) {
      const [base] = this.names.types.basesOf(type);
      const isClass = base?.type.unit.symbols[base.type.definition.symbol ?? -1]?.kind === "class";
      return isClass ? this.construct(base, count) : [];
    }
    const own = basesOnly ? [] : this.table.members.get(type.key, constructorName);
    if (own.length > 0) return this.choose(type.definition.arity ? [type, ...own] : own, count, unsure);
    const inherited = this.table.rules.dynamic
      ? this.method({ ...object, isClass: false }, constructorName, count)
      : [];
    return basesOnly ? inherited : [{ entry: type, guess: unsure }, ...inherited];
  }

  private choose(candidates: Entry[], count: number, unsure = false): Target[] {
    const { headers, overloads, dynamic } = this.table.rules;
    const visible = candidates.filter((entry) => this.isLinkable(entry));
    const fitting = visible.filter((entry) => fits(entry, count));
    let chosen = fitting.length > 0 ? withBodies(fitting, visible) : withBodies(visible, visible);
    // Between overloads the nearest says nothing; between programs that share a name, it does.
    if (!overloads || new Set(chosen.map((entry) => this.signature(entry))).size === 1) {
      chosen = prefer(chosen, (entry) => entry.unit === this.unit);
      if (!dynamic) chosen = prefer(chosen, (entry) => this.importedFiles.has(entry.unit.file));
    }
    const undeclared = headers && !visible.some(({ unit }) => unit === this.unit || isHeader(unit.file));
    const guess = unsure || chosen.length > 1 || fitting.length === 0 || Boolean(undeclared);
    return chosen.length > mostCandidates ? [] : chosen.map((entry) => ({ entry, guess }));
  }

  /** When the receiver's type is known to lack the method, only an extension method can be meant. */
  private byName(name: string, count: number, extensionsOnly: boolean): Target[] {
    const all = this.table.methodsByName.get(name) ?? [];
    if (all.length > 4 * mostByName || commonMethods.has(name.toLowerCase()) || name.startsWith("__")) return [];
    const possible = all.filter((entry) => (!extensionsOnly || entry.definition.alsoInPlace) && this.isLinkable(entry));
    const candidates = withBodies(
      possible.filter((entry) => fits(entry, count)),
      possible,
    );
    if (candidates.length > mostByName) return [];
    // A name of one word is shared with too many libraries to be trusted from afar.
    const distinctive = /[a-z\d](?:_[a-z]|[A-Z])/.test(name);
    return candidates
      .filter((entry) => distinctive || extensionsOnly || this.isNear(entry.unit.file))
      .map((entry) => ({ entry, guess: true }));
  }

  private isNear(file: string): boolean {
    if (file === this.unit.file || this.importedFiles.has(file)) return true;
    return !this.table.rules.dynamic && posix.dirname(file) === posix.dirname(this.unit.file);
  }

  private isLinkable({ unit, definition }: Entry): boolean {
    const { fileLocalFunctions, headers, dynamic } = this.table.rules;
    const symbol = unit.symbols[definition.symbol ?? -1];
    const isFree = symbol?.kind === "function" || definition.alsoInPlace;
    if (!fileLocalFunctions || unit === this.unit || symbol?.exported || !isFree) return true;
    return isHeader(unit.file) || (Boolean(headers || dynamic) && this.importedFiles.has(unit.file));
  }

  private signature({ unit, definition }: Entry): string | undefined {
    return unit.symbols[definition.symbol ?? -1]?.signature.replace(/^[^(]*/, "");
  }
}

function fits({ definition: { arity } }: Entry, count: number): boolean {
  return !arity || count < 0 || (arity[0] <= count && count <= arity[1]);
}

/** A static extension that is called through the class which holds it takes its object as one more argument. */
function isGivenItsReceiver({ unit, definition }: Entry, { type }: ObjectValue): boolean {
  return Boolean(definition.alsoInPlace && definition.static) && unit.entries[definition.parent]?.key === type.key;
}

/** Replaces each prototype by the definitions that take as many parameters, if there are any. */
function withBodies(entries: Entry[], all: Entry[]): Entry[] {
  const bodies = entries.flatMap((entry) => {
    if (!entry.definition.prototype) return entry;
    const most = entry.definition.arity?.[1];
    const defined = all.filter(({ definition }) => !definition.prototype && definition.arity?.[1] === most);
    return defined.length > 0 ? defined : entry;
  });
  return [...new Set(bodies)];
}

function prefer(entries: Entry[], test: (entry: Entry) => boolean): Entry[] {
  const preferred = entries.filter(test);
  return preferred.length > 0 ? preferred : entries;
}
