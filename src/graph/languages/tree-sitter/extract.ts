import type { Node, QueryMatch } from "web-tree-sitter";
import type { SymbolFact, SymbolKind } from "../../types.js";
import type { FileFacts } from "../language.js";
import type { Dialect } from "./dialect.js";
import { constructorName, type Definition, type Detail, fileScope, type Path, Step } from "./facts.js";
import { type Binding, Scope } from "./scope.js";
import { outline } from "./symbol.js";
import { arityOf, lastStep, pathOf } from "./text.js";

/** Turns the matches of a dialect's query into a file's facts. */
export function extractFacts(dialect: Dialect, text: string, matches: QueryMatch[]): FileFacts<Detail> {
  return new Extraction(dialect, text).run(matches);
}

/** One match: the capture that says what it is, and the others by name. */
interface Match {
  what: string;
  node: Node;
  parts: Partial<Record<Part, Node>>;
}

const partNames = ["name", "type", "value", "unwrapped", "after", "arguments", "whole"] as const;
type Part = (typeof partNames)[number];
const isPart = new Set<string>(partNames);

const definitionKinds: Record<string, [Definition["role"], SymbolKind?]> = {
  function: ["function", "function"],
  constructor: ["function", "method"] as [Definition["role"], SymbolKind],
  class: ["type", "class"],
  interface: ["type", "interface"],
  enum: ["type", "enum"],
  module: ["type", "module"],
  alias: ["alias", "type"],
  namespace: ["namespace", "module"],
  package: ["namespace"],
  extension: ["extension"],
};

class Extraction {
  private readonly symbols: SymbolFact[] = [];
  private readonly detail: Detail = { definitions: [], imports: [], calls: [] };
  private readonly source: { text: string; lines: string[] };
  /** By the position of the name, because several patterns may describe one binding. */
  private readonly bindings = new Map<number, Binding>();
  private readonly variables = new Map<string, { definition: Definition; bindings: Binding[] }>();

  constructor(
    private readonly dialect: Dialect,
    text: string,
  ) {
    this.source = { text, lines: text.split("\n") };
  }

  run(queryMatches: QueryMatch[]): FileFacts<Detail> {
    const file = new Scope({ dialect: this.dialect, definitions: this.detail.definitions, depth: 0 }, Infinity);
    const references: [Match, Scope][] = [];
    let scope = file;
    for (const match of inSourceOrder(queryMatches)) {
      const { what, node } = match;
      while (scope.parent && (scope.end <= node.startIndex || what === "package")) scope = scope.parent;
      if (what === "scope") scope = scope.open(node.endIndex);
      else if (Object.hasOwn(definitionKinds, what)) scope = this.define(match, scope);
      else if (/^(?:local|field|assigned)/.test(what)) this.bind(match, node, scope);
      else references.push([match, scope]);
    }
    // Expressions are read last, when every local that could shadow a name is known.
    for (const { definition, bindings } of this.variables.values()) definition.value = file.agreed(bindings);
    for (const [match, where] of references) this.refer(match, where);
    this.detail.exports = this.dialect.syntax.exports?.(this.source.text);
    return { symbols: this.symbols, detail: this.detail };
  }

  private define({ what, node, parts }: Match, scope: Scope): Scope {
    const { syntax, rules } = this.dialect;
    const holder = scope.definition;
    const written = parts.name?.text ?? "";
    const described = syntax.describe ? syntax.describe(node, written, holder) : {};
    const [role, kind] = definitionKinds[what] ?? [];
    if (!described || !role) return scope;

    const name = described.name ?? (role === "namespace" ? (pathOf(written) ?? "") : written);
    const definition: Definition = { name, role: described.role ?? role, parent: scope.index };
    const inner = scope.open(what === "package" ? Infinity : node.endIndex, this.detail.definitions.length);
    this.detail.definitions.push(definition);
    const ownerText = described.owner ?? (role === "extension" ? parts.type?.text : undefined);
    if (ownerText) definition.owner = scope.type(ownerText) ?? Step.outside;
    if (described.alsoInPlace) definition.alsoInPlace = true;
    if (described.base) definition.bases = [scope.type(described.base) ?? Step.unknown];
    if (described.static) definition.static = true;
    if (described.prototype) definition.prototype = true;

    const isMember = holder?.role === "type" || holder?.role === "extension" || ownerText !== undefined;
    if (what === "constructor" || described.isConstructor || (isMember && name === syntax.constructorMethod)) {
      definition.name = constructorName;
    }
    if (role === "alias") definition.value = scope.type(described.type ?? parts.type?.text ?? "");
    if (role === "function") {
      const returned = described.type ?? returnType(node)?.text;
      definition.value = (returned && inner.instance(returned)) || (described.role && Step.unknown);
    }
    if (rules.overloads && (role === "function" || role === "type")) {
      const parameters = described.parameters ?? node.childForFieldName("parameters");
      if (parameters) definition.arity = arityOf(parameters.text);
    }

    const shown = name || (what === "constructor" ? holder?.name : undefined);
    if (kind && shown) {
      const shownKind = described.kind ?? (kind === "function" && isMember ? "method" : kind);
      this.addSymbol(definition, shown, shownKind, node, described.body ?? node.childForFieldName("body"));
    }
    return inner;
  }

  private addSymbol(definition: Definition, name: string, kind: SymbolKind, node: Node, body?: Node | null) {
    const { syntax } = this.dialect;
    const place = outline(node, body, this.source, syntax);
    const parent = this.detail.definitions[definition.parent];
    const holder = this.symbols[parent?.symbol ?? -1];
    const container = this.containerOf(definition);
    const exported =
      parent?.role !== "function" &&
      holder?.exported !== false &&
      syntax.exported(name, place.signature, holder?.kind, node);
    definition.symbol = this.symbols.push({ name, kind, ...(container && { container }), ...place, exported }) - 1;
  }

  private containerOf(definition: Definition): string | undefined {
    if (definition.owner && definition.owner !== Step.outside) return lastStep(definition.owner);
    const parent = this.detail.definitions[definition.parent];
    if (!parent || parent.role === "namespace") return undefined;
    return this.symbols[parent.symbol ?? -1]?.name ?? this.containerOf(parent);
  }

  /** `target` is a name, or a pattern whose names hold unknown parts of the value. */
  private bind(match: Match, target: Node, scope: Scope) {
    const { shapes, declarators } = this.dialect.syntax;
    const pending = [{ node: target, whole: true }];
    for (let next = pending.pop(); next; next = pending.pop()) {
      const { node, whole } = next;
      const { type } = node;
      if (declarators?.includes(type)) {
        const declared = node.childForFieldName("declarator") ?? node.lastNamedChild;
        if (declared) pending.push({ node: declared, whole });
      } else if (shapes[type] === "name" || type === "identifier" || match.what === "field") {
        this.bindName(match, node, scope, whole);
      } else if (type === "function_declarator") {
        // Only a pointer to a function is a variable.
        const declared = node.childForFieldName("declarator");
        if (declared?.type === "parenthesized_declarator") pending.push({ node: declared, whole: false });
      } else if (/pattern|list|tuple|parameters?$|declarator|assignment$|^pair|^by_ref/.test(type)) {
        for (const child of node.namedChildren) pending.push({ node: child, whole: false });
      }
    }
  }

  private bindName({ what, parts }: Match, node: Node, scope: Scope, whole: boolean) {
    const known = this.bindings.get(node.startIndex);
    const binding: Binding = known ?? { from: 0, scope };
    const value = parts.value ?? parts.unwrapped;
    binding.from = Math.max(binding.from, (parts.after ?? value ?? node).endIndex);
    if (whole) {
      binding.type ??= parts.type;
      binding.value ??= value;
      if (parts.unwrapped) binding.step = Step.unwrap;
    }
    const inMethod = what.startsWith("local.") && scope.enclosingType() === scope.definition?.parent;
    if (inMethod) binding.path = what === "local.this" ? scope.self() : scope.selfType();
    if (known) return;
    this.bindings.set(node.startIndex, binding);

    const name = node.text;
    if (what === "field") {
      const type = scope.enclosingType();
      if (type !== fileScope) this.addVariable(name, type, binding);
    } else if (what === "assigned") {
      assignedIn(scope, name).bind(name, binding);
    } else if (scope.isBlock || /function|variable/.test(scope.definition?.role ?? "")) {
      scope.bind(name, binding);
    } else if (scope.definition?.role === "type") {
      this.addVariable(name, scope.index, binding);
    } else {
      const definition = this.addVariable(name, scope.index, binding);
      if (parts.whole && definition.symbol === undefined) {
        this.addSymbol(definition, name, "variable", parts.whole, value);
      }
    }
  }

  private addVariable(name: string, parent: number, binding: Binding): Definition {
    const key = `${parent} ${name}`;
    let variable = this.variables.get(key);
    if (!variable) {
      variable = { definition: { name, role: "variable", parent }, bindings: [] };
      this.variables.set(key, variable);
      this.detail.definitions.push(variable.definition);
    }
    variable.bindings.push(binding);
    return variable.definition;
  }

  private refer(match: Match, scope: Scope) {
    const { what, node, parts } = match;
    const line = (parts.name ?? node).startPosition.row + 1;
    if (what === "import") {
      for (const clause of this.dialect.syntax.imports(node)) {
        this.detail.imports.push({ ...clause, scope: scope.index, line });
      }
    } else if (what === "package.name") {
      this.detail.package = node.text;
    } else if (what === "base" || what === "mixin") {
      const base = scope.type(node.text) ?? Step.unknown;
      const holder = scope.definition;
      if (!holder || holder.role === "function") return;
      const path = scope.local(base, node) === undefined ? base : Step.unknown;
      holder.bases = what === "base" ? [...(holder.bases ?? []), path] : [path, ...(holder.bases ?? [])];
    } else {
      const callee = this.calleeOf(match, scope);
      if (!callee || callee === Step.unknown || callee === Step.outside) return;
      const count = this.dialect.rules.overloads ? argumentCount(parts.arguments) : -1;
      // A chain that is written over several lines calls each method on the line of its name.
      this.detail.calls.push([scope.index, what === "callee" ? node.endPosition.row + 1 : line, count, callee]);
    }
  }

  private calleeOf({ what, node }: Match, scope: Scope): Path | undefined {
    if (what === "callee") {
      // Calling an object is not constructing it.
      const path = scope.read(node);
      return path.endsWith(`.${Step.instance}`) ? undefined : path;
    }
    if (what === "new") return scope.instance(node.text);
    if (what === "new.this") return scope.self();
    if (what === "new.super") return `${scope.self()}.${Step.super}`;
    if (what === "tokens") return this.pathEndingAt(node, scope);
    if (node.childCount === 0 && scope.local(node.text, node)) return undefined;
    const path = scope.read(node);
    if (path.endsWith(`.${Step.call}`)) return path.slice(0, -3);
    return path.endsWith(`.${Step.instance}`) ? path : undefined;
  }

  /** For code that the grammar leaves as tokens, such as a macro's arguments. */
  private pathEndingAt(node: Node, scope: Scope): Path | undefined {
    const before = this.source.text.slice(Math.max(0, node.startIndex - 80), node.startIndex);
    if (/(?:\bfn\s+|\$|>::)$/.test(before)) return undefined;
    const written = (/(?:\.|\w+(?:\.|::))*$/.exec(before)?.[0] ?? "") + node.text;
    if (written.startsWith(".")) return Step.unknown + written;
    if (written.includes("::")) return scope.type(written);
    const [head = "", ...rest] = written.split(".");
    return [scope.local(head, node) ?? head, ...rest].join(".");
  }
}

function inSourceOrder(queryMatches: QueryMatch[]): Match[] {
  const matches: Match[] = [];
  for (const { captures } of queryMatches) {
    const parts: Match["parts"] = {};
    for (const { name, node } of captures) {
      if (isPart.has(name)) parts[name as Part] = node;
      else if (!name.startsWith("_")) matches.push({ what: name, node, parts });
    }
  }
  const opens = ({ what }: Match) => Number(what === "scope" || Object.hasOwn(definitionKinds, what));
  return matches.sort(
    (a, b) => a.node.startIndex - b.node.startIndex || opens(b) - opens(a) || b.node.endIndex - a.node.endIndex,
  );
}

/** An assignment changes the local of an enclosing block if there is one, and otherwise makes a new one. */
function assignedIn(scope: Scope, name: string): Scope {
  for (let at: Scope | undefined = scope; at; at = at.isBlock ? at.parent : undefined) {
    if (at.declares(name)) return at;
  }
  return scope;
}

function returnType(node: Node): Node | null {
  return node.childForFieldName("return_type") ?? node.childForFieldName("returns") ?? node.childForFieldName("type");
}

function argumentCount(list: Node | undefined): number {
  if (!list) return -1;
  const given = list.namedChildren.filter((child) => !child.isExtra);
  if (given.some((child) => /^(?:parameter_pack_expansion|spread_expression)$/.test(child.type))) return -1;
  // Kotlin writes a last argument that is a lambda after the list.
  if (list.type === "annotated_lambda") return 1;
  return (
    given.length + Number(list.type === "value_arguments" && list.parent?.nextSibling?.type === "annotated_lambda")
  );
}
