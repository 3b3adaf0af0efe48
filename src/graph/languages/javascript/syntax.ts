import type { ArrowFunctionExpression, Function as FunctionNode, Node } from "oxc-parser";

export type AnyFunction = FunctionNode | ArrowFunctionExpression;

export function isFunction(node: Node | null | undefined): node is AnyFunction {
  return node?.type === "ArrowFunctionExpression" || node?.type === "FunctionExpression";
}

/** The expression inside `as`, `satisfies` and `!`. */
export function unwrap(node: Node): Node {
  const wraps = node.type === "TSAsExpression" || node.type === "TSSatisfiesExpression";
  return wraps || node.type === "TSNonNullExpression" ? unwrap(node.expression) : node;
}

export function stringOf(node: Node | null | undefined): string | undefined {
  if (node?.type === "Literal") return typeof node.value === "string" ? node.value : undefined;
  if (node?.type !== "TemplateLiteral" || node.expressions.length > 0) return undefined;
  return node.quasis[0]?.value.cooked ?? undefined;
}

/** The name of a property or an export. A computed `[Symbol.iterator]` or `[key]` keeps its brackets. */
export function keyOf(key: Node, computed = false): string | undefined {
  if (key.type === "PrivateIdentifier") return `#${key.name}`;
  if (key.type === "Identifier" && !computed) return key.name;
  const path = pathOf(key);
  return path ? `[${path}]` : stringOf(key);
}

/** `a.b.c` as text, for a short chain of plain names. */
export function pathOf(node: Node, depth = 4): string | undefined {
  if (node.type === "Identifier") return node.name;
  if (node.type === "ThisExpression") return "this";
  if (node.type !== "MemberExpression" || depth === 0) return undefined;
  const name = node.computed ? stringOf(node.property) : keyOf(node.property);
  const object = name && pathOf(node.object, depth - 1);
  return object ? `${object}.${name}` : undefined;
}

/** The specifier of `require("…")`. */
export function requiredBy(node: Node): string | undefined {
  if (node.type !== "CallExpression" || node.callee.type !== "Identifier") return undefined;
  return node.callee.name === "require" ? stringOf(node.arguments[0]) : undefined;
}

export function isNothing(node: Node | null | undefined): boolean {
  if (!node) return true;
  return node.type === "Identifier" ? node.name === "undefined" : node.type === "Literal" && node.raw === "null";
}
