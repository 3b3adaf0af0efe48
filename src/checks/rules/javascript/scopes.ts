import { type Node, type Program, visitorKeys } from "oxc-parser";
import { addTo } from "../../../graph/collections.js";

export type NodeOf<Type extends string> = Node & { type: Type };
export type FunctionNode = NodeOf<"FunctionDeclaration" | "FunctionExpression" | "ArrowFunctionExpression">;

export interface Binding {
  /** The identifiers that declare it. An overloaded function has several. */
  declarations: Node[];
  references: Node[];
  reassigned: boolean;
}

interface Scope {
  outer?: Scope;
  names: Map<string, Binding>;
  /** `var` stops here. */
  hoists: boolean;
}

const blocks = /^(BlockStatement|For(In|Of)?Statement|SwitchStatement|CatchClause|ClassExpression)$/;
const hoisting = /Function|^(StaticBlock|TSModuleBlock)$/;
const namedDeclaration = /^((Function|Class|TSEnum|TSModule|TSImportEquals)Declaration|TSDeclareFunction)$/;
const scopeKinds = new Map(
  Object.keys(visitorKeys).map((type) => [type, hoisting.test(type) ? "hoists" : blocks.test(type) ? "block" : ""]),
);

/** The file's one traversal: sets `parent`, groups the nodes by type and binds each identifier. */
export function indexProgram(program: Program) {
  const byType = new Map<string, Node[]>();
  const bindings = new Map<Node, Binding>();
  const pending: [NodeOf<"Identifier">, Scope][] = [];

  function declare(pattern: Node | null | undefined, scope: Scope) {
    for (const id of boundBy(pattern)) {
      const binding = scope.names.get(id.name) ?? { declarations: [], references: [], reassigned: false };
      binding.declarations.push(id);
      scope.names.set(id.name, binding);
      bindings.set(id, binding);
    }
  }

  function enter(node: Node, outer: Scope): Scope {
    const kind = scopeKinds.get(node.type);
    const scope = kind ? { outer, names: new Map(), hoists: kind === "hoists" } : outer;
    if ("id" in node && node.type !== "VariableDeclarator") {
      if (namedDeclaration.test(node.type)) declare(node.id, outer);
      else if (kind) declare(node.id, scope);
    }
    if (kind === "hoists" && "params" in node) for (const param of node.params) declare(param, scope);
    else if (node.type === "CatchClause") declare(node.param, scope);
    else if (node.type === "ImportDeclaration") for (const { local } of node.specifiers) declare(local, scope);
    else if (node.type === "VariableDeclaration") {
      let home = scope;
      while (node.kind === "var" && !home.hoists && home.outer) home = home.outer;
      for (const { id } of node.declarations) declare(id, home);
    }
    return scope;
  }

  function visit(node: Node, parent: Node | undefined, outer: Scope) {
    node.parent = parent;
    addTo(byType, node.type, node);
    if (node.type === "Identifier" && !bindings.has(node) && isReference(node)) pending.push([node, outer]);
    const scope = enter(node, outer);
    for (const key of visitorKeys[node.type] ?? []) {
      const child = (node as unknown as Record<string, Node | (Node | null)[] | null>)[key];
      if (!Array.isArray(child)) {
        if (child) visit(child, node, key === "discriminant" ? outer : scope);
      } else for (const item of child) if (item) visit(item, node, scope);
    }
  }

  visit(program, undefined, { names: new Map(), hoists: true });
  for (const [id, scope] of pending) {
    const binding = lookUp(id.name, scope);
    if (!binding) continue;
    binding.references.push(id);
    binding.reassigned ||= isWritten(id);
    bindings.set(id, binding);
  }
  return { byType, bindings };
}

export function isFunction(node: Node | null | undefined): node is FunctionNode {
  const type = node?.type;
  return type === "FunctionDeclaration" || type === "FunctionExpression" || type === "ArrowFunctionExpression";
}

/** The identifiers that a pattern declares. */
export function boundBy(pattern: Node | null | undefined): NodeOf<"Identifier">[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern];
    case "ObjectPattern":
      return pattern.properties.flatMap(boundBy);
    case "ArrayPattern":
      return pattern.elements.flatMap(boundBy);
    case "Property":
      return boundBy(pattern.value);
    case "AssignmentPattern":
      return boundBy(pattern.left);
    case "RestElement":
      return boundBy(pattern.argument);
    case "TSParameterProperty":
      return boundBy(pattern.parameter);
    default:
      return [];
  }
}

/** True for the target of an assignment, in any of its forms. */
export function isWritten(node: Node): boolean {
  const { parent } = node;
  switch (parent?.type) {
    case "AssignmentExpression":
    case "AssignmentPattern":
    case "ForInStatement":
    case "ForOfStatement":
      return parent.left === node;
    case "Property":
      return parent.value === node && parent.parent?.type === "ObjectPattern";
    case "TSAsExpression":
    case "TSNonNullExpression":
    case "TSSatisfiesExpression":
    case "TSTypeAssertion":
      return isWritten(parent);
    default:
      return parent?.type === "UpdateExpression" || parent?.type === "ArrayPattern" || parent?.type === "RestElement";
  }
}

function isReference(id: Node): boolean {
  const parent = id.parent as Node;
  if (parent.type === "MemberExpression") return parent.computed || parent.object === id;
  if ("key" in parent && parent.key === id) return "computed" in parent && parent.computed;
  if (parent.type === "ExportSpecifier") return parent.local === id;
  return !("label" in parent) && parent.type !== "ImportSpecifier";
}

function lookUp(name: string, innermost: Scope): Binding | undefined {
  for (let scope: Scope | undefined = innermost; scope; scope = scope.outer) {
    const binding = scope.names.get(name);
    if (binding) return binding;
  }
  return undefined;
}
