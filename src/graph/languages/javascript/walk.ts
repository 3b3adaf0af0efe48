import { type CallExpression, type NewExpression, type Node, visitorKeys } from "oxc-parser";
import { typeOf } from "./annotations.js";
import { visitAssignment, visitInheritanceCall } from "./assignments.js";
import { visitClass } from "./classes.js";
import { bindPattern, visitDeclaration, visitVariables } from "./declarations.js";
import type { Draft } from "./draft.js";
import { visitFunction } from "./functions.js";
import { visitModuleStatement } from "./modules.js";
import { visitObject } from "./objects.js";
import { type Lazy, lazy, type Scope } from "./scope.js";
import { pathOf, requiredBy, stringOf, unwrap } from "./syntax.js";
import { unknown } from "./terms.js";
import { resultOfCall, valueOfNode } from "./values.js";

const typeKeys = new Set(["typeAnnotation", "typeArguments", "typeParameters", "returnType"]);
const childKeys = new Map(
  Object.entries(visitorKeys).map(([type, keys]) => [type, keys.filter((key) => !typeKeys.has(key))]),
);

/** Binds names and notes symbols and calls. `expected` is the type that the place of an expression gives it. */
export function visit(draft: Draft, node: Node | null | undefined, scope: Scope, expected?: Lazy): void {
  if (!node) return;
  switch (node.type) {
    case "Identifier":
    case "Literal":
    case "ThisExpression":
      break;
    case "MemberExpression":
      visit(draft, node.object, scope);
      if (node.computed) visit(draft, node.property, scope);
      break;
    case "CallExpression":
    case "NewExpression":
      visitCall(draft, node, scope);
      break;
    case "FunctionDeclaration":
      if (!draft.values.has(node)) visitDeclaration(draft, node, scope, node);
      break;
    case "VariableDeclaration":
    case "TSDeclareFunction":
    case "ClassDeclaration":
    case "TSInterfaceDeclaration":
    case "TSTypeAliasDeclaration":
    case "TSEnumDeclaration":
    case "TSModuleDeclaration":
      visitDeclaration(draft, node, scope, node);
      break;
    case "ImportDeclaration":
    case "ExportNamedDeclaration":
    case "ExportDefaultDeclaration":
    case "ExportAllDeclaration":
    case "TSImportEqualsDeclaration":
    case "TSExportAssignment":
      visitModuleStatement(draft, node, scope, draft.exports);
      break;
    case "FunctionExpression":
    case "ArrowFunctionExpression":
      visitFunction(draft, node, scope, {
        expected,
        naming: node.id ? { name: node.id.name, kind: "function", span: node } : undefined,
      });
      break;
    case "ClassExpression":
      visitClass(draft, node, scope, { name: node.id?.name ?? "(anonymous)", kind: "class", span: node });
      break;
    case "ObjectExpression":
      visitObject(draft, node, scope, { expected, hasSymbols: !scope.frame.returns });
      break;
    case "AssignmentExpression":
      visitAssignment(draft, node, scope);
      break;
    case "ReturnStatement":
      if (node.argument) visitReturned(draft, node.argument, scope);
      break;
    case "BlockStatement":
    case "ForStatement":
    case "ForInStatement":
    case "SwitchStatement":
      visitChildren(draft, node, scope.block());
      break;
    case "ForOfStatement": {
      const inner = scope.block();
      const element = () => draft.apply("element", valueOfNode(draft, node.right, scope));
      if (node.left.type === "VariableDeclaration") visitVariables(draft, node.left, inner, node.left, element);
      visit(draft, node.right, scope);
      visit(draft, node.body, inner);
      break;
    }
    case "CatchClause": {
      const inner = scope.block();
      if (node.param) bindPattern(draft, node.param, inner, inner, () => unknown);
      visit(draft, node.body, inner);
      break;
    }
    case "IfStatement":
    case "ConditionalExpression":
      visit(draft, node.test, scope);
      visit(draft, node.consequent, narrowed(draft, node.test, scope), expected);
      visit(draft, node.alternate, scope, expected);
      break;
    case "LogicalExpression":
      visit(draft, node.left, scope);
      visit(draft, node.right, node.operator === "&&" ? narrowed(draft, node.left, scope) : scope, expected);
      break;
    case "TSAsExpression":
    case "TSSatisfiesExpression":
      visit(draft, node.expression, scope, () => typeOf(draft, node.typeAnnotation, scope));
      break;
    case "ImportExpression": {
      const specifier = stringOf(node.source);
      if (specifier) draft.addImport(specifier, node.start);
      visit(draft, node.source, scope);
      break;
    }
    case "TaggedTemplateExpression":
      noteCall(draft, node.tag, scope);
      visitChildren(draft, node, scope);
      break;
    case "Decorator":
      if (node.expression.type !== "CallExpression") noteCall(draft, node.expression, scope);
      visitChildren(draft, node, scope);
      break;
    case "JSXOpeningElement":
      if (node.name.type !== "JSXIdentifier" || !/^[a-z]/.test(node.name.name)) noteCall(draft, node.name, scope);
      visitChildren(draft, node, scope);
      break;
    case "JSXAttribute":
      if (node.value?.type === "JSXExpressionContainer") noteHandover(draft, node.value.expression, scope);
      visit(draft, node.value, scope);
      break;
    default:
      visitChildren(draft, node, scope);
  }
}

export function visitChildren(draft: Draft, node: Node, scope: Scope): void {
  for (const statement of node.type === "Program" || node.type === "BlockStatement" ? node.body : []) {
    if (statement.type !== "FunctionDeclaration" || !statement.id) continue;
    scope.announce(statement.id.name, () => visit(draft, statement, scope));
  }
  for (const key of childKeys.get(node.type) ?? []) {
    const child = (node as unknown as Record<string, Node | (Node | null)[] | null>)[key];
    if (Array.isArray(child)) for (const each of child) visit(draft, each, scope);
    else if (child) visit(draft, child, scope);
  }
}

export function visitReturned(draft: Draft, node: Node, scope: Scope): void {
  const { returns, expectedReturn: expected } = scope.frame;
  returns?.push(() => valueOfNode(draft, node, scope));
  const value = unwrap(node);
  if (value.type === "ObjectExpression") visitObject(draft, value, scope, { expected, hasSymbols: true });
  else visit(draft, node, scope, expected);
}

function visitCall(draft: Draft, node: CallExpression | NewExpression, scope: Scope) {
  draft.values.set(
    node,
    lazy(() => resultOfCall(draft, node, scope)),
  );
  const specifier = requiredBy(node);
  if (specifier) {
    if (draft.format === "script") draft.format = "commonjs";
    draft.addImport(specifier, node.start);
    return;
  }
  visit(draft, node.callee, scope);
  const callee = noteCall(draft, node.callee, scope);
  if (node.arguments.length === 2 && visitInheritanceCall(draft, pathOf(node.callee, 1), node.arguments, scope)) return;
  node.arguments.forEach((argument, position) => {
    noteHandover(draft, argument, scope);
    visit(draft, argument, scope, () => draft.parameter(callee(), position));
  });
}

function noteCall(draft: Draft, node: Node, scope: Scope): Lazy {
  // `super(…)` calls the base class, where `super.name` is a member of its instance.
  const base = node.type === "Super" ? draft.symbols[scope.frame.owner?.symbol ?? -1]?.base : undefined;
  const callee = base ?? (() => valueOfNode(draft, node, scope));
  const at = node.type === "MemberExpression" ? node.property.start : node.start;
  draft.calls.push({ from: scope.frame.from, callee, at });
  return callee;
}

function noteHandover(draft: Draft, node: Node, scope: Scope) {
  if (node.type !== "Identifier" && node.type !== "MemberExpression") return;
  draft.handovers.push({ from: scope.frame.from, argument: () => valueOfNode(draft, node, scope), at: node.start });
}

/** The scope in which `test` holds, knowing `name instanceof Class`. */
function narrowed(draft: Draft, test: Node, scope: Scope, depth = 4): Scope {
  if (test.type === "LogicalExpression" && test.operator === "&&" && depth > 0) {
    return narrowed(draft, test.right, narrowed(draft, test.left, scope, depth - 1), depth - 1);
  }
  if (test.type !== "BinaryExpression" || test.operator !== "instanceof" || test.left.type !== "Identifier")
    return scope;
  const inner = scope.block();
  inner.bind(test.left.name, { value: () => draft.apply("new", valueOfNode(draft, test.right, scope)) });
  return inner;
}
