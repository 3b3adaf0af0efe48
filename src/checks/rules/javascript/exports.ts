import type { Node } from "oxc-parser";
import { type ModuleFacts, newTable } from "../facts.js";
import { isOwnExports, moduleName, type ReferenceOf, requiredBy } from "./definitions.js";
import { boundBy, isWritten, type NodeOf } from "./scopes.js";
import { keyOf, memberOf, type ScriptSource } from "./source.js";

/** Files whose text does not list all that they export. */
const implicitExports = /\.(vue|svelte|d\.[cm]?ts)$/;

export function exportsOf(source: ScriptSource, referenceOf: ReferenceOf): ModuleFacts {
  const module: ModuleFacts = { format: "commonjs", exports: newTable(), stars: [], open: false };
  for (const statement of source.body) readStatement(statement, module, referenceOf);
  const mentions = source.all("Identifier").flatMap((id) => {
    if ((id.name !== "exports" && id.name !== "module") || source.binding(id)) return [];
    const parent = id.parent as Node;
    if (parent.type === "MemberExpression" && parent.object !== id) return [];
    if (keyOf(parent) === id.name && "key" in parent && parent.key === id) return [];
    if (id.name === "exports") return [id as Node];
    return isOwnExports(parent, source) ? [parent] : memberOf(parent) || parent.type === "BinaryExpression" ? [] : [id];
  });
  for (const mention of mentions) readMention(mention, module, referenceOf, source);
  const isScript = module.format === "commonjs" && mentions.length === 0;
  const isMixed = module.format === "esm" && mentions.length > 0;
  if (isScript || isMixed || implicitExports.test(source.path)) module.open = true;
  return module;
}

function readStatement(statement: Node, module: ModuleFacts, referenceOf: ReferenceOf) {
  const { exports } = module;
  if (statement.type === "TSExportAssignment") module.open = true;
  else if (statement.type === "ExportDefaultDeclaration") {
    const { declaration } = statement;
    exports.default = referenceOf(
      ("id" in declaration && declaration.type !== "FunctionExpression" && declaration.id) || declaration,
    );
  } else if (statement.type === "ExportAllDeclaration") {
    if (statement.exported) exports[moduleName(statement.exported)] = { module: statement.source.value, path: [] };
    else module.stars.push(statement.source.value);
  } else if (statement.type === "ExportNamedDeclaration") {
    const { declaration, source: from } = statement;
    const declared: Node[] =
      declaration?.type === "VariableDeclaration" ? declaration.declarations : declaration ? [declaration] : [];
    for (const id of declared.flatMap((each) => ("id" in each ? boundBy(leftmost(each.id)) : []))) {
      exports[id.name] = id.name in exports ? null : referenceOf(id);
    }
    for (const { local, exported } of statement.specifiers) {
      exports[moduleName(exported)] = from ? { module: from.value, path: [moduleName(local)] } : referenceOf(local);
    }
  } else return;
  module.format = "esm";
}

/** `a` in `namespace a.b`. */
function leftmost(id: Node | null | undefined): Node | null | undefined {
  return id?.type === "TSQualifiedName" ? leftmost(id.left) : id;
}

/** One appearance of `exports`, `module.exports` or a bare `module`. Any that is not understood opens the module. */
function readMention(mention: Node, module: ModuleFacts, referenceOf: ReferenceOf, source: ScriptSource) {
  const parent = mention.parent as Node;
  const name = memberOf(parent)?.name;
  if (name !== undefined) {
    if (!isWritten(parent)) return;
    const value = parent.parent?.type === "AssignmentExpression" ? parent.parent.right : undefined;
    module.exports[name] = name in module.exports ? null : referenceOf(value);
    return;
  }
  if (parent.type !== "AssignmentExpression" || parent.left !== mention) {
    module.open = true;
    return;
  }
  let value: Node = parent.right;
  while (value.type === "AssignmentExpression" && isOwnExports(value.left, source)) value = value.right;
  const replaces = mention.type === "MemberExpression";
  const isOnly = parent.parent?.parent?.type === "Program" && module.whole === undefined;
  if (replaces && isOnly && value.type === "ObjectExpression") {
    module.whole = null;
    readProperties(value, module, referenceOf);
    return;
  }
  module.open = true;
  if (!replaces) return;
  module.whole = isOnly ? referenceOf(value) : null;
  for (const earlier of Object.keys(module.exports)) module.exports[earlier] = null;
}

function readProperties(object: NodeOf<"ObjectExpression">, module: ModuleFacts, referenceOf: ReferenceOf) {
  // A spread or a computed key may replace any property before it.
  const lastOpen = object.properties.findLastIndex((property) => keyOf(property) === undefined);
  for (const [at, property] of object.properties.entries()) {
    const key = keyOf(property);
    const spread = property.type === "SpreadElement" ? requiredBy(property.argument) : undefined;
    if (spread !== undefined) module.stars.push(spread);
    else if (key === undefined || property.type !== "Property") module.open = true;
    else module.exports[key] = property.kind === "init" && at > lastOpen ? referenceOf(property.value) : null;
  }
}
