import type { Node } from "web-tree-sitter";
import type { Definitions } from "./definitions.js";
import type { Dialect } from "./dialect.js";
import { type Definition, type Detail, fileScope, Step } from "./facts.js";
import type { Match } from "./match.js";
import type { Binding, Scope } from "./scope.js";

const longestShownValue = 40;

/** Collects a file's locals, which stay in their scopes, and its fields and globals, which become definitions. */
export class Variables {
  /** By the position of the name, because several patterns may describe one binding. */
  private readonly bindings = new Map<number, Binding>();
  private readonly variables = new Map<string, { definition: Definition; bindings: Binding[] }>();

  constructor(
    private readonly dialect: Dialect,
    private readonly detail: Detail,
    private readonly definitions: Definitions,
  ) {}

  readValues(file: Scope) {
    for (const { definition, bindings } of this.variables.values()) definition.value = file.agreed(bindings);
  }

  /** `target` is a name, or a pattern whose names hold unknown parts of the value. */
  bind(match: Match, target: Node, scope: Scope) {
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
        // In `Some(x)`, only `x` is bound.
        const matched = node.childForFieldName("type");
        for (const child of node.namedChildren)
          if (child.id !== matched?.id) pending.push({ node: child, whole: false });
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
    const name = node.text;
    if (known) return this.show(name, scope, parts);
    this.bindings.set(node.startIndex, binding);

    if (what === "field") {
      const type = scope.enclosingType();
      if (type !== fileScope) this.addVariable(name, type, binding);
    } else if (what === "assigned") {
      assignedIn(scope, name).bind(name, binding);
    } else if (scope.isBlock || /function|variable/.test(scope.definition?.role ?? "")) {
      scope.bind(name, binding);
    } else if (scope.definition?.role === "type") {
      this.addVariable(name, scope.index, binding);
      if (this.dialect.rules.implicitThis) scope.hide(name);
    } else {
      this.addVariable(name, scope.index, binding);
      this.show(name, scope, parts);
    }
  }

  /** Of all variables, only those at the top of a file or namespace are symbols. */
  private show(name: string, scope: Scope, { whole, value }: Match["parts"]) {
    if (!whole || scope.definition?.role === "type") return;
    const definition = this.variables.get(`${scope.index} ${name}`)?.definition;
    if (!definition || definition.symbol !== undefined) return;
    const isLong = value && value.endIndex - value.startIndex > longestShownValue;
    this.definitions.addSymbol(definition, name, "variable", whole, isLong ? value : undefined);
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
    if (binding.scope.index !== parent) variable.definition.valueScope ??= binding.scope.index;
    return variable.definition;
  }
}

/** An assignment changes the local of an enclosing block if there is one, and otherwise makes a new one. */
function assignedIn(scope: Scope, name: string): Scope {
  for (let at: Scope | undefined = scope; at; at = at.outerFor(name)) {
    if (at.declares(name)) return at;
  }
  return scope;
}
