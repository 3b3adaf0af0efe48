import { annotationOf, bindTypeParameters, isThisParameter, typeOf } from "./annotations.js";
import { bindPattern } from "./declarations.js";
import type { Draft, Naming } from "./draft.js";
import { documentedTypes } from "./jsdoc.js";
import { type Frame, type Lazy, lazy, Scope } from "./scope.js";
import type { AnyFunction } from "./syntax.js";
import { foreign, unknown } from "./terms.js";
import { visit, visitChildren, visitReturned } from "./walk.js";

export interface FunctionPlace {
  /** Makes it a symbol. */
  naming?: Naming;
  /** The symbol of its earlier overloads, which it extends. */
  overloads?: number;
  expected?: Lazy;
  /** What `this` and `super` are in a method. */
  receiver?: Pick<Frame, "self" | "owner" | "base">;
}

/** More `return` statements than this say too little about a function's type to be worth following. */
const mostReturns = 6;

/** Returns its symbol, if it has one, and the values of its parameters. */
export function visitFunction(draft: Draft, node: AnyFunction, outer: Scope, place: FunctionPlace) {
  const { naming, overloads, expected } = place;
  const returns: Lazy[] = [];
  const parameters: Lazy[] = [];
  const signature = lazy(() => draft.add(["function", returned(), parameters.map((parameter) => parameter())]));
  const symbol = overloads ?? (naming && draft.declare(naming, outer, node.body?.start ?? node.end, signature));
  if (overloads !== undefined) draft.addOverload(overloads, naming?.span ?? node, node.body ? undefined : node.end);
  const value = symbol === undefined ? signature : () => draft.symbol(symbol);
  draft.values.set(node, value);

  const { self, owner, base } =
    node.type === "ArrowFunctionExpression" ? outer.frame : (place.receiver ?? constructed(draft, symbol));
  const frame: Frame = { from: symbol ?? outer.frame.from, self, owner, base, returns, expectedReturn: undefined };
  const scope = bindTypeParameters(draft, node.typeParameters, new Scope(frame, outer, true));
  const documented = naming && documentedTypes(draft, naming.span.start, outer);
  const declaredReturn = node.returnType
    ? lazy(() => typeOf(draft, node.returnType, scope))
    : documented?.get("@returns");
  frame.expectedReturn = declaredReturn ?? (expected && (() => draft.apply("result", expected())));

  function returned() {
    if (declaredReturn) return declaredReturn();
    if (node.generator || returns.length > mostReturns) return unknown;
    const inferred = node.body ? draft.union(returns.map((each) => each())) : foreign;
    return node.async ? draft.contain("promise", draft.apply("awaited", inferred)) : inferred;
  }

  if (node.type === "FunctionExpression" && node.id) scope.bind(node.id.name, { value, symbol });
  for (const parameter of node.params) {
    const annotation = annotationOf(parameter);
    const annotated = annotation && lazy(() => typeOf(draft, annotation, scope));
    if (isThisParameter(parameter)) {
      frame.self = annotated ?? undefined;
      continue;
    }
    const pattern = parameter.type === "TSParameterProperty" ? parameter.parameter : parameter;
    const name = pattern.type === "AssignmentPattern" ? pattern.left : pattern;
    const position = parameters.length;
    const declared = annotated ?? (name.type === "Identifier" ? documented?.get(name.name) : undefined);
    parameters.push(declared ?? (() => unknown));
    const given = declared ?? (() => (expected ? draft.parameter(expected(), position) : unknown));
    bindPattern(draft, pattern, scope, scope, given);
    for (const decorator of parameter.decorators ?? []) visit(draft, decorator, outer);
  }

  if (node.body?.type === "BlockStatement") visitChildren(draft, node.body, scope);
  else if (node.body) visitReturned(draft, node.body, scope);
  return { symbol, parameters };
}

/** In a function with a capitalised name, `this` is the object that `new` makes. */
function constructed(draft: Draft, symbol: number | undefined): Pick<Frame, "self" | "owner" | "base"> {
  if (symbol === undefined || !/^[A-Z]/.test(draft.symbolAt(symbol).fact.name)) return {};
  return receiverIn(draft, symbol, "instance");
}

/** `this` and `super` in a member of this symbol. */
export function receiverIn(draft: Draft, symbol: number, side: "statics" | "instance") {
  const onSide = (of: number) => (side === "instance" ? draft.apply("new", of) : of);
  return {
    self: () => onSide(draft.symbol(symbol)),
    base: () => onSide(draft.symbolAt(symbol).base?.() ?? unknown),
    owner: { symbol, side },
  };
}
