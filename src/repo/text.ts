import { readFileSync } from "node:fs";
import { join } from "node:path";
import { decode, detectEncoding } from "./encoding.js";

export interface DecodedText {
  /** With LF endings and no byte order mark. */
  text: string;
  /** Lower case: `utf-8`, `utf-16le`, `gb18030`, `shift_jis`, `windows-1252`… */
  encoding: string;
  bom: boolean;
  /** The commonest line ending. */
  eol: "\n" | "\r\n" | "\r";
}

/** Undefined for binary content. */
export function decodeText(content: Uint8Array): DecodedText | undefined {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.byteLength);
  const encoding = detectEncoding(bytes);
  if (encoding === undefined) return undefined;
  const raw = decode(bytes, encoding);
  return { text: plainText(raw), encoding, bom: raw.startsWith("\uFEFF"), eol: commonestEnding(raw) };
}

/** A file of a snapshot, as `decodeText` gives it. Throws when it is missing or binary. */
export function readText(snapshot: { dir: string }, path: string): string {
  const decoded = decodeText(readFileSync(join(snapshot.dir, path)));
  if (!decoded) throw new Error(`${path} is not a text file.`);
  return decoded.text;
}

/** A lone CR ends a line only in a file with no LF, so that line numbers agree with git's. */
export function plainText(raw: string): string {
  return raw.replace(/^\uFEFF/, "").replaceAll(raw.includes("\n") ? "\r\n" : "\r", "\n");
}

/** Occurrences that do not overlap. */
export function countOf(text: string, part: string): number {
  let count = 0;
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) count++;
  return count;
}

function commonestEnding(raw: string): DecodedText["eol"] {
  if (!raw.includes("\r")) return "\n";
  if (!raw.includes("\n")) return "\r";
  return countOf(raw, "\r\n") * 2 > countOf(raw, "\n") ? "\r\n" : "\n";
}
