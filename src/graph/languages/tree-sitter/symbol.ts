import type { Node } from "web-tree-sitter";
import type { SymbolFact } from "../../types.js";
import type { Syntax } from "./dialect.js";

const longestSignature = 300;
const commentLine = /^\s*(?:\/\/|#(?![[\w!])|\/\*|\*(?:\s|\/|$))/;
const attributeLine = /^\s*#\[.*\]\s*$/;

/** Where a definition stands, and how it is declared. */
export function outline(
  node: Node,
  body: Node | null | undefined,
  source: { text: string; lines: string[] },
  syntax: Syntax,
): Pick<SymbolFact, "startLine" | "endLine" | "docLine" | "signature"> {
  const parent = syntax.envelopes && node.parent;
  const startRow = (parent && syntax.envelopes?.includes(parent.type) ? parent : node).startPosition.row;
  const end = node.endPosition;
  const docRow = docRowAbove(startRow, source.lines);
  return {
    startLine: startRow + 1,
    endLine: end.column === 0 && end.row > startRow ? end.row : end.row + 1,
    ...(docRow !== undefined && { docLine: docRow + 1 }),
    signature: signatureOf(node, body, source.text),
  };
}

function signatureOf(node: Node, body: Node | null | undefined, text: string): string {
  const end = Math.min(body?.startIndex ?? node.endIndex, node.startIndex + 4 * longestSignature);
  return text
    .slice(node.startIndex, end)
    .replace(/\s(?:#\s|\/\/).*/g, "")
    .replace(/\s+/g, " ")
    .replace(/([([]) | (?=[)\]])/g, "$1")
    .replace(/[\s:;={]+$/, "")
    .slice(0, longestSignature);
}

function docRowAbove(row: number, lines: string[]): number | undefined {
  let first: number | undefined;
  for (let above = row - 1; above >= 0; above--) {
    const line = lines[above] ?? "";
    if (attributeLine.test(line)) continue;
    if (!commentLine.test(line)) break;
    first = above;
    if (line.trimStart().startsWith("/*")) break;
  }
  return first;
}
