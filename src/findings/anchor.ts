export interface Anchor {
  startLine: number;
  endLine: number;
  /** As the file has it. */
  quote: string;
}

const ellipsis = /^[ \t]*(?:(?:\/\/|#|\/\*)[ \t]*)?(?:\.\.\.|…)[ \t]*(?:\*\/[ \t]*)?$|\s(?:\.\.\.|…)\s/m;
const lineNumber = /^[ \t]*\d+ ?[|:\t] ?/gm;
/** Characters compared in one search, which only a long quote in a file that repeats itself comes near. */
const mostCompared = 50_000_000;
/** The pieces of a quote with an ellipsis must stand this close, in characters that are not white space. */
const widestGap = 3_000;

/**
 * Finds a quote in a file, at the occurrence nearest to the claimed line. White space may differ, and the quote
 * may carry a prompt's line numbers or skip lines with an ellipsis. Every other character must be in the file.
 */
export function anchorQuote(text: string, quote: string, nearLine: number): Anchor | undefined {
  const dense = densify(text);
  const unnumbered = quote.replace(lineNumber, "");
  for (const pieces of [[quote], [unnumbered], unnumbered.split(ellipsis)]) {
    const spans = spansOf(dense.text, pieces.map(withoutSpace).filter(Boolean));
    const lineAt = (index: number): number => dense.lines[index] ?? 1;
    const distance = ([from, to]: Span): number => Math.max(lineAt(from) - nearLine, nearLine - lineAt(to), 0);
    const width = ([from, to]: Span): number => to - from;
    const nearest = spans.reduce<Span | undefined>(
      (best, span) => (best && (distance(best) - distance(span) || width(best) - width(span)) <= 0 ? best : span),
      undefined,
    );
    if (!nearest) continue;
    const [from, to] = nearest;
    const start = dense.offsets[from] ?? 0;
    const lineStart = text.lastIndexOf("\n", start) + 1;
    // Several lines keep the first one's indentation, so that they still line up.
    const isIndented = lineAt(from) < lineAt(to) && text.slice(lineStart, start).trim() === "";
    const found = text.slice(isIndented ? lineStart : start, (dense.offsets[to] ?? 0) + 1);
    return { startLine: lineAt(from), endLine: lineAt(to), quote: found };
  }
  return undefined;
}

export function withoutSpace(text: string): string {
  return text.replace(/\s+/g, "");
}

/** First and last index. */
type Span = [number, number];

function spansOf(text: string, [first, ...rest]: string[]): Span[] {
  const spans: Span[] = [];
  if (!first) return spans;
  let compared = 0;
  for (let from = text.indexOf(first); from >= 0 && compared < mostCompared; from = text.indexOf(first, from + 1)) {
    compared += first.length;
    let end = from + first.length;
    const follows = rest.every((piece) => {
      const gap = text.slice(end, end + widestGap + piece.length).indexOf(piece);
      end += gap + piece.length;
      compared += piece.length + (gap < 0 ? widestGap : gap);
      return gap >= 0;
    });
    if (follows) spans.push([from, end - 1]);
  }
  return spans;
}

interface Dense {
  source: string;
  text: string;
  offsets: Uint32Array;
  lines: Uint32Array;
}

/** Findings come file by file, so remembering one file is enough. */
let last: Dense | undefined;

function densify(source: string): Dense {
  if (last?.source === source) return last;
  const text = withoutSpace(source);
  const dense = { source, text, offsets: new Uint32Array(text.length), lines: new Uint32Array(text.length) };
  for (let offset = 0, index = 0, line = 1; index < text.length; offset += 1) {
    if (source[offset] === "\n") line += 1;
    if (source[offset] !== text[index]) continue;
    dense.offsets[index] = offset;
    dense.lines[index] = line;
    index += 1;
  }
  last = dense;
  return dense;
}
