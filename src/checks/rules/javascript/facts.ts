import type { Node } from "oxc-parser";
import { type CallFact, distinctUses, extend, type Facts, instanceStep, spanOf, type Use } from "../facts.js";
import { enclosing, nameOf, textOf, within } from "../source.js";
import { stringsOf } from "../strings.js";
import { arithmetic, isChecked, keysOf } from "./callable.js";
import { definitionsOf, isOwnExports, moduleName, type ReferenceOf, requiredBy } from "./definitions.js";
import { exportsOf } from "./exports.js";
import { isFunction, isWritten, type NodeOf } from "./scopes.js";
import { enclosingFunction, keyOf, memberOf, type ScriptSource } from "./source.js";

const keyed = [
  "Property",
  "MethodDefinition",
  "PropertyDefinition",
  "TSPropertySignature",
  "TSMethodSignature",
] as const;

export function scriptFacts(source: ScriptSource): Facts {
  const { definitions, referenceOf } = definitionsOf(source);
  const writes = source.all("MemberExpression").flatMap((node) => (isWritten(node) && memberOf(node)) || []);
  const module = exportsOf(source, referenceOf);
  const foreign = writes.filter(
    ({ object }) => object.type !== "ThisExpression" && (module.whole || !isOwnExports(object, source)),
  );
  const augmented = source
    .all("TSModuleDeclaration")
    .flatMap((node) => (node.id.type === "Literal" ? within(source.all("Identifier"), node) : []));
  const keys = keyed
    .flatMap((type) => source.all(type) as Node[])
    .filter((node) => node.parent?.type !== "ObjectPattern");
  const classes = [...source.all("ClassDeclaration"), ...source.all("ClassExpression")];
  // Every class is defined, used or not, because it may override a method of its base.
  for (const node of classes) referenceOf(node);
  return {
    definitions,
    module,
    calls: [...source.all("CallExpression"), ...source.all("NewExpression")].flatMap((node) =>
      callOf(node, source, referenceOf),
    ),
    uses: distinctUses([...importedNames(source, referenceOf), ...memberReads(source, referenceOf)]),
    requires: requiresOf(source),
    assigned: [...new Set(foreign.map(({ name }) => name))],
    patched: [...new Set(augmented.map(({ name }) => name))],
    defined: [...new Set([...writes.map(({ name }) => name), ...keys.flatMap((node) => keyOf(node) ?? [])])],
    strings: stringsOf(source),
  };
}

function callOf(node: NodeOf<"CallExpression" | "NewExpression">, source: ScriptSource, referenceOf: ReferenceOf) {
  const isSuper = node.callee.type === "Super";
  const owner = isSuper ? enclosing<Node>(node, (each) => "superClass" in each) : undefined;
  const named = referenceOf(owner && "superClass" in owner ? owner.superClass : node.callee);
  const callee = isSuper || node.type === "NewExpression" ? extend(named, instanceStep, "constructor") : named;
  if (!callee) return [];
  const call: CallFact = {
    callee,
    at: spanOf(node),
    args: node.arguments.map((arg) => ({ name: nameOf(arg, source), keys: keysOf(arg) })),
    spread: node.arguments.some((arg) => arg.type === "SpreadElement") || undefined,
    use: callee === named ? fateOf(node, source) : "other",
    tried: isTried(node) || undefined,
    inAsync: enclosingFunction(node)?.async || undefined,
  };
  return [call];
}

/** What becomes of a value. One that is only put in a variable shares the fate of that variable's reads. */
function fateOf(node: Node, source: ScriptSource): CallFact["use"] {
  const parent = node.parent as Node;
  if (parent.type === "ExpressionStatement") return "dropped";
  if (isCondition(node)) return "tested";
  if (parent.type === "BinaryExpression" && (arithmetic.has(parent.operator) || /^[<>]=?$/.test(parent.operator))) {
    return "operand";
  }
  const member = memberOf(parent)?.name;
  if (member) return { member };
  if (parent.type === "AssignmentExpression" && parent.right === node) return "assigned";
  if (parent.type !== "VariableDeclarator") return "other";
  const key = keysOf(parent.id)?.[0];
  if (key) return { member: key };
  const binding = source.binding(parent.id);
  if (!binding || binding.reassigned || node.type === "Identifier") return "other";
  const fates = binding.references.map((reference) => fateOf(reference, source));
  const read = fates.find((fate) => typeof fate === "object" || fate === "operand");
  return read ?? (fates.length === 0 ? "other" : fates.every((fate) => fate === "tested") ? "tested" : "assigned");
}

function isCondition(node: Node): boolean {
  const parent = node.parent as Node;
  if (parent.type === "LogicalExpression") return isCondition(parent);
  if (parent.type === "UnaryExpression")
    return parent.operator === "!" && parent.parent?.type !== "ExpressionStatement";
  return parent.type !== "SwitchCase" && "test" in parent && parent.test === node;
}

function isTried(node: Node): boolean {
  const guards = (each: Node, child: Node) => each.type === "TryStatement" && each.block === child && !!each.handler;
  return enclosing(node, (each, child) => isFunction(each) || guards(each, child))?.type === "TryStatement";
}

function importedNames(source: ScriptSource, referenceOf: ReferenceOf): Use[] {
  const uses: Use[] = [];
  // JavaScript can export types from JSDoc or Flow comments, which the facts do not list.
  const add = (node: Node, module: string, name: string, isType: boolean) =>
    uses.push({ reference: { module, path: [name] }, at: spanOf(node), how: "imported", guarded: isType || undefined });
  for (const { specifiers, source: from, importKind } of source.all("ImportDeclaration")) {
    for (const node of specifiers) {
      if (node.type === "ImportNamespaceSpecifier") continue;
      const named = node.type === "ImportSpecifier";
      const isType = importKind === "type" || (named && node.importKind === "type");
      add(node, from.value, named ? moduleName(node.imported) : "default", isType);
    }
  }
  for (const { specifiers, source: from, exportKind } of source.all("ExportNamedDeclaration")) {
    for (const node of specifiers) {
      if (from) add(node, from.value, moduleName(node.local), exportKind === "type" || node.exportKind === "type");
    }
  }
  for (const { id, init } of source.all("VariableDeclarator")) {
    if (id.type !== "ObjectPattern" || !init) continue;
    for (const property of id.properties) {
      const binding = property.type === "Property" && source.binding(property.value);
      const reference = binding && extend(referenceOf(init), keyOf(property) ?? "");
      if (!reference || reference.path.at(-1) === "") continue;
      const guarded = binding.references.length === 0 || binding.references.some(isChecked) || undefined;
      uses.push({ reference, at: spanOf(property), how: "read", guarded });
    }
  }
  return uses;
}

function memberReads(source: ScriptSource, referenceOf: ReferenceOf): Use[] {
  const reads = source.all("MemberExpression").filter((node) => !isWritten(node) && referenceOf(node));
  const checked = new Set(reads.filter(isChecked).map((node) => textOf(node, source)));
  return reads.flatMap((node) => {
    const reference = referenceOf(node);
    const guarded = checked.has(textOf(node, source)) || undefined;
    return reference ? { reference, at: spanOf(node), how: howUsed(node, source), guarded } : [];
  });
}

function howUsed(node: Node, source: ScriptSource): Use["how"] {
  const { parent } = node;
  if (parent?.type === "CallExpression" && parent.callee === node) return "called";
  const target = parent?.type === "AssignmentExpression" ? memberOf(parent.left) : undefined;
  return target && isOwnExports(target.object, source) ? "re-exported" : "read";
}

function requiresOf(source: ScriptSource): Facts["requires"] {
  const declared = source.body.flatMap((node) =>
    "source" in node && node.source?.type === "Literal"
      ? { specifier: String(node.source.value), at: spanOf(node.source) }
      : [],
  );
  const called = source.all("CallExpression").flatMap((node) => {
    const specifier = requiredBy(node);
    return specifier && !source.binding(node.callee) && !isTried(node) ? { specifier, at: spanOf(node) } : [];
  });
  return [...declared, ...called].filter(({ specifier }) => specifier.startsWith("."));
}
