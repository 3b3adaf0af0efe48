import type { Node, ObjectExpression } from "oxc-parser";
import { visitClass } from "./classes.js";
import type { Draft, Naming } from "./draft.js";
import { type FunctionPlace, visitFunction } from "./functions.js";
import { type Lazy, lazy, type Scope } from "./scope.js";
import { isFunction, keyOf, unwrap } from "./syntax.js";
import { foreign } from "./terms.js";
import { valueOfNode } from "./values.js";
import { visit } from "./walk.js";

interface ObjectPlace extends Pick<Naming, "container" | "memberOf">, Pick<FunctionPlace, "expected" | "receiver"> {
  /** False for an argument inside a function: its callbacks are part of that function. */
  hasSymbols: boolean;
}

/** Returns its members. */
export function visitObject(draft: Draft, node: ObjectExpression, scope: Scope, place: ObjectPlace) {
  const { container, memberOf, hasSymbols } = place;
  const members = new Map<string, Lazy>();
  // Each spread, and the properties before it, lie under whatever comes later.
  const layers: Lazy[] = [];
  let latest = new Map<string, Lazy>();
  const object = lazy(() => draft.object(latest, layers.map((layer) => layer()).reverse()));
  function define(name: string, value: Lazy) {
    members.set(name, value);
    latest.set(name, value);
  }
  draft.values.set(node, object);
  const receiver = place.receiver ?? { self: place.expected ? () => draft.merge([expectedType(), object()]) : object };
  const expectedType = place.expected as Lazy;

  for (const property of node.properties) {
    if (property.type === "SpreadElement") {
      const earlier = latest;
      latest = new Map();
      if (earlier.size > 0) layers.push(() => draft.object(earlier));
      layers.push(() => valueOfNode(draft, property.argument, scope));
      visit(draft, property.argument, scope);
      continue;
    }
    if (property.computed) visit(draft, property.key, scope);
    const name = keyOf(property.key, property.computed);
    if (name === undefined || property.value.type === "Literal") {
      visit(draft, property.value, scope);
      if (name !== undefined) define(name, () => foreign);
      continue;
    }
    const expected = place.expected && (() => draft.member(expectedType(), name));
    const naming: Naming = { name, kind: "method", span: property, container, memberOf };
    if (hasSymbols) visitNamedValue(draft, property.value, scope, { naming, expected, receiver });
    else if (isFunction(property.value)) visitFunction(draft, property.value, scope, { expected, receiver });
    else visit(draft, property.value, scope, expected);
    const value = () => valueOfNode(draft, property.value, scope);
    if (property.kind !== "set") define(name, property.kind === "get" ? () => draft.apply("result", value()) : value);
  }
  return members;
}

/**
 * Visits a value that is given a name, by a variable, a property or an assignment. A function or class becomes a
 * symbol, which is returned, and so do an object's methods.
 */
export function visitNamedValue(
  draft: Draft,
  node: Node,
  scope: Scope,
  place: FunctionPlace & { naming: Naming },
): number | undefined {
  const value = unwrap(node);
  const { naming, expected } = place;
  if (isFunction(value)) return visitFunction(draft, value, scope, place).symbol;
  if (value.type === "ClassExpression") return visitClass(draft, value, scope, naming);
  if (value.type !== "ObjectExpression") visit(draft, node, scope, expected);
  else
    visitObject(draft, value, scope, { container: naming.name, memberOf: naming.memberOf, expected, hasSymbols: true });
  return undefined;
}
