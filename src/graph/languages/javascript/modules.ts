import type { ExportDefaultDeclaration, ExportNamedDeclaration, ImportDeclaration, Node } from "oxc-parser";
import { namesOf } from "./annotations.js";
import { declareVariable, visitDeclaration } from "./declarations.js";
import type { Draft } from "./draft.js";
import { lazy, type Scope } from "./scope.js";
import { keyOf } from "./syntax.js";
import { typeKey } from "./terms.js";
import { nameValue, valueOfNode } from "./values.js";
import { visit } from "./walk.js";

type Exports = Draft["exports"];

/** An import or export statement. `exports` are those of the file, or of the namespace that holds it. */
export function visitModuleStatement(draft: Draft, node: Node, scope: Scope, exports: Exports): void {
  if (exports === draft.exports) draft.format = "esm";
  if ("source" in node && node.source?.type === "Literal") draft.addImport(String(node.source.value), node.start);
  switch (node.type) {
    case "ImportDeclaration":
      bindImports(draft, node, scope);
      break;
    case "ExportNamedDeclaration":
      visitNamedExport(draft, node, scope, exports);
      break;
    case "ExportDefaultDeclaration":
      visitDefaultExport(draft, node, scope, exports);
      break;
    case "ExportAllDeclaration":
      if (node.exported) exports.set(keyOf(node.exported) ?? "", () => draft.imported(node.source.value));
      else draft.starExports.push(node.source.value);
      break;
    case "TSExportAssignment":
      visit(draft, node.expression, scope);
      draft.main = () => valueOfNode(draft, node.expression, scope);
      break;
    case "TSImportEqualsDeclaration": {
      const { moduleReference: reference } = node;
      const specifier = reference.type === "TSExternalModuleReference" ? reference.expression.value : undefined;
      if (specifier) draft.addImport(specifier, node.start);
      const [first = "", ...rest] = specifier ? [] : namesOf(reference);
      const aliased = () => rest.reduce((object, name) => draft.member(object, name), nameValue(draft, first, scope));
      scope.bind(node.id.name, { value: lazy(() => (specifier ? draft.imported(specifier) : aliased())) });
    }
  }
}

const bothMeanings = [(name: string) => name, typeKey];

function bindImports(draft: Draft, { source, specifiers }: ImportDeclaration, scope: Scope) {
  for (const specifier of specifiers) {
    if (specifier.type === "ImportNamespaceSpecifier") {
      scope.bind(specifier.local.name, { value: () => draft.imported(source.value) });
      continue;
    }
    const name = specifier.type === "ImportSpecifier" ? (keyOf(specifier.imported) ?? "") : "default";
    for (const key of bothMeanings) {
      scope.bind(key(specifier.local.name), { value: () => draft.imported(source.value, key(name)) });
    }
  }
}

function visitNamedExport(draft: Draft, node: ExportNamedDeclaration, scope: Scope, exports: Exports) {
  const { declaration, source } = node;
  if (declaration?.type === "TSImportEqualsDeclaration") {
    visitModuleStatement(draft, declaration, scope, exports);
    exportLocal(declaration.id.name, declaration.id.name, scope, exports);
  }
  for (const name of declaration ? visitDeclaration(draft, declaration, scope, node) : []) {
    exports.set(name, () => scope.own(name)?.value());
  }
  for (const specifier of node.specifiers) {
    const [local, exported] = [keyOf(specifier.local) ?? "", keyOf(specifier.exported) ?? ""];
    if (!source) exportLocal(local, exported, scope, exports);
    else for (const key of bothMeanings) exports.set(key(exported), () => draft.imported(source.value, key(local)));
  }
}

function visitDefaultExport(draft: Draft, node: ExportDefaultDeclaration, scope: Scope, exports: Exports) {
  const { declaration } = node;
  let local = "default";
  if (declaration.type === "Identifier") local = declaration.name;
  else if (/Declar/.test(declaration.type)) {
    local = visitDeclaration(draft, declaration, scope, node)[0]?.replace(typeKey(""), "") ?? local;
  } else declareVariable(draft, { id: { name: local }, init: declaration, span: node }, scope, scope);
  exportLocal(local, "default", scope, exports);
}

function exportLocal(local: string, exported: string, scope: Scope, exports: Exports) {
  for (const key of bothMeanings) exports.set(key(exported), () => scope.lookup(key(local))?.value());
}
