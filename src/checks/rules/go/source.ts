import { type Assignment, enclosing, nameOf, textOf } from "../source.js";
import { field, fields, fieldText, type Parsed, type TreeNode, type TreeSource } from "../tree.js";

export function goSource(path: string, parsed: Parsed): TreeSource {
  const source: TreeSource = {
    ...parsed,
    path,
    language: "go",
    types: {
      binary: ["binary_expression"],
      invocation: ["call_expression"],
      assignment: ["short_var_declaration", "assignment_statement", "const_spec", "var_spec", "keyed_element"],
      string: ["interpreted_string_literal", "raw_string_literal"],
    },
    binary(node: TreeNode) {
      const [left, operator, right] = node.children;
      return node.type === "binary_expression" && left && operator && right
        ? { node, operator: operator.type, left, right }
        : undefined;
    },
    invocation(node: TreeNode) {
      if (node.type !== "call_expression") return undefined;
      const args = field(node, "arguments")?.children ?? [];
      return {
        node,
        callee: node.children[0] as TreeNode,
        args,
        dropped: node.parent?.type === "expression_statement",
      };
    },
    assignment(node: TreeNode): Assignment | undefined {
      if (!source.types.assignment.includes(node.type) || /^[^=]/.test(fieldText(node, "operator", parsed))) {
        return undefined;
      }
      const [target, value] = [node.children[0], node.children.at(-1)].map((side) =>
        side?.type === "identifier" ? side : side?.children.length === 1 ? side.children[0] : undefined,
      );
      const name = target && nameOf(target, source);
      return name && value && value !== target ? { node, name, value } : undefined;
    },
    member: (node: TreeNode) =>
      node.type === "selector_expression"
        ? { object: node.children[0] as TreeNode, name: fieldText(node, "field", parsed) }
        : undefined,
    negated: (node: TreeNode) =>
      node.type === "unary_expression" && node.children[0]?.type === "!" ? node.children[1] : undefined,
    switchedOn: ({ parent }: TreeNode) =>
      parent?.parent?.type === "expression_case" ? field(parent.parent.parent, "value") : undefined,
    identifier: (node) => (node.type === "identifier" ? textOf(node, parsed) : undefined),
    number(node) {
      const digits = /^(int|float)_literal$/.test(node.type) && textOf(node, parsed).replaceAll("_", "");
      return digits ? Number(digits.replace(/^0(?=\d+$)/, "0o")) : undefined;
    },
    string: (node) => (source.types.string.includes(node.type) ? textOf(node, parsed).slice(1, -1) : undefined),
  };
  return source;
}

export function enclosingFunction(node: TreeNode): TreeNode | undefined {
  return enclosing(node, ({ type }) => /^(function_declaration|method_declaration|func_literal)$/.test(type));
}

export function statementsOf(block: TreeNode | undefined): TreeNode[] {
  return block?.children.flatMap((child) => (child.type === "statement_list" ? child.children : child)) ?? [];
}

/** The names on the left of `=` or `:=`. */
export function targetsOf(statement: TreeNode | undefined, source: TreeSource): string[] {
  if (statement?.type !== "short_var_declaration" && statement?.type !== "assignment_statement") return [];
  return field(statement, "left")?.children.map((target) => textOf(target, source)) ?? [];
}

/** `err`, when an `if` tests `err != nil` and nothing else. */
export function checkedError(statement: TreeNode | undefined, source: TreeSource): string | undefined {
  if (statement?.type !== "if_statement") return undefined;
  return /^(\w*[eE]rr\w*) != nil$/.exec(fieldText(statement, "condition", source))?.[1];
}

export function paramNames(list: TreeNode | undefined, source: TreeSource): string[] {
  return list?.children.flatMap((param) => fields(param, "name").map((name) => textOf(name, source))) ?? [];
}
