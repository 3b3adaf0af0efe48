import type { Node } from "web-tree-sitter";
import type { SymbolFact } from "../../types.js";
import type { Syntax } from "./dialect.js";

const longestSignature = 300;
const longestComment = 1000;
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
  return withoutLineComments(node, text.slice(node.startIndex, end))
    .replace(/\s+/g, " ")
    .replace(/([([]) | (?=[)\]])/g, "$1")
    .replace(/[\s:;={]+$/, "")
    .slice(0, longestSignature);
}

/** `text` is the start of the node's. */
function withoutLineComments(node: Node, text: string): string {
  let [kept, from] = ["", 0];
  for (const { index } of text.matchAll(/#|\/\//g)) {
    const at = node.startIndex + index;
    const comment = index < from ? null : node.descendantForIndex(at, at + 1);
    if (!comment?.type.endsWith("comment") || comment.startIndex !== at) continue;
    kept += `${text.slice(from, index)} `;
    from = comment.endIndex - node.startIndex;
  }
  return kept + text.slice(from);
}

function docRowAbove(row: number, lines: string[]): number | undefined {
  let first: number | undefined;
  for (let above = row - 1; above >= 0; above--) {
    const line = lines[above] ?? "";
    if (attributeLine.test(line)) continue;
    if (line.trimEnd().endsWith("*/") && !line.includes("/*")) {
      const top = Math.max(0, above - longestComment);
      const opens = (each: string) => each.includes("/*") && !each.trimStart().startsWith("*");
      const opening = top + lines.slice(top, above).findLastIndex(opens);
      return opening >= top && lines[opening]?.trimStart().startsWith("/*") ? opening : first;
    }
    if (!commentLine.test(line)) break;
    first = above;
    if (line.trimStart().startsWith("/*")) break;
  }
  return first;
}
