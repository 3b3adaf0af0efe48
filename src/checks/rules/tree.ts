import type { TreeCursor } from "web-tree-sitter";
import { addTo } from "../../graph/collections.js";
import { withTree } from "../../graph/languages/tree-sitter/parse.js";
import type { Source, SyntaxNode } from "./source.js";

/** A tree-sitter node as a plain object. Parentheses, comments and tokens that fill no field are left out. */
export interface TreeNode extends SyntaxNode {
  parent?: TreeNode;
  /** What it is to its parent. */
  field?: string;
  children: TreeNode[];
}

export interface TreeSource extends Source {
  root: TreeNode;
  all(type: string): TreeNode[];
}

export type Parsed = Pick<TreeSource, "root" | "all" | "text">;

/** Copies the tree out in one traversal, because each step into WASM is slow. Undefined if it has a syntax error. */
export function parseTree(grammar: string, text: string): Promise<Parsed | undefined> {
  return withTree(grammar, text, (tree) => {
    if (tree.rootNode.hasError) return undefined;
    const byType = new Map<string, TreeNode[]>();
    const root: TreeNode = { type: "root", start: 0, end: text.length, children: [] };
    const cursor = tree.walk();
    try {
      copyChildren(cursor, root, byType);
    } finally {
      cursor.delete();
    }
    return { text, root, all: (type: string) => byType.get(type) ?? [] };
  });
}

export function field(node: TreeNode | undefined, name: string): TreeNode | undefined {
  return node?.children.find((child) => child.field === name);
}

export function fields(node: TreeNode | undefined, name: string): TreeNode[] {
  return node?.children.filter((child) => child.field === name) ?? [];
}

/** The text of a field, or "" when there is none. */
export function fieldText(node: TreeNode | undefined, name: string, source: { text: string }): string {
  const child = field(node, name);
  return child ? source.text.slice(child.start, child.end) : "";
}

function copyChildren(cursor: TreeCursor, parent: TreeNode, byType: Map<string, TreeNode[]>, inherited?: string) {
  if (!cursor.gotoFirstChild()) return;
  do {
    const named = cursor.nodeIsNamed;
    const role = (named && inherited) || cursor.currentFieldName || undefined;
    if (!named && !role) continue;
    const type = cursor.nodeType;
    if (type === "comment" || type === "line_continuation") continue;
    if (type === "parenthesized_expression") {
      copyChildren(cursor, parent, byType, role);
      continue;
    }
    const node: TreeNode = { type, start: cursor.startIndex, end: cursor.endIndex, parent, field: role, children: [] };
    parent.children.push(node);
    if (!named) continue;
    addTo(byType, type, node);
    if (type !== "identifier") copyChildren(cursor, node, byType);
  } while (cursor.gotoNextSibling());
  cursor.gotoParent();
}
