// Untrusted text in Markdown. Only what would otherwise be markup is escaped, so the source reads well too.
import { blocksOf, type Piece, piecesOf } from "../prose.js";
import { forTerminal, oneLine } from "../text.js";

const markup = new RegExp(
  [
    /\\(?=[!-/:-@[-`{-~]|$)/,
    /[`*~](?! )|(?<! )[*~]|`/,
    /_(?![\p{L}\p{N}])|(?<![\p{L}\p{N}])_/u,
    /<(?! |= )/,
    /(?<=\])\(/,
    /&(?=#?\w{1,32};)/,
    /\$(?=[^$]{0,200}\$)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gu",
);
/** What GitHub turns into a link unasked. */
const addresses =
  /((?:(?:https?|ftp):\/\/|www\.)[^\s`<>"]*[^\s`<>".,;:!?)\]']|[\w.+-]{1,64}@[\w-]{1,63}\.[\w.-]*[a-z]\b)/i;

/** One line of prose. Its code spans stay code; HTML, links, emphasis and headings stay text. */
export function inline(text: string): string {
  return join(piecesOf(text));
}

/** Like `inline`, for a name in which a backtick is only a backtick. */
export function literal(text: string): string {
  return join([{ code: false, text: oneLine(text) }]);
}

/** A code span that holds any text, on one line. */
export function code(text: string): string {
  const content = forTerminal(text).replaceAll("\n", " ") || " ";
  const ticks = "`".repeat(longestBacktickRun(content) + 1);
  const pad = /^`|`$/.test(content) || (/^ /.test(content) && / $/.test(content) && content.trim()) ? " " : "";
  return `${ticks}${pad}${content}${pad}${ticks}`;
}

/** A code block that its content cannot close. It must start at the start of a line. */
export function fence(text: string, language = ""): string {
  const content = forTerminal(text).trimEnd();
  const ticks = "`".repeat(Math.max(3, longestBacktickRun(content) + 1));
  return `${ticks}${language.replace(/[^\w+#-]/g, "")}\n${content}\n${ticks}`;
}

/** `inline`, for a table. `cell(code(text))` gives a cell of code. */
export function cell(text: string): string {
  return inline(text).replace(/^\\\|/, "|").replaceAll("|", "\\|");
}

/** `**Label:** text`, keeping the text's paragraphs, list items and fenced code. */
export function field(label: string, text: string): string {
  const blocks = blocksOf(text);
  const rendered = blocks.map((block) =>
    block.kind === "code" ? fence(block.text) : `${block.kind === "item" ? "- " : ""}${inline(block.text)}`,
  );
  return `**${label}:**${blocks[0]?.kind === "paragraph" ? " " : "\n\n"}${rendered.join("\n\n")}`.trimEnd();
}

function join(pieces: Piece[]): string {
  const merged: Piece[] = [];
  for (const piece of pieces.flatMap(addressesAsCode)) {
    const last = merged.at(-1);
    // Two spans side by side would share one run of backticks.
    if (last?.code && piece.code) last.text += piece.text;
    else if (piece.text) merged.push(piece);
  }
  return merged
    .map((piece) => (piece.code ? code(piece.text) : piece.text.replace(markup, "\\$&")))
    .join("")
    .replace(/^(?:[#>=|:[]|[+-](?!\w))/, "\\$&")
    .replace(/^(\d+)([.)])(?=\s|$)/, "$1\\$2")
    .replace(/(?<=\s)#+$/, "\\$&");
}

function addressesAsCode(piece: Piece): Piece[] {
  return piece.code ? [piece] : piece.text.split(addresses).map((text, index) => ({ code: index % 2 === 1, text }));
}

function longestBacktickRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}
