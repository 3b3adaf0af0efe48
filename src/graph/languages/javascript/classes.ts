import type { AccessorProperty, Class, MethodDefinition, PropertyDefinition } from "oxc-parser";
import { bindTypeParameters, isFunctionType, typeOf } from "./annotations.js";
import type { Draft, Naming } from "./draft.js";
import { receiverIn, visitFunction } from "./functions.js";
import { documentedTypes } from "./jsdoc.js";
import { type Lazy, lazy, Scope } from "./scope.js";
import { isFunction, isNothing, keyOf } from "./syntax.js";
import { unknown } from "./terms.js";
import { valueOfNode } from "./values.js";
import { visit, visitChildren } from "./walk.js";

/** Returns its symbol. */
export function visitClass(draft: Draft, node: Class, outer: Scope, naming: Naming): number {
  const start = Math.min(naming.span.start, node.decorators[0]?.start ?? naming.span.start);
  const span = { start, end: naming.span.end };
  const symbol = draft.declare({ ...naming, kind: "class", span }, outer, node.body.start, () => unknown);
  const value = () => draft.symbol(symbol);
  draft.values.set(node, value);
  const entry = draft.symbolAt(symbol);
  const members = { statics: new Map<string, Lazy>(), instance: new Map<string, Lazy>() };
  Object.assign(entry, members);

  const scope = bindTypeParameters(draft, node.typeParameters, outer.within({ from: symbol }));
  if (node.type === "ClassExpression" && node.id) scope.bind(node.id.name, { value, symbol });
  for (const decorator of node.decorators) visit(draft, decorator, scope);
  if (node.superClass) {
    visit(draft, node.superClass, scope);
    entry.base = lazy(() => valueOfNode(draft, node.superClass, outer));
    draft.inherits.push({ from: symbol, supertype: entry.base });
  }
  for (const clause of node.implements ?? []) {
    draft.inherits.push({ from: symbol, supertype: () => typeOf(draft, clause, scope) });
  }

  const scopes = {
    statics: scope.within(receiverIn(draft, symbol, "statics")),
    instance: scope.within(receiverIn(draft, symbol, "instance")),
  };
  let overloads: number | undefined;
  for (const element of node.body.body) {
    if (element.type === "TSIndexSignature") continue;
    if (element.type === "StaticBlock") {
      visitChildren(draft, element, new Scope({ ...scopes.statics.frame, returns: [] }, scopes.statics, true));
      continue;
    }
    const side = element.static ? "statics" : "instance";
    const name = keyOf(element.key, element.computed) ?? "(computed)";
    const isPublic = element.accessibility !== "private" && !name.startsWith("#");
    const member: Naming = { name, kind: "method", span: element, memberOf: isPublic ? symbol : undefined };
    if (element.computed) visit(draft, element.key, scope);
    for (const decorator of element.decorators) visit(draft, decorator, scope);
    if (!("kind" in element)) {
      const field = visitField(draft, element, scopes[side], member);
      if (field) members[side].set(name, field);
      continue;
    }
    const continued = draft.symbols[overloads ?? -1]?.fact.name === name ? overloads : undefined;
    const method = visitMethod(draft, element, scopes[side], member, continued);
    overloads =
      element.value.body || (element.kind !== "method" && element.kind !== "constructor") ? undefined : method;
    if (element.kind === "constructor") entry.is = draft.symbolAt(method).is;
    else if (element.kind === "get") members[side].set(name, () => draft.apply("result", draft.symbol(method)));
    else if (element.kind === "method") members[side].set(name, () => draft.symbol(method));
  }
  return symbol;
}

function visitMethod(draft: Draft, node: MethodDefinition, scope: Scope, naming: Naming, overloads?: number): number {
  const { symbol, parameters } = visitFunction(draft, node.value, scope, { naming, overloads, receiver: scope.frame });
  node.value.params.forEach((parameter, position) => {
    if (parameter.type !== "TSParameterProperty") return;
    const pattern = parameter.parameter.type === "AssignmentPattern" ? parameter.parameter.left : parameter.parameter;
    if (pattern.type !== "Identifier") return;
    const memberOf = parameter.accessibility === "private" ? undefined : scope.frame.from;
    const member: Naming = { name: pattern.name, kind: "method", span: parameter, memberOf };
    const is = parameters[position] as Lazy;
    const field = isFunctionType(pattern.typeAnnotation) ? callableField(draft, member, scope, is) : is;
    draft.symbolAt(scope.frame.from).instance?.set(pattern.name, field);
  });
  return symbol as number;
}

/** The field's value, or undefined when it is left to the first `this.name = …`. */
function visitField(draft: Draft, node: PropertyDefinition | AccessorProperty, scope: Scope, naming: Naming) {
  const { typeAnnotation, value } = node;
  const declared = typeAnnotation
    ? lazy(() => typeOf(draft, typeAnnotation, scope))
    : documentedTypes(draft, node.start, scope)?.get("@type");
  if (isFunction(value)) {
    visitFunction(draft, value, scope, { naming, expected: declared, receiver: scope.frame });
    return draft.values.get(value);
  }
  const field = declared && isFunctionType(typeAnnotation) ? callableField(draft, naming, scope, declared) : declared;
  visit(draft, value, scope, declared);
  return field ?? (isNothing(value) ? undefined : () => valueOfNode(draft, value, scope));
}

/** A field that is declared to hold a function is a symbol, so that calls of it have a target. */
function callableField(draft: Draft, naming: Naming, scope: Scope, is: Lazy): Lazy {
  const symbol = draft.declare(naming, scope, naming.span.end, is);
  return () => draft.symbol(symbol);
}
