import { addTo, cached } from "../../../graph/collections.js";
import { textOf } from "../source.js";
import { field, fields, type TreeNode, type TreeSource } from "../tree.js";
import { scopeOf } from "./source.js";

/** For each scope (`undefined` is the module), the identifiers that bind each name there. */
export type Scopes = Map<TreeNode | undefined, Map<string, TreeNode[]>>;

const patterns = /^(\w+_pattern|pattern_list|as_pattern_target|tuple|list|expression_list|dotted_name)$/;
const leftBinders = ["assignment", "augmented_assignment", "for_statement", "for_in_clause", "type_alias_statement"];

export function scopesOf(source: TreeSource): Scopes {
  const scopes: Scopes = new Map();
  function bind(id: TreeNode | undefined, scope: TreeNode | undefined) {
    if (id)
      addTo(
        cached(scopes, scope, () => new Map()),
        textOf(id, source),
        id,
      );
  }
  function bindAll(types: string[], targets: (node: TreeNode) => (TreeNode | undefined)[]) {
    for (const node of types.flatMap((type) => source.all(type))) {
      for (const id of targets(node)) bind(id, scopeOf(node));
    }
  }

  bindAll(["function_definition", "class_definition", "named_expression"], (node) => [field(node, "name")]);
  bindAll(leftBinders, (node) => namesIn(node.children[0]));
  bindAll(["as_pattern_target", "case_pattern"], namesIn);
  bindAll(["import_statement", "import_from_statement"], (node) =>
    fields(node, "name").map((name) => field(name, "alias") ?? name.children[0]),
  );
  for (const list of [...source.all("parameters"), ...source.all("lambda_parameters")]) {
    for (const param of list.children) bind(paramName(param), list.parent);
  }
  // A name that some function may rebind has no single known value, in any scope that could own it.
  for (const statement of [...source.all("global_statement"), ...source.all("nonlocal_statement")]) {
    for (const id of statement.children) {
      if (statement.type === "global_statement") for (const scope of [scopeOf(statement), undefined]) bind(id, scope);
      else for (let scope = scopeOf(statement); scope; scope = scopeOf(scope)) bind(id, scope);
    }
  }
  return scopes;
}

/** The identifiers that bind the name which `id` reads. */
export function lookUp(id: TreeNode, scopes: Scopes, source: TreeSource): TreeNode[] {
  const name = textOf(id, source);
  const innermost = scopeOf(id);
  for (let scope = innermost; scope; scope = scopeOf(scope)) {
    const binders = scope === innermost || scope.type !== "class_definition" ? scopes.get(scope)?.get(name) : undefined;
    if (binders) return binders;
  }
  return scopes.get(undefined)?.get(name) ?? [];
}

export function paramName(param: TreeNode | undefined): TreeNode | undefined {
  return !param || param.type === "identifier" ? param : paramName(param.children[0]);
}

function namesIn(target: TreeNode | undefined): TreeNode[] {
  if (target?.type === "identifier") return [target];
  if (target?.type === "type" || target?.type === "generic_type") return namesIn(target.children[0]);
  // In `case Point(x=a)` and `case Colour.RED`, only `a` is bound.
  if (target?.type === "dotted_name" && target.children.length > 1) return [];
  if (target?.type === "class_pattern" || target?.type === "keyword_pattern")
    return target.children.slice(1).flatMap(namesIn);
  return target && patterns.test(target.type) ? target.children.flatMap(namesIn) : [];
}
