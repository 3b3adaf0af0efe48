import type { FileFacts, Project } from "../language.js";
import { elementArguments, resultOfBuiltIn } from "./built-ins.js";
import type { Modules } from "./exports.js";
import {
  type Container,
  callKey,
  constructKey,
  type Declaration,
  indexKey,
  type Members,
  type Ref,
  type ScriptDetail,
  type Term,
} from "./terms.js";

export interface Unit extends FileFacts<ScriptDetail> {
  file: string;
  values: (Value | undefined)[];
}

export type SymbolValue = { kind: "symbol" | "instance"; unit: Unit; index: number };

export type Value =
  | { kind: "unknown" | "foreign" | "receiver" }
  | SymbolValue
  | { kind: "module"; unit: Unit }
  | { kind: "object"; unit: Unit; members: Members; bases: Ref[] }
  | { kind: "function"; unit: Unit; returns: Ref; parameters: Ref[] }
  | { kind: Container; of: () => Value }
  | { kind: "union"; of: Value[] };

const unknown: Value = { kind: "unknown" };
const foreign: Value = { kind: "foreign" };
const receiver: Value = { kind: "receiver" };
/** Bounds on one question, so that cyclic or enormous types cost a fixed amount. */
const [mostSteps, mostDepth, widestUnion] = [2000, 200, 12];

/** Evaluates terms across files. One serves one file's links, so that everything that they rest on is consulted. */
export class Evaluator {
  private readonly units = new Map<string, Unit | undefined>();
  private steps = 0;
  private depth = 0;

  constructor(
    private readonly project: Project<ScriptDetail>,
    private readonly modules: Modules,
  ) {}

  unit(file: string): Unit | undefined {
    if (this.units.has(file)) return this.units.get(file);
    const facts = this.modules.isScript(file) ? this.project.facts(file) : undefined;
    const unit = facts && { file, symbols: facts.symbols, detail: facts.detail, values: [] };
    this.units.set(file, unit);
    return unit;
  }

  /** Starts a question, with a fresh allowance. */
  ask(unit: Unit, ref: Ref): Value {
    this.steps = 0;
    return this.value(unit, ref);
  }

  private value(unit: Unit, ref: Ref): Value {
    const known = unit.values[ref];
    if (known) return known;
    unit.values[ref] = unknown;
    const value = this.bounded(() => this.compute(unit, unit.detail.terms[ref] as Term)) ?? unknown;
    unit.values[ref] = value;
    return value;
  }

  private bounded<T>(step: () => T | undefined): T | undefined {
    if (++this.steps > mostSteps || this.depth > mostDepth) return undefined;
    this.depth++;
    const result = step();
    this.depth--;
    return result;
  }

  private compute(unit: Unit, term: Term): Value | undefined {
    switch (term[0]) {
      case "unknown":
      case "global":
        return unknown;
      case "foreign":
        return foreign;
      case "receiver":
        return receiver;
      case "symbol":
        return this.symbol(unit, term[1]);
      case "module":
        return this.module(unit, term[1]);
      case "import":
        return this.member(this.module(unit, term[1]), term[2]);
      case "member":
        return this.member(this.value(unit, term[1]), term[2]);
      case "result":
        return this.result(unit, term[1]);
      case "parameter":
        return this.parameter(unit, term[1], term[2]);
      case "new":
      case "type":
        return this.instance(this.value(unit, term[1]), term[0]);
      case "element":
      case "second":
        return this.find(this.value(unit, term[1]), (part) => {
          if (part.kind === "list" || (part.kind === "entry" && term[0] === "second")) return part.of();
          if (part.kind === "map") return { kind: "entry", of: part.of };
          return part.kind === "object" ? this.own(part.unit, part.members, indexKey) : undefined;
        });
      case "awaited":
        return this.awaited(this.value(unit, term[1]));
      case "function":
        return { kind: "function", unit, returns: term[1], parameters: term[2] };
      case "object":
        return { kind: "object", unit, members: term[1], bases: term[2] };
      case "union":
        return unionOf(term[1].map((ref) => this.value(unit, ref)));
      default:
        return { kind: term[0], of: () => this.value(unit, term[1] as Ref) };
    }
  }

  private awaited(value: Value): Value {
    if (value.kind === "union") return unionOf(value.of.map((each) => this.awaited(each)));
    return this.find(value, (part) => (part.kind === "promise" ? part.of() : undefined), unknown) ?? value;
  }

  /** A variable that only renames a module or another symbol is that module or symbol. */
  private symbol(unit: Unit, index: number): Value {
    const self: Value = { kind: "symbol", unit, index };
    const { is, statics, instance } = declarationOf(self);
    if (unit.symbols[index]?.kind !== "variable" || statics || instance) return self;
    if (!/^(symbol|import|module|member|awaited)$/.test(unit.detail.terms[is]?.[0] ?? "")) return self;
    const value = this.value(unit, is);
    return value.kind === "module" || (value.kind === "symbol" && !isType(value)) ? value : self;
  }

  private module(from: Unit, specifier: string): Value {
    const file = specifier === "" ? from.file : this.modules.resolve(from.file, specifier)?.target;
    const unit = file === undefined ? undefined : this.unit(file);
    if (unit) return { kind: "module", unit };
    return file === undefined && !specifier.startsWith(".") ? foreign : unknown;
  }

  /** What a value is made of, nearest first: what it is declared as, extends, spreads or sets `module.exports` to. */
  partsOf(value: Value): Value[] {
    if (value.kind === "object") return value.bases.map((base) => this.value(value.unit, base));
    if (value.kind === "module") {
      return value.unit.detail.main === undefined ? [] : [this.value(value.unit, value.unit.detail.main)];
    }
    if (value.kind !== "symbol" && value.kind !== "instance") return [];
    const { is, base } = declarationOf(value);
    const inherited = base === undefined ? [] : [this.value(value.unit, base)];
    if (value.kind === "instance") return inherited.map((each) => this.instance(each, "new"));
    return [this.value(value.unit, is), ...inherited];
  }

  /** The first answer that `pick` gives for a value or its parts. Failing that, `ofForeign` if a part is foreign. */
  find(value: Value, pick: (part: Value) => Value | undefined, ofForeign = foreign): Value | undefined {
    if (value.kind === "foreign") return ofForeign === foreign ? foreign : undefined;
    return this.bounded(() => {
      if (value.kind === "union") {
        const found = value.of.map((each) => (each === unknown ? each : this.find(each, pick, ofForeign)));
        return found.some(Boolean) ? unionOf(found.filter((each) => each !== undefined)) : undefined;
      }
      let found = pick(value);
      if (found) return found;
      for (const part of this.partsOf(value)) {
        found = this.find(part, pick, ofForeign) ?? found;
        if (found && found !== foreign) break;
      }
      return found;
    });
  }

  private own(unit: Unit, members: Members | undefined, name: string): Value | undefined {
    return members && Object.hasOwn(members, name) ? this.value(unit, members[name] as Ref) : undefined;
  }

  member(value: Value, name: string): Value | undefined {
    const found = this.find(value, (part) => {
      switch (part.kind) {
        case "object":
          return this.own(part.unit, part.members, name);
        case "instance":
          return this.own(part.unit, declarationOf(part).instance, name);
        case "symbol":
          if (name === "prototype") return { ...part, kind: "instance" };
          return this.own(part.unit, declarationOf(part).statics, name);
        case "module":
          return this.exported(part, name);
        case "list":
        case "map":
        case "promise":
          return foreign;
        default:
          return undefined;
      }
    });
    // A name that is only a value is a type too, if it is a class.
    if (!found || found === unknown) return name.startsWith(":") ? this.member(value, name.slice(1)) : found;
    return found;
  }

  private exported(module: Value & { kind: "module" }, name: string): Value | undefined {
    const { unit } = module;
    const own = this.own(unit, unit.detail.exports, name);
    if (own) return own;
    if (name === "default") return unit.detail.format === "commonjs" || unit.detail.main ? module : undefined;
    const file = unit.detail.starExports.length > 0 ? this.modules.starExporter(unit.file, name) : undefined;
    const source = file === undefined ? undefined : this.unit(file);
    return source && this.own(source, source.detail.exports, name);
  }

  private instance(value: Value, how: "new" | "type"): Value {
    if (how === "type" && value.kind !== "module" && (value.kind !== "symbol" || isType(value))) return value;
    const made = this.find(value, (part) => {
      if (part.kind === "object") {
        const signature = this.own(part.unit, part.members, constructKey);
        return signature && this.returned(signature);
      }
      const isConstructor = part.kind === "symbol" && /^(class|function)$/.test(kindOf(part));
      return isConstructor ? { ...part, kind: "instance" } : undefined;
    });
    return made ?? unknown;
  }

  private signature(callee: Value): Value | undefined {
    return this.find(callee, (part) => {
      if (part.kind === "object") return this.own(part.unit, part.members, callKey);
      return part.kind === "function" ? part : undefined;
    });
  }

  private returned(callee: Value): Value | undefined {
    return this.find(this.signature(callee) ?? unknown, (part) =>
      part.kind === "function" ? this.value(part.unit, part.returns) : undefined,
    );
  }

  /** For a term `object.name`, the object and, if that is a built-in container, the container. */
  methodAt(unit: Unit, ref: Ref) {
    const term = unit.detail.terms[ref];
    if (term?.[0] !== "member") return undefined;
    const object = this.value(unit, term[1]);
    const isPlain = this.value(unit, ref) !== foreign;
    const container = isPlain ? undefined : this.find(object, (part) => (isContainer(part) ? part : undefined));
    return { object, name: term[2], container: container && isContainer(container) ? container : undefined };
  }

  private result(unit: Unit, callee: Ref): Value | undefined {
    const method = this.methodAt(unit, callee);
    if (method?.container) return resultOfBuiltIn(method.container, method.name);
    const result = this.returned(this.value(unit, callee));
    if (!method) return result;
    if (result === receiver) return method.object;
    if (result || !this.signature(method.object)) return result;
    if (method.name === "bind") return method.object;
    return method.name === "call" || method.name === "apply" ? this.returned(method.object) : undefined;
  }

  private parameter(unit: Unit, callee: Ref, position: number): Value | undefined {
    const term = unit.detail.terms[callee];
    const method = term?.[0] === "parameter" && term[2] === 0 ? this.methodAt(unit, term[1]) : undefined;
    if (method?.container) return elementArguments(method.name).includes(position) ? method.container.of() : undefined;
    const given = this.find(this.signature(this.value(unit, callee)) ?? unknown, (part) => {
      const ref = part.kind === "function" ? part.parameters[position] : undefined;
      return ref === undefined || part.kind !== "function" ? undefined : this.value(part.unit, ref);
    });
    // What a dependency passes to a callback may well be the repository's own.
    return given === foreign && this.value(unit, callee) === foreign ? undefined : given;
  }
}

function unionOf(values: Value[]): Value {
  const distinct: Value[] = [];
  for (const value of values.flatMap((each) => (each.kind === "union" ? each.of : each))) {
    if (value !== foreign && !distinct.some((other) => isSame(value, other))) distinct.push(value);
    if (distinct.length > widestUnion) return unknown;
  }
  return distinct.length > 1 ? { kind: "union", of: distinct } : (distinct[0] ?? foreign);
}

function isSame(a: Value, b: Value): boolean {
  return a === b || ("index" in a && "index" in b && a.kind === b.kind && a.unit === b.unit && a.index === b.index);
}

function isContainer(value: Value): value is Value & { kind: Container } {
  return value.kind === "list" || value.kind === "map" || value.kind === "promise";
}

function declarationOf({ unit, index }: SymbolValue): Declaration {
  return unit.detail.declarations[index] as Declaration;
}

export function kindOf({ unit, index }: SymbolValue): string {
  return unit.symbols[index]?.kind ?? "";
}

export function isType(value: SymbolValue): boolean {
  const kind = kindOf(value);
  return kind === "interface" || kind === "type";
}
