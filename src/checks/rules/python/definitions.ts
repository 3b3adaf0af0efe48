import { type Container, type Definition, extend, instanceStep, newTable, type Reference } from "../facts.js";
import { textOf, within } from "../source.js";
import { field, fieldText, type TreeNode, type TreeSource } from "../tree.js";
import { callableOf } from "./callable.js";
import { lookUp, type Scopes } from "./scopes.js";
import { decoratorsOf, scopeOf } from "./source.js";

const transparentDecorator = /^(staticmethod|classmethod|(\w+\.)?(override|final|abstractmethod))$/;
const emptyBase = /^(object|(abc\.)?ABC|metaclass=(abc\.)?ABCMeta|(\w+\.)?Generic\[.*)$/s;

/** Follows expressions to what they stand for, and gathers the definitions that it meets. `null` is "cannot tell". */
export function definitionsOf(source: TreeSource, scopes: Scopes) {
  const definitions: Definition[] = [];
  const known = new Map<TreeNode, Reference | null>();
  const lastStar = source.all("wildcard_import").at(-1)?.start ?? -1;

  function referenceOf(node: TreeNode | undefined): Reference | null {
    const member = node && source.member(node);
    if (member) return extend(referenceOf(member.object as TreeNode), member.name);
    if (node?.type === "call") return extend(referenceOf(node.children[0]), instanceStep);
    return node?.type === "identifier" ? meaningOf(lookUp(node, scopes, source)) : null;
  }

  /** What a name stands for, given all that binds it. */
  function meaningOf(binders: TreeNode[]): Reference | null {
    const [id] = binders;
    if (!id || binders.length > 1) return null;
    if (!known.has(id)) {
      known.set(id, null);
      known.set(id, boundTo(id));
    }
    return known.get(id) ?? null;
  }

  function boundTo(id: TreeNode): Reference | null {
    const parent = id.parent as TreeNode;
    // `from x import *` may replace whatever stands above it.
    if (id.start < lastStar && !scopeOf(parent)) return null;
    if (parent.type === "dotted_name" || parent.type === "aliased_import") return importedAs(parent, id);
    if (parent.type === "function_definition") return defineFunction(parent);
    if (parent.type === "class_definition") return defineClass(parent, id);
    if (parent.type === "assignment") return parent.children.length === 2 ? referenceOf(parent.children[1]) : null;
    return parent.type === "parameters" && parent.children[0] === id ? selfOf(parent.parent as TreeNode, id) : null;
  }

  function importedAs(entry: TreeNode, id: TreeNode): Reference | null {
    const statement = entry.parent as TreeNode;
    const name = entry.type === "aliased_import" ? fieldText(entry, "name", source) : textOf(id, source);
    if (statement.type === "import_statement") return { module: name, path: [] };
    const module = fieldText(statement, "module_name", source);
    return module ? { module, path: [name] } : null;
  }

  function selfOf(method: TreeNode, id: TreeNode): Reference | null {
    const owner = scopeOf(method);
    if (owner?.type !== "class_definition" || textOf(id, source) !== "self") return null;
    if (decoratorsOf(method, source).some((name) => /^(static|class)method$/.test(name))) return null;
    return extend(meaningOf(owner.children.slice(0, 1)), instanceStep);
  }

  function defineFunction(node: TreeNode): Reference | null {
    const decorators = decoratorsOf(node, source);
    if (!decorators.every((name) => transparentDecorator.test(name))) return null;
    const bound = scopeOf(node)?.type === "class_definition" && !decorators.includes("staticmethod");
    return { definition: definitions.push(callableOf(node, bound, source)) - 1, path: [] };
  }

  function defineClass(node: TreeNode, id: TreeNode): Reference {
    const [members, instance] = [newTable(), newTable()];
    const name = textOf(id, source);
    const container: Container = { kind: "class", name, start: node.start, members, instance, bases: [], open: false };
    const reference = { definition: definitions.push(container) - 1, path: [] };
    known.set(id, reference);
    const bases = (field(node, "superclasses")?.children ?? []).filter((base) => !emptyBase.test(textOf(base, source)));
    container.bases = bases.map((base) => (base.type === "call" ? null : referenceOf(base)));
    for (const [member, binders] of scopes.get(node) ?? []) {
      const binder = binders[0]?.parent as TreeNode;
      const value = /_definition$/.test(binder.type) ? meaningOf(binders) : null;
      instance[member === "__init__" ? "constructor" : member] = value;
      // Reached through the class, an ordinary method takes `self` as one more argument.
      const sameOnClass = decoratorsOf(binder, source).some((each) => /^(static|class)method$/.test(each));
      members[member] = sameOnClass || binder.type === "class_definition" ? value : null;
    }
    for (const access of within(source.all("attribute"), node)) {
      if (isWritten(access)) instance[fieldText(access, "attribute", source)] = null;
    }
    const rewritten = decoratorsOf(node, source).length > 0 || bases.some(({ type }) => type === "keyword_argument");
    if (rewritten || "__new__" in members || "constructor" in members) Object.assign(instance, { constructor: null });
    container.open = rewritten || /__getattr|setattr\(|__dict__|__slots__/.test(textOf(node, source));
    return reference;
  }

  return { definitions, referenceOf, meaningOf };
}

export function isWritten(node: TreeNode): boolean {
  const parent = node.parent as TreeNode;
  if (/^(pattern_list|tuple_pattern|list_pattern|as_pattern_target|list_splat_pattern)$/.test(parent.type)) return true;
  if (/^(tuple|list|list_splat)$/.test(parent.type)) return isWritten(parent);
  return node.field === "left" && /^(assignment|for_statement)$/.test(parent.type);
}
