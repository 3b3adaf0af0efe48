// The little Markdown that is honoured in a model's text: code spans, fenced code and list items.
import { forTerminal, oneLine } from "./text.js";

export interface Piece {
  code: boolean;
  text: string;
}

export type Block = { kind: "paragraph" | "item" | "code"; text: string };

/** One line of text and code spans. As in CommonMark, a run of backticks is closed by the next of its length. */
export function piecesOf(text: string): Piece[] {
  const parts = oneLine(text).split(/(`+)/);
  const closers = new Map<number, number>();
  const nearest = new Map<string | undefined, number>();
  for (let run = parts.length - 2; run > 0; run -= 2) {
    closers.set(run, nearest.get(parts[run]) ?? 0);
    nearest.set(parts[run], run);
  }
  const pieces: Piece[] = [];
  let start = 0;
  for (let run = 1; run < parts.length; run += 2) {
    const closer = closers.get(run);
    if (!closer) continue;
    const span = parts.slice(run + 1, closer).join("");
    const padded = span.startsWith(" ") && span.endsWith(" ") && span.trim() !== "";
    pieces.push({ code: false, text: parts.slice(start, run).join("") });
    pieces.push({ code: true, text: padded ? span.slice(1, -1) : span });
    start = closer + 1;
    run = closer;
  }
  pieces.push({ code: false, text: parts.slice(start).join("") });
  return pieces.filter((piece) => piece.text !== "");
}

export function blocksOf(text: string): Block[] {
  const blocks: Block[] = [];
  let open: Block | undefined;
  let fenceLength = 0;
  const begin = (kind: Block["kind"], text: string) => {
    const block = { kind, text };
    blocks.push(block);
    return block;
  };
  for (const line of forTerminal(text).split("\n")) {
    const trimmed = line.trim();
    const [, ticks = "", info] = /^(`{3,})([^`]*)$/.exec(trimmed) ?? [];
    if (open?.kind === "code") {
      if (ticks.length >= fenceLength && !info) open = undefined;
      else open.text += `${line}\n`;
    } else if (ticks) {
      fenceLength = ticks.length;
      open = begin("code", "");
    } else if (trimmed === "") open = undefined;
    else if (/^[-*] /.test(trimmed)) open = begin("item", trimmed.slice(2));
    else if (open && !/^\d+\. /.test(trimmed)) open.text += ` ${trimmed}`;
    else open = begin("paragraph", trimmed);
  }
  return blocks;
}
