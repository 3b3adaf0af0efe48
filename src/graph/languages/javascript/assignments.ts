// CommonJS and pre-class JavaScript declare things by assigning them.
import type { AssignmentExpression, Node } from "oxc-parser";
import type { Draft, Naming } from "./draft.js";
import { receiverIn } from "./functions.js";
import { documentedTypes } from "./jsdoc.js";
import { visitNamedValue, visitObject } from "./objects.js";
import { type Frame, type Lazy, lazy, type Scope } from "./scope.js";
import { isFunction, isNothing, pathOf, requiredBy } from "./syntax.js";
import { valueOfNode } from "./values.js";
import { visit } from "./walk.js";

type Owner = NonNullable<Frame["owner"]>;

export function visitAssignment(draft: Draft, node: AssignmentExpression, scope: Scope): void {
  const { left, right } = node;
  const path = /^(\|\||\?\?)?=$/.test(node.operator) ? pathOf(left) : undefined;
  if (path === undefined) {
    visit(draft, left, scope);
    visit(draft, right, scope);
    return;
  }
  const value = lazy(() => valueOfNode(draft, right, scope));
  const expected = () => valueOfNode(draft, left, scope);
  const dot = path.lastIndexOf(".");
  const [object, name] = [path.slice(0, Math.max(dot, 0)), path.slice(dot + 1)];
  const naming: Naming = { name, kind: "function", span: node };

  if (path === "module.exports" && !scope.lookup("module")) {
    if (draft.format === "script") draft.format = "commonjs";
    draft.main = value;
    const required = requiredBy(right);
    if (required) draft.starExports.push(required);
    visitMain(draft, right, scope, naming);
  } else if (object === "module.exports" || (object === "exports" && !scope.lookup(object))) {
    if (draft.format === "script") draft.format = "commonjs";
    // Compilers start a file with `exports.name = void 0`.
    if (right.type !== "UnaryExpression" || right.operator !== "void") draft.exports.set(name, value);
    visitNamedValue(draft, right, scope, { naming, receiver: { self: () => draft.imported("") } });
  } else if (object === "") {
    const binding = scope.lookup(name);
    if (binding?.unset && !isNothing(right)) {
      binding.unset = false;
      if (binding.symbol === undefined) binding.value = value;
      else draft.symbolAt(binding.symbol).is = value;
    }
    visit(draft, right, scope, binding?.value === value ? undefined : expected);
  } else if (name === "prototype" && extendPrototype(draft, ownerOf(path, scope), right, scope)) {
    // Its members were added.
  } else {
    const declared = object === "this" ? documentedTypes(draft, node.start, scope)?.get("@type") : undefined;
    visitMemberAssignment(draft, right, scope, { object, naming, expected, value: declared ?? value, declared });
  }
}

function visitMain(draft: Draft, node: Node, scope: Scope, naming: Naming) {
  const ownName = isFunction(node) || node.type === "ClassExpression" ? node.id?.name : undefined;
  if (node.type === "ObjectExpression") visitObject(draft, node, scope, { hasSymbols: true });
  else visitNamedValue(draft, node, scope, { naming: { ...naming, name: ownName ?? "default" } });
}

interface MemberAssignment {
  object: string;
  naming: Naming;
  expected: Lazy;
  value: Lazy;
  declared?: Lazy;
}

function visitMemberAssignment(draft: Draft, right: Node, scope: Scope, assignment: MemberAssignment) {
  const { object, naming, expected, value, declared } = assignment;
  const owner = ownerOf(object, scope);
  // In TypeScript a member is declared elsewhere, and assigning to it inside a function defines nothing.
  const defines = !scope.frame.returns || (draft.typedByComments && owner !== undefined);
  if (defines) {
    const container = owner ? draft.symbolAt(owner.symbol).fact.name : object.replace(/\.prototype$/, "");
    visitNamedValue(draft, right, scope, {
      naming: { ...naming, kind: "method", container, memberOf: owner?.symbol },
      receiver: owner && receiverIn(draft, owner.symbol, owner.side),
    });
  } else visit(draft, right, scope, expected);
  if (isNothing(right) && !declared) return;
  // The owner may be declared further down, and a member that is declared wins over one that is assigned.
  draft.afterWalk.push(() => {
    const found = owner ?? ownerOf(object, scope);
    if (found && (defines || object === "this")) addMember(draft, found, naming.name, value);
  });
}

/** The symbol that `this`, `Name` or `Name.prototype` stands for. */
function ownerOf(path: string | undefined, scope: Scope): Owner | undefined {
  if (path === "this") return scope.frame.owner;
  const name = path?.replace(/\.prototype$/, "");
  const symbol = name === undefined ? undefined : scope.lookupHoisted(name)?.symbol;
  return symbol === undefined ? undefined : { symbol, side: name === path ? "statics" : "instance" };
}

function addMember(draft: Draft, { symbol, side }: Owner, name: string, value: Lazy) {
  const entry = draft.symbolAt(symbol);
  entry[side] ??= new Map();
  if (!entry[side].has(name)) entry[side].set(name, value);
}

/** `Name.prototype = { … }` or `= Object.create(Base.prototype)`. Returns whether `node` was one of those. */
function extendPrototype(draft: Draft, owner: Owner | undefined, node: Node | undefined, scope: Scope): boolean {
  if (owner?.side !== "instance") return false;
  if (node?.type === "ObjectExpression") {
    const { symbol, side } = owner;
    const place = { container: draft.symbolAt(symbol).fact.name, memberOf: symbol, hasSymbols: true };
    const members = visitObject(draft, node, scope, { ...place, receiver: receiverIn(draft, symbol, side) });
    for (const [name, value] of members) addMember(draft, owner, name, value);
    return true;
  }
  const isCreate = node?.type === "CallExpression" && pathOf(node.callee) === "Object.create";
  return isCreate && inheritFromPrototype(draft, owner, node.arguments[0], scope);
}

function inheritFromPrototype(draft: Draft, owner: Owner | undefined, node: Node | undefined, scope: Scope): boolean {
  const isPrototype = node?.type === "MemberExpression" && pathOf(node)?.endsWith(".prototype");
  return !!isPrototype && inherit(draft, owner, node.object, scope);
}

function inherit(draft: Draft, owner: Owner | undefined, base: Node | undefined, scope: Scope): boolean {
  if (!owner || !base) return false;
  const supertype = lazy(() => valueOfNode(draft, base, scope));
  draft.symbolAt(owner.symbol).base = supertype;
  draft.inherits.push({ from: owner.symbol, supertype });
  visit(draft, base, scope);
  return true;
}

/** Returns true, having visited the arguments, for the calls that give a constructor a base or methods. */
export function visitInheritanceCall(draft: Draft, callee: string | undefined, [first, second]: Node[], scope: Scope) {
  const owner = () => ownerOf(first && pathOf(first), scope);
  if (callee === "util.inherits" || callee === "inherits") return inherit(draft, owner(), second, scope);
  if (callee === "Object.setPrototypeOf") return inheritFromPrototype(draft, owner(), second, scope);
  return callee === "Object.assign" && extendPrototype(draft, owner(), second, scope);
}
