import type { Comment, Node } from "oxc-parser";
import type { ParsedScript } from "../../../graph/languages/javascript/parse.js";
import type { Hit } from "../rule.js";
import { type Assignment, enclosing, type Source } from "../source.js";
import { type Binding, type FunctionNode, indexProgram, isFunction, type NodeOf } from "./scopes.js";

export interface ScriptSource extends Source {
  body: Node[];
  all<Type extends Node["type"]>(type: Type): NodeOf<Type>[];
  /** Undefined for a global. */
  binding(identifier: Node): Binding | undefined;
  /** The initial value of a variable that never gets another; any other node is its own value. */
  initialValue(node: Node): Node;
  /** The `/**` comment that stands directly above a function. */
  docOf(node: FunctionNode): Comment | undefined;
}

export type ScriptHandlers = {
  [Type in Node["type"]]?: (node: NodeOf<Type>, source: ScriptSource) => Hit | undefined;
};

export function scriptSource(path: string, text: string, { program, comments }: ParsedScript): ScriptSource {
  const { byType, bindings } = indexProgram(program);
  const docs = new Map<number, Comment>();
  const gap = /[ \t]*\r?\n?[ \t]*/y;
  for (const comment of comments) {
    gap.lastIndex = comment.end;
    if (comment.type === "Block" && comment.value.startsWith("*") && gap.test(text)) docs.set(gap.lastIndex, comment);
  }
  return {
    path,
    text,
    language: "javascript",
    body: program.body,
    types: {
      binary: ["BinaryExpression", "LogicalExpression"],
      invocation: ["CallExpression"],
      assignment: ["VariableDeclarator", "AssignmentExpression", "AssignmentPattern", "Property", "PropertyDefinition"],
      string: ["Literal", "TemplateLiteral"],
    },
    all: <Type extends string>(type: Type) => (byType.get(type) ?? []) as NodeOf<Type>[],
    binding: (identifier) => bindings.get(identifier),
    initialValue(node) {
      const binding = bindings.get(node);
      const declarator = binding?.declarations.length === 1 && !binding.reassigned && binding.declarations[0]?.parent;
      return (declarator && declarator.type === "VariableDeclarator" && declarator.init) || node;
    },
    docOf: (node) => holdersOf(node).flatMap((holder) => docs.get(holder.start) ?? [])[0],
    binary(node: Node) {
      if (node.type !== "BinaryExpression" && node.type !== "LogicalExpression") return undefined;
      const operator = node.operator === "===" || node.operator === "!==" ? node.operator.slice(0, 2) : node.operator;
      return { node, operator, left: node.left, right: node.right };
    },
    invocation: (node: Node) =>
      node.type === "CallExpression"
        ? { node, callee: node.callee, args: node.arguments, dropped: node.parent?.type === "ExpressionStatement" }
        : undefined,
    assignment: assignmentOf,
    member: memberOf,
    negated: (node: Node) => (node.type === "UnaryExpression" && node.operator === "!" ? node.argument : undefined),
    switchedOn: ({ parent }: Node) =>
      parent?.type === "SwitchCase" && parent.parent?.type === "SwitchStatement"
        ? parent.parent.discriminant
        : undefined,
    identifier: (node: Node) =>
      node.type === "Identifier" ? node.name : node.type === "ThisExpression" ? "this" : undefined,
    number: (node: Node) => (node.type === "Literal" && typeof node.value === "number" ? node.value : undefined),
    string: (node: Node) => stringOf(node),
  };
}

export function memberOf(node: Node): { object: Node; name: string } | undefined {
  if (node.type !== "MemberExpression" || node.computed) return undefined;
  const { object, property } = node;
  return { object, name: property.type === "PrivateIdentifier" ? `#${property.name}` : property.name };
}

export function stringOf(node: Node | undefined): string | undefined {
  if (node?.type === "Literal") return typeof node.value === "string" ? node.value : undefined;
  if (node?.type !== "TemplateLiteral" || node.expressions.length > 0) return undefined;
  return node.quasis[0]?.value.cooked ?? undefined;
}

/** The fixed name of a property or class member. */
export function keyOf(node: Node): string | undefined {
  if (!("key" in node)) return undefined;
  const { key } = node;
  if (key.type === "Literal") return String(key.value);
  if ("computed" in node && node.computed) return undefined;
  return key.type === "PrivateIdentifier" ? `#${key.name}` : key.type === "Identifier" ? key.name : undefined;
}

export function enclosingFunction(node: Node): FunctionNode | undefined {
  return enclosing(node, isFunction) as FunctionNode | undefined;
}

/** The function or class that a node gives its name to, when it has no name of its own. */
export function givenName(node: Node): string {
  const { parent } = node;
  const own = "id" in node && node.id?.type === "Identifier" ? node.id.name : undefined;
  const name = parent && (assignmentOf(parent)?.name ?? keyOf(parent));
  if (name === "constructor" && parent?.parent?.parent) return givenName(parent.parent.parent);
  return (name === "exports" ? undefined : name) ?? own ?? "default";
}

function assignmentOf(node: Node): Assignment | undefined {
  const targetName = (target: Node) => (target.type === "Identifier" ? target.name : memberOf(target)?.name);
  let [name, value]: [string?, (Node | null)?] = [];
  if (node.type === "VariableDeclarator") [name, value] = [targetName(node.id), node.init];
  else if (node.type === "Property" || node.type === "PropertyDefinition") [name, value] = [keyOf(node), node.value];
  else if (node.type === "AssignmentPattern" || (node.type === "AssignmentExpression" && node.operator === "=")) {
    [name, value] = [targetName(node.left), node.right];
  }
  return name && value ? { node, name, value } : undefined;
}

/** A function, and the declarations around it that its doc comment may stand above. */
function holdersOf(node: Node): Node[] {
  const { parent } = node;
  const holds =
    parent &&
    /^(Export\w+|VariableDeclarat\w+|MethodDefinition|Property(Definition)?|AssignmentExpression|ExpressionStatement)$/.test(
      parent.type,
    ) &&
    (parent.type !== "VariableDeclaration" || parent.declarations[0] === node);
  return holds ? [node, ...holdersOf(parent)] : [node];
}
