import type { Node } from "oxc-parser";
import { type Container, type Definition, extend, instanceStep, newTable, type Reference } from "../facts.js";
import { enclosing, textOf, within } from "../source.js";
import { callableOf } from "./callable.js";
import { isFunction, isWritten, type NodeOf } from "./scopes.js";
import { enclosingFunction, givenName, keyOf, memberOf, type ScriptSource, stringOf } from "./source.js";

export type ReferenceOf = (node: Node | null | undefined) => Reference | null;
type ClassNode = NodeOf<"ClassDeclaration" | "ClassExpression">;

/** Follows expressions to what they stand for, and gathers the definitions that it meets. `null` is "cannot tell". */
export function definitionsOf(source: ScriptSource): { definitions: Definition[]; referenceOf: ReferenceOf } {
  const definitions: Definition[] = [];
  const known = new Map<Node, Reference | null>();

  function referenceOf(node: Node | null | undefined): Reference | null {
    if (!node) return null;
    if (known.has(node)) return known.get(node) ?? null;
    known.set(node, null);
    const reference = follow(node);
    known.set(node, reference);
    return reference;
  }

  function follow(node: Node): Reference | null {
    if (isOwnExports(node, source)) return { module: "", path: [] };
    const module = requiredBy(node);
    if (module !== undefined) return isOwnRequire(node, source) ? null : { module, path: [] };
    if (isFunction(node)) {
      const retyped = /@(type|overload)\b/.test(source.docOf(node)?.value ?? "");
      return retyped ? null : define(node, callableOf(node, source));
    }
    switch (node.type) {
      case "Identifier": {
        const binding = source.binding(node);
        const id = binding?.declarations.length === 1 && !binding.reassigned ? binding.declarations[0] : undefined;
        return id === node ? declaredAs(node) : referenceOf(id);
      }
      case "MemberExpression": {
        const member = memberOf(node);
        return member ? extend(referenceOf(member.object), member.name) : null;
      }
      case "ThisExpression":
        return selfOf(node);
      case "NewExpression":
        return extend(referenceOf(node.callee), instanceStep);
      case "ClassDeclaration":
      case "ClassExpression":
        return defineClass(node);
      case "ObjectExpression":
        return enclosingFunction(node) ? null : defineObject(node);
      case "CallExpression":
        return textOf(node.callee, source) === "Object.freeze" ? referenceOf(node.arguments[0]) : null;
      case "TSAsExpression":
        return textOf(node.typeAnnotation, source) === "const" ? referenceOf(node.expression) : null;
      default:
        return null;
    }
  }

  function declaredAs(id: Node): Reference | null {
    const parent = id.parent as Node;
    if (parent.type.startsWith("Import") && parent.parent?.type === "ImportDeclaration") {
      const imported = parent.type === "ImportSpecifier" ? moduleName(parent.imported) : "default";
      return { module: parent.parent.source.value, path: parent.type === "ImportNamespaceSpecifier" ? [] : [imported] };
    }
    // A declared type may ask for more or less than the value does.
    if ("typeAnnotation" in id && id.typeAnnotation) return null;
    if (parent.type === "VariableDeclarator") return referenceOf(parent.init);
    if (parent.type !== "Property") return "id" in parent && parent.id === id ? referenceOf(parent) : null;
    const key = keyOf(parent);
    return key && parent.parent ? extend(declaredAs(parent.parent), key) : null;
  }

  function selfOf(node: Node): Reference | null {
    const owner = enclosing(
      node,
      (each) => (isFunction(each) && each.type !== "ArrowFunctionExpression") || each.parent?.type === "ClassBody",
    );
    const member = isFunction(owner) ? owner.parent : owner;
    if (member?.parent?.type !== "ClassBody" || !("static" in member) || member.static) return null;
    return extend(referenceOf(member.parent.parent), instanceStep);
  }

  function define(node: Node, definition: Definition): Reference {
    const reference = { definition: definitions.push(definition) - 1, path: [] };
    known.set(node, reference);
    return reference;
  }

  function defineObject(node: NodeOf<"ObjectExpression">): Reference {
    const object = newContainer("object", node);
    const reference = define(node, object);
    for (const property of node.properties) {
      const key = keyOf(property);
      if (key === undefined || property.type !== "Property") {
        object.open = true;
        for (const earlier of Object.keys(object.members)) object.members[earlier] = null;
      } else object.members[key] = property.kind === "init" ? referenceOf(property.value) : null;
    }
    for (const self of within(source.all("ThisExpression"), node)) {
      const name = writtenThrough(self, source);
      if (name !== undefined) object.members[name] = null;
    }
    return reference;
  }

  function defineClass(node: ClassNode): Reference | null {
    const constructs = node.body.body.find((member) => keyOf(member) === "constructor");
    const returnsOther = (constructs ? within(source.all("ReturnStatement"), constructs) : []).some(
      (each) => each.argument && enclosingFunction(each)?.parent === constructs,
    );
    if (returnsOther || node.declare) return null;
    const container = newContainer("class", node);
    const reference = define(node, container);
    container.open = node.decorators.length > 0;
    if (node.superClass) container.bases.push(referenceOf(node.superClass));
    for (const member of node.body.body) {
      const key = keyOf(member);
      if (key === undefined && "key" in member && !textOf(member.key, source).startsWith("Symbol."))
        container.open = true;
      if (key === undefined || !("static" in member)) continue;
      const table = member.static ? container.members : container.instance;
      const plain =
        (member.type === "MethodDefinition" && member.kind !== "get" && member.kind !== "set") ||
        (member.type === "PropertyDefinition" && !member.typeAnnotation && isFunction(member.value));
      table[key] = plain && !(key in table) && member.decorators.length === 0 ? referenceOf(member.value) : null;
    }
    for (const property of within(source.all("TSParameterProperty"), node)) {
      container.instance[/[\w$]+/.exec(textOf(property.parameter, source))?.[0] ?? ""] = null;
    }
    for (const self of within(source.all("ThisExpression"), node)) {
      container.open ||= mayGainAnyMember(self, source);
      const name = writtenThrough(self, source);
      if (name === undefined) continue;
      const member = enclosing<Node>(self, (each) => each.parent === node.body);
      const isStatic = member?.type === "StaticBlock" || (member && "static" in member && member.static);
      container[isStatic ? "members" : "instance"][name] = null;
    }
    return reference;
  }

  return { definitions, referenceOf };
}

function newContainer(kind: Container["kind"], node: Node): Container {
  const name = givenName(node);
  return { kind, name, start: node.start, members: newTable(), instance: newTable(), bases: [], open: false };
}

/** A `require` that is a parameter or a function of the file. A variable holds Node's, from `createRequire`. */
function isOwnRequire(node: Node, source: ScriptSource): boolean {
  const declaration = node.type === "CallExpression" ? source.binding(node.callee)?.declarations[0] : undefined;
  return declaration !== undefined && declaration.parent?.type !== "VariableDeclarator";
}

/** The member that this use of `this` replaces. */
function writtenThrough(self: Node, source: ScriptSource): string | undefined {
  const access = self.parent as Node;
  return isWritten(access) && !isRebinding(access, source) ? memberOf(access)?.name : undefined;
}

/** `this[key] = …`, or `Object.assign(this, …)` and its kin. */
function mayGainAnyMember(self: Node, source: ScriptSource): boolean {
  const parent = self.parent as Node;
  if (parent.type === "MemberExpression") return parent.computed && isWritten(parent);
  const isFilled = parent.type === "CallExpression" && parent.arguments[0] === self;
  return isFilled && /(assign|extend|defineProperty|defineProperties)$/.test(textOf(parent.callee, source));
}

/** `this.save = this.save.bind(this)` leaves the method as it was. */
function isRebinding(target: Node, source: ScriptSource): boolean {
  const { parent } = target;
  const bound = `${textOf(target, source)}.bind(this)`;
  return parent?.type === "AssignmentExpression" && textOf(parent.right, source) === bound;
}

/** The specifier of `require("…")` or `await import("…")`. */
export function requiredBy(node: Node): string | undefined {
  if (node.type === "AwaitExpression" && node.argument.type === "ImportExpression") {
    return stringOf(node.argument.source);
  }
  const isRequire =
    node.type === "CallExpression" && node.callee.type === "Identifier" && node.callee.name === "require";
  return isRequire ? stringOf(node.arguments[0]) : undefined;
}

/** `exports` or `module.exports`. */
export function isOwnExports(node: Node, source: ScriptSource): boolean {
  if (node.type === "Identifier") return node.name === "exports" && !source.binding(node);
  const member = memberOf(node);
  return member?.name === "exports" && source.identifier(member.object) === "module" && !source.binding(member.object);
}

export function moduleName(node: Node): string {
  return node.type === "Identifier" ? node.name : (stringOf(node) ?? "");
}
