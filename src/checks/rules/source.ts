import type { Span } from "./facts.js";

/** `javascript` includes TypeScript, and scripts in Vue and Svelte files. */
export type RuleLanguage = "javascript" | "python" | "go";
export const everyLanguage: RuleLanguage[] = ["javascript", "python", "go"];

export interface SyntaxNode extends Span {
  type: string;
  parent?: SyntaxNode | null;
}

/** A parsed file, seen through the shapes that all the languages share. Each view is undefined for any other node. */
export interface Source {
  path: string;
  language: RuleLanguage;
  text: string;
  /** The node types that each view accepts. */
  types: Record<"binary" | "invocation" | "assignment" | "string", string[]>;
  /** The nodes of a type, in source order, from the file's one traversal. */
  all(type: string): SyntaxNode[];
  binary(node: SyntaxNode): Binary | undefined;
  invocation(node: SyntaxNode): Invocation | undefined;
  assignment(node: SyntaxNode): Assignment | undefined;
  member(node: SyntaxNode): { object: SyntaxNode; name: string } | undefined;
  /** The operand of `!` or `not`. */
  negated(node: SyntaxNode): SyntaxNode | undefined;
  /** What a `case` with this label is compared with. */
  switchedOn(label: SyntaxNode): SyntaxNode | undefined;
  identifier(node: SyntaxNode): string | undefined;
  number(node: SyntaxNode): number | undefined;
  string(node: SyntaxNode): string | undefined;
}

export interface Binary {
  node: SyntaxNode;
  /** Spelt as in Go: `===` and `is` are `==`, and `and` is `&&`. */
  operator: string;
  left: SyntaxNode;
  right: SyntaxNode;
}

export interface Invocation {
  node: SyntaxNode;
  callee: SyntaxNode;
  args: SyntaxNode[];
  /** It is a statement on its own. */
  dropped: boolean;
}

/** A variable, property, key, keyword argument or default that is given a value. */
export interface Assignment {
  node: SyntaxNode;
  name: string;
  value: SyntaxNode;
}

export function textOf(node: Span, source: { text: string }): string {
  return source.text.slice(node.start, node.end);
}

/** A node's text for use in a message: on one line, shortened, in backticks. */
export function code(node: Span, source: { text: string }): string {
  const text = textOf(node, source).replace(/\s+/g, " ");
  return `\`${text.length > 70 ? `${text.slice(0, 69)}…` : text}\``;
}

/** `b` for both `b` and `a.b`. */
export function nameOf(node: SyntaxNode, source: Source): string | undefined {
  return source.identifier(node) ?? source.member(node)?.name;
}

/** A name or a chain of members: reading it twice gives the same value. */
export function isPlain(node: SyntaxNode, source: Source): boolean {
  const member = source.member(node);
  return member ? isPlain(member.object, source) : source.identifier(node) !== undefined;
}

/** The operands of `a || b || c`, left to right. Empty for an inner link, so that each chain is seen once. */
export function chainOf({ node, operator }: Binary, source: Source): SyntaxNode[] {
  if (node.parent && source.binary(node.parent)?.operator === operator) return [];
  const operands: SyntaxNode[] = [];
  const pending = [node];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const link = source.binary(next);
    if (link?.operator === operator) pending.push(link.right, link.left);
    else operands.push(next);
  }
  return operands;
}

export function isEquality({ operator }: Binary): boolean {
  return operator === "==" || operator === "!=";
}

/** The nearest ancestor that matches. */
export function enclosing<Node extends { parent?: Node | null }>(
  node: Node,
  matches: (ancestor: Node, child: Node) => boolean,
): Node | undefined {
  for (let child = node; child.parent; child = child.parent) {
    if (matches(child.parent, child)) return child.parent;
  }
  return undefined;
}

/** The nodes of a list in source order that start inside `span`. */
export function within<Node extends Span>(nodes: Node[], span: Span): Node[] {
  return nodes.slice(firstFrom(nodes, span.start), firstFrom(nodes, span.end));
}

function firstFrom(nodes: Span[], offset: number): number {
  let [low, high] = [0, nodes.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((nodes[middle] as Span).start < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** In the block or callback of a test's `raises`, `assertRaises`, `suppress`, `throws` or `expect`. */
export function isExpectedToThrow(node: SyntaxNode, source: Source): boolean {
  const expecting = /^(?:(?:async )?with [^:]*?(?:raises|warns|suppress)|[\w.]*(?:throws|expect)\()/i;
  const isExpecting = ({ type, start }: SyntaxNode) =>
    /^(with_statement|CallExpression)$/.test(type) && expecting.test(source.text.slice(start, start + 200));
  return enclosing(node, isExpecting) !== undefined;
}
