import { type Assignment, enclosing, nameOf, textOf } from "../source.js";
import { field, fieldText, type Parsed, type TreeNode, type TreeSource } from "../tree.js";

const spellings: Record<string, string> = { and: "&&", or: "||", is: "==", "is not": "!=" };

export function pythonSource(path: string, parsed: Parsed): TreeSource {
  const source: TreeSource = {
    ...parsed,
    path,
    language: "python",
    types: {
      binary: ["binary_operator", "boolean_operator", "comparison_operator"],
      invocation: ["call"],
      assignment: ["assignment", "keyword_argument", "default_parameter", "typed_default_parameter", "pair"],
      string: ["string"],
    },
    binary(node: TreeNode) {
      if (!source.types.binary.includes(node.type) || node.children.length !== 3) return undefined;
      const [left, { type }, right] = node.children as [TreeNode, TreeNode, TreeNode];
      return { node, operator: spellings[type] ?? type, left, right };
    },
    invocation(node: TreeNode) {
      const [callee, list] = node.children;
      if (node.type !== "call" || !callee || !list) return undefined;
      const dropped = node.parent?.type === "expression_statement" && node.parent.children.length === 1;
      return { node, callee, args: list.type === "argument_list" ? list.children : [list], dropped };
    },
    assignment(node: TreeNode): Assignment | undefined {
      if (!/^(assignment|keyword_argument|(typed_)?default_parameter|pair)$/.test(node.type)) return undefined;
      const [target] = node.children;
      const name = target && (node.type === "pair" ? source.string(target) : keyName(target));
      const value = field(node, "right") ?? field(node, "value");
      return name && value ? { node, name, value } : undefined;
    },
    member: (node: TreeNode) =>
      node.type === "attribute"
        ? { object: node.children[0] as TreeNode, name: fieldText(node, "attribute", parsed) }
        : undefined,
    negated: (node: TreeNode) => (node.type === "not_operator" ? node.children[0] : undefined),
    switchedOn(label: TreeNode) {
      const { parent } = label.parent?.type === "union_pattern" ? label.parent : label;
      const isCase = parent?.type === "case_pattern" && parent.parent?.type === "case_clause";
      return isCase ? field(parent.parent?.parent?.parent, "subject") : undefined;
    },
    identifier: (node) => (node.type === "identifier" ? textOf(node, parsed) : undefined),
    number: (node) =>
      /^(integer|float)$/.test(node.type) ? Number(textOf(node, parsed).replaceAll("_", "")) : undefined,
    string(node: TreeNode) {
      if (node.type !== "string" || node.children.some(({ type }) => type === "interpolation")) return undefined;
      return parsed.text.slice(node.children[0]?.end, node.children.at(-1)?.start);
    },
  };
  const keyName = (target: TreeNode) => nameOf(target, source);
  return source;
}

/** The function, lambda or class whose body holds a node. Undefined at the top level. */
export function scopeOf(node: TreeNode): TreeNode | undefined {
  return enclosing(
    node,
    ({ type }, child) =>
      child.field === "body" && (type === "function_definition" || type === "class_definition" || type === "lambda"),
  );
}

/** Each as written, without the `@`. */
export function decoratorsOf({ parent }: TreeNode, source: TreeSource): string[] {
  if (parent?.type !== "decorated_definition") return [];
  return parent.children.filter(({ type }) => type === "decorator").map((node) => textOf(node, source).slice(1).trim());
}

export function docstringOf(definition: TreeNode): TreeNode | undefined {
  const first = field(definition, "body")?.children[0];
  return first?.type === "expression_statement" && first.children[0]?.type === "string" ? first.children[0] : undefined;
}

/** True where only the truth of a value is used. */
export function isCondition(node: TreeNode): boolean {
  const parent = node.parent as TreeNode;
  if (parent.type === "boolean_operator") return isCondition(parent);
  if (parent.type === "conditional_expression") return parent.children[1] === node;
  if (parent.type === "assert_statement") return parent.children[0] === node;
  return node.field === "condition" || parent.type === "not_operator" || parent.type === "if_clause";
}
