import { posix } from "node:path";
import type { Node } from "oxc-parser";
import type { Callable, Param } from "../facts.js";
import { enclosing, textOf, within } from "../source.js";
import { type FunctionNode, isFunction } from "./scopes.js";
import { enclosingFunction, givenName, keyOf, memberOf, type ScriptSource } from "./source.js";

export const arithmetic = new Set(["+", "-", "*", "/", "%", "**"]);

/** What a function asks of its callers and gives back. */
export function callableOf(node: FunctionNode, source: ScriptSource): Callable {
  const { body } = node;
  const statements: Node[] = body?.type === "BlockStatement" ? body.body : [];
  const last = statements.at(-1);
  const returns = within(source.all("ReturnStatement"), node).filter((each) => enclosingFunction(each) === node);
  const stub =
    body?.type === "BlockStatement" && (!last || (statements.length === 1 && last.type === "ThrowStatement"));
  const declared = (node.params as Node[]).filter((param) => textOf(param, source).split(/\b/)[0] !== "this");
  const name = givenName(node);
  const doc = source.docOf(node)?.value ?? "";
  const firstReturn = returns.find((each) => !isForEmptyInput(each, source))?.start ?? node.end;
  const gives = !last || last.type === "ThrowStatement" || node.generator || returns.some((each) => each.argument);
  return {
    kind: "function",
    name: name === "default" ? posix.parse(source.path).name : name,
    start: node.start,
    end: node.end,
    params: declared.flatMap((param) =>
      param.type === "RestElement" ? [] : paramOf(param, node, firstReturn, doc, source),
    ),
    rest: declared.at(-1)?.type === "RestElement" || acceptsUndeclared(node, source),
    async: (node.async && !node.generator) || undefined,
    stub: stub || undefined,
    catches: catchesAll(node, statements, source) || undefined,
    result: gives ? "value" : "nothing",
  };
}

function catchesAll(owner: FunctionNode, statements: Node[], source: ScriptSource): boolean {
  const bare = statements.filter((each) => each.type !== "TryStatement" || !each.handler);
  const mayFail = (statement: Node) =>
    [
      ...within<Node>(source.all("AwaitExpression"), statement),
      ...within(source.all("ThrowStatement"), statement),
    ].some((each) => enclosingFunction(each) === owner);
  return bare.length < statements.length && !bare.some(mayFail);
}

/** It reads `arguments`, or its signature has a parameter commented out, to say that it is passed and not used. */
export function acceptsUndeclared(node: FunctionNode, source: ScriptSource): boolean {
  const signature = source.text.slice(node.start, node.body?.start);
  return /\/\*[^*:][^*]*\*\/\s*\)/.test(signature) || /\barguments\b/.test(textOf(node, source));
}

/** `if (items.length === 0) return 0` is no way for a caller to do without the other arguments. */
function isForEmptyInput({ parent }: Node, source: ScriptSource): boolean {
  const guard = parent?.type === "BlockStatement" ? parent.parent : parent;
  return (
    guard?.type === "IfStatement" &&
    /![\w$.?]+\.(length|size)$|\.(length|size) (===? 0|< 1)$/.test(textOf(guard.test, source))
  );
}

function paramOf(declared: Node, owner: FunctionNode, firstReturn: number, doc: string, source: ScriptSource): Param {
  const param = declared.type === "TSParameterProperty" ? declared.parameter : declared;
  const pattern = param.type === "AssignmentPattern" ? param.left : param;
  const name = pattern.type === "Identifier" ? pattern.name : textOf(pattern, source).replace(/\s+/g, " ").slice(0, 40);
  const binding = source.binding(pattern);
  const uses = binding && !binding.reassigned ? binding.references : [];
  const optional =
    pattern !== param ||
    ("optional" in pattern && pattern.optional === true) ||
    mayBeVoid(pattern, source) ||
    doc.includes(`[${name}]`) ||
    doc.includes(`[${name}=`) ||
    doc.includes(`[${name} =`) ||
    doc.includes(`=} ${name}`);
  const needed =
    pattern.type !== "Identifier" ||
    (!uses.some(isChecked) && uses.some((use) => use.start < firstReturnEnd(use) && isSureDemand(use, owner)));
  return {
    name,
    optional: optional || undefined,
    needed: (!optional && needed) || undefined,
    keys: pattern.type === "ObjectPattern" ? keysOf(pattern) : keysRead(uses),
  };

  /** A use inside the first `return` still comes before any way out. */
  function firstReturnEnd(use: Node): number {
    return enclosing(use, (each) => each.type === "ReturnStatement" && each.start === firstReturn)?.end ?? firstReturn;
  }
}

/** TypeScript lets a caller leave out a `void` parameter, and a type parameter may stand for `void`. */
function mayBeVoid(pattern: Node, source: ScriptSource): boolean {
  const type = "typeAnnotation" in pattern && pattern.typeAnnotation;
  return Boolean(type) && /^:\s*([A-Z]|T[A-Z]\w*|[^(]*\bvoid\b[^>]*)$/.test(textOf(type as Node, source));
}

/** All the keys of an object literal or pattern; undefined when some are spread or computed. */
export function keysOf(node: Node): string[] | undefined {
  if (node.type !== "ObjectPattern" && node.type !== "ObjectExpression") return undefined;
  const keys = node.properties.map(keyOf);
  return keys.every((key) => key !== undefined) ? keys : undefined;
}

/** The members that are read from a parameter, provided that it goes nowhere else. */
function keysRead(uses: Node[]): string[] | undefined {
  const keys = uses.map((use) => {
    const parent = use.parent as Node;
    if (parent.type === "VariableDeclarator") return keysOf(parent.id);
    return memberOf(parent)?.name;
  });
  return keys.length > 0 && keys.every((key) => key !== undefined) ? [...new Set(keys.flat())] : undefined;
}

/** True where the code looks at whether a value is there. */
export function isChecked(node: Node): boolean {
  const parent = node.parent as Node;
  if (parent.type === "BinaryExpression") return !arithmetic.has(parent.operator);
  if (parent.type === "UnaryExpression") return parent.operator !== "-";
  if (parent.type === "LogicalExpression") return parent.left === node || isChecked(parent);
  if (parent.type === "ChainExpression") return isChecked(parent);
  if (parent.type === "MemberExpression") return parent.optional && parent.object === node;
  if (parent.type === "CallExpression") return parent.optional && parent.callee === node;
  return parent.type === "SwitchStatement" || ("test" in parent && parent.test === node);
}

function isSureDemand(use: Node, owner: FunctionNode): boolean {
  return isDemand(use) && enclosing(use, (each, child) => each === owner || mayBeSkipped(each, child)) === owner;
}

function isDemand(use: Node): boolean {
  const parent = use.parent as Node;
  switch (parent.type) {
    case "MemberExpression":
      return parent.object === use;
    case "CallExpression":
    case "NewExpression":
      return parent.callee === use || (parent.callee.type === "MemberExpression" && isMath(parent.callee.object));
    case "BinaryExpression":
      return arithmetic.has(parent.operator);
    case "AssignmentExpression":
      return arithmetic.has(parent.operator.slice(0, -1));
    case "VariableDeclarator":
      return parent.id.type !== "Identifier";
    case "TemplateLiteral":
      return parent.parent?.type !== "TaggedTemplateExpression";
    default:
      return parent.type === "ForOfStatement";
  }
}

function isMath(node: Node): boolean {
  return node.type === "Identifier" && node.name === "Math";
}

function mayBeSkipped(node: Node, child: Node): boolean {
  if (isFunction(node)) {
    const method = node.parent?.type === "CallExpression" ? memberOf(node.parent.callee)?.name : undefined;
    return !/^(map|flatMap|reduce|filter|forEach)$/.test(method ?? "");
  }
  if (node.type === "IfStatement" || node.type === "ConditionalExpression") return node.test !== child;
  if (node.type === "LogicalExpression" || node.type === "AssignmentPattern") return node.right === child;
  if (node.type === "AssignmentExpression") return node.right === child && /^(\?\?|\|\||&&)=$/.test(node.operator);
  return /^(SwitchCase|TryStatement|WhileStatement|ChainExpression|ClassBody)$/.test(node.type);
}

/** The result of a function that does nothing but return it. */
export function returnedBy(node: Node): Node | undefined {
  if (!isFunction(node) || !node.body) return undefined;
  if (node.body.type !== "BlockStatement") return node.body;
  const [only, ...others] = node.body.body;
  return (only?.type === "ReturnStatement" && others.length === 0 && only.argument) || undefined;
}
