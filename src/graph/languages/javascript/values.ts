import type { CallExpression, NewExpression, Node } from "oxc-parser";
import { namedType, typeOf } from "./annotations.js";
import type { Draft } from "./draft.js";
import type { Scope } from "./scope.js";
import { keyOf, pathOf, requiredBy, stringOf } from "./syntax.js";
import { foreign, type Ref, unknown } from "./terms.js";

/** The term for an expression. Call it only after the walk. */
export function valueOfNode(draft: Draft, node: Node | null | undefined, scope: Scope): Ref {
  const of = (inner: Node | null | undefined) => valueOfNode(draft, inner, scope);
  switch (node?.type) {
    case "Identifier":
    case "JSXIdentifier":
      return nameValue(draft, node.name, scope);
    case "ThisExpression":
      return nameValue(draft, "this", scope);
    case "Super":
      return scope.frame.base?.() ?? unknown;
    case "MemberExpression": {
      const name = node.computed ? stringOf(node.property) : keyOf(node.property);
      return name === undefined ? draft.apply("element", of(node.object)) : draft.member(of(node.object), name);
    }
    case "JSXMemberExpression":
      return draft.member(of(node.object), node.property.name);
    case "CallExpression":
    case "NewExpression":
    case "FunctionExpression":
    case "ArrowFunctionExpression":
    case "ClassExpression":
    case "ObjectExpression":
      return draft.values.get(node)?.() ?? unknown;
    case "TaggedTemplateExpression":
      return draft.apply("result", of(node.tag));
    case "ChainExpression":
    case "TSNonNullExpression":
    case "TSSatisfiesExpression":
    case "TSInstantiationExpression":
      return of(node.expression);
    case "TSAsExpression":
    case "TSTypeAssertion": {
      const isConst = draft.text.slice(node.typeAnnotation.start, node.typeAnnotation.end) === "const";
      return isConst ? of(node.expression) : typeOf(draft, node.typeAnnotation, scope);
    }
    case "AwaitExpression":
      return draft.apply("awaited", of(node.argument));
    case "ImportExpression": {
      const specifier = stringOf(node.source);
      return specifier ? draft.contain("promise", draft.imported(specifier)) : unknown;
    }
    case "AssignmentExpression":
      return of(node.right);
    case "SequenceExpression":
      return of(node.expressions.at(-1));
    case "LogicalExpression":
      return node.operator === "&&" ? of(node.right) : draft.union([of(node.left), of(node.right)]);
    case "ConditionalExpression":
      return draft.union([of(node.consequent), of(node.alternate)]);
    case "ArrayExpression":
      return draft.contain("list", node.elements.length > 8 ? unknown : elementsOf(draft, node.elements.map(of)));
    case "SpreadElement":
      return draft.apply("element", of(node.argument));
    case undefined:
    case "YieldExpression":
      return unknown;
    default:
      return foreign;
  }
}

function elementsOf(draft: Draft, elements: Ref[]): Ref {
  return elements.length === 0 ? unknown : draft.union(elements);
}

const platformGlobals = new Set(["undefined", "window", "document", "require", "describe", "it", "test", "expect"]);

export function nameValue(draft: Draft, name: string, scope: Scope): Ref {
  if (name === "this") return scope.frame.self?.() ?? unknown;
  const binding = scope.lookup(name);
  if (binding) return binding.value();
  if (name === "exports") return draft.imported("");
  if (name === "module") return draft.object(new Map([["exports", () => draft.imported("")]]));
  return platformGlobals.has(name) || name in globalThis ? foreign : draft.intern(`global ${name}`, ["global", name]);
}

/** What a call or `new` gives, knowing the few built-ins that hand back what they were given. */
export function resultOfCall(draft: Draft, node: CallExpression | NewExpression, scope: Scope): Ref {
  const argument = (at: number) => valueOfNode(draft, node.arguments[at], scope);
  const specifier = requiredBy(node);
  if (specifier) return draft.imported(specifier);
  const callee = valueOfNode(draft, node.callee, scope);
  if (callee !== foreign) return draft.apply(node.type === "NewExpression" ? "new" : "result", callee);

  const path = pathOf(node.callee) ?? "";
  if (node.type === "NewExpression") {
    return namedType(draft, [path], (at) => typeOf(draft, node.typeArguments?.params[at], scope), scope);
  }
  if (/^Object\.(freeze|seal|create)$/.test(path)) return argument(0);
  if (path === "Object.assign") return draft.merge(node.arguments.map((_, at) => argument(at)).reverse());
  if (path === "Promise.resolve") return draft.contain("promise", argument(0));
  if (path === "Object.values" || (path === "Array.from" && node.arguments.length === 1)) {
    return draft.contain("list", draft.apply("element", argument(0)));
  }
  return foreign;
}
