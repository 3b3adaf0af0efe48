import type { Node } from "web-tree-sitter";
import type { SymbolFact, SymbolKind } from "../../types.js";
import type { Dialect } from "./dialect.js";
import { constructorName, type Definition, type Detail, Step } from "./facts.js";
import { definitionKinds, type Match } from "./match.js";
import type { Scope } from "./scope.js";
import { outline } from "./symbol.js";
import { arityOf, lastStep, pathOf } from "./text.js";

/** Collects a file's functions, types and namespaces. */
export class Definitions {
  readonly symbols: SymbolFact[] = [];
  private readonly source: { text: string; lines: string[] };

  constructor(
    private readonly dialect: Dialect,
    private readonly detail: Detail,
    text: string,
  ) {
    this.source = { text, lines: text.split("\n") };
  }

  /** Returns the scope of the definition's body. */
  define({ what, node, parts }: Match, scope: Scope): Scope {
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
    if (ownerText) definition.owner = ownerText === Step.root ? ownerText : (scope.type(ownerText) ?? Step.outside);
    if (holder?.role === "function" && !rules.closedFunctions) scope.hide(name);
    if (described.alsoInPlace) definition.alsoInPlace = true;
    if (described.base) definition.bases = [scope.type(described.base) ?? Step.unknown];
    if (described.static) definition.static = true;
    if (described.prototype) definition.prototype = true;

    const isMember = holder?.role === "type" || holder?.role === "extension" || ownerText !== undefined;
    if (what === "constructor" || described.isConstructor || (isMember && name === syntax.constructorMethod)) {
      definition.name = constructorName;
    }
    if (role === "alias") definition.value = scope.type(described.type ?? parts.type?.text ?? "");
    if (role === "function" && !described.isSetter) {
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

  addSymbol(definition: Definition, name: string, kind: SymbolKind, node: Node, body?: Node | null) {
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
    const parent = this.detail.definitions[definition.parent];
    if (definition.owner === Step.root) return undefined;
    if (definition.owner && definition.owner !== Step.outside && parent?.role !== "type")
      return lastStep(definition.owner);
    if (!parent || parent.role === "namespace") return undefined;
    return this.symbols[parent.symbol ?? -1]?.name ?? this.containerOf(parent);
  }
}

function returnType(node: Node): Node | null {
  return node.childForFieldName("return_type") ?? node.childForFieldName("returns") ?? node.childForFieldName("type");
}
