import type { Edit } from "../contract/finding.js";
import { sum } from "../contract/lists.js";
import { decode, decodedLength, encode } from "./encoding.js";
import { safeRelativePath } from "./paths.js";
import { countOf, type DecodedText, decodeText, plainText } from "./text.js";

/** The time that a diff takes grows with the square of its size. */
const mostLines = 20_000;

type Refusal = { kind: "refused"; reason: string };
export type EditOutcome = { kind: "applied"; files: Map<string, Buffer>; diff: string } | Refusal;

interface OpenFile extends Pick<DecodedText, "encoding" | "eol"> {
  before: Buffer;
  bytes: Buffer;
}

/** Replaces a range of a text. */
interface Splice {
  start: number;
  end: number;
  text: string;
}

/**
 * Works out the new content of each edited file, and writes nothing. Edits apply in order, to the text that
 * `decodeText` gives; bytes that they do not change are kept. A refusal's reason is meant for the model that made them.
 */
export async function applyEdits(
  edits: Edit[],
  read: (file: string) => Promise<Uint8Array | undefined>,
): Promise<EditOutcome> {
  if (edits.length === 0) return refuse("There are no edits.");
  if (sum(edits, ({ find, replace }) => 1 + countOf(find + replace, "\n")) > mostLines)
    return refuse(`The edits span over ${mostLines} lines. Quote and change only what the fix needs.`);
  const open = new Map<string, OpenFile>();
  for (const edit of edits) {
    const path = safeRelativePath(edit.file);
    if (path === undefined) return refuse(`${edit.file} is not a path inside the repository.`);
    const file = open.get(path) ?? openFile(path, await read(path));
    if ("kind" in file) return file;
    const bytes = await edited(path, file, edit);
    if ("kind" in bytes) return bytes;
    open.set(path, { ...file, bytes });
  }
  const changed = [...open].filter(([, file]) => !file.bytes.equals(file.before));
  if (changed.length === 0) return refuse("The edits undo each other and change nothing.");
  const emptied = changed.find(([, file]) => decode(file.bytes, file.encoding).trim() === "");
  if (emptied) return refuse(`The edits would leave ${emptied[0]} empty.`);
  const diffs = await Promise.all(changed.map(([path, file]) => unifiedDiff(path, file)));
  return { kind: "applied", files: new Map(changed.map(([path, file]) => [path, file.bytes])), diff: diffs.join("") };
}

function refuse(reason: string): Refusal {
  return { kind: "refused", reason };
}

function openFile(path: string, content: Uint8Array | undefined): OpenFile | Refusal {
  if (content === undefined) return refuse(`${path} does not exist.`);
  const decoded = decodeText(content);
  if (!decoded) return refuse(`${path} is not a text file.`);
  const bytes = Buffer.from(content);
  return { before: bytes, bytes, encoding: decoded.encoding, eol: decoded.eol };
}

async function edited(path: string, file: OpenFile, edit: Edit): Promise<Buffer | Refusal> {
  const find = edit.find.replaceAll("\r\n", "\n");
  const replace = edit.replace.replaceAll("\r\n", "\n");
  if (find === "") return refuse(`An edit to ${path} has no text to find.`);
  if (find === replace) return refuse(`An edit to ${path} changes nothing.`);
  const raw = decode(file.bytes, file.encoding);
  const text = plainText(raw);
  const at = text.indexOf(find);
  if (at < 0 || text.includes(find, at + 1)) {
    const fault = at < 0 ? `does not occur in ${path}` : `occurs ${Math.max(countOf(text, find), 2)} times in ${path}`;
    return refuse(`The text to find ${fault}; it must occur exactly once: ${JSON.stringify(find.slice(0, 200))}`);
  }
  const pieces: Buffer[] = [];
  let kept = 0;
  for (const splice of await splicesBetween(find, replace)) {
    const start = rawOffset(raw, at + splice.start);
    const inserted = splice.text.replaceAll("\n", endingAt(raw, start) ?? file.eol);
    const encoded = encode(inserted, file.encoding);
    if (decode(encoded, file.encoding) !== inserted) {
      return refuse(`${path} is in ${file.encoding}, which cannot hold the replacement; use an escape sequence.`);
    }
    pieces.push(file.bytes.subarray(kept, byteOffset(file, start)), encoded);
    kept = byteOffset(file, rawOffset(raw, at + splice.end));
  }
  return Buffer.concat([...pieces, file.bytes.subarray(kept)]);
}

/** Only the parts that differ, so that the context which an edit quotes keeps its own bytes. */
async function splicesBetween(before: string, after: string): Promise<Splice[]> {
  const { diffLines } = await import("diff");
  const splices: Splice[] = [];
  let at = 0;
  for (const { value, added, removed } of diffLines(before, after)) {
    const start = at;
    if (!added) at += value.length;
    if (!added && !removed) continue;
    const adjoining = splices.at(-1)?.end === start ? splices.pop() : undefined;
    splices.push({ start: adjoining?.start ?? start, end: at, text: (adjoining?.text ?? "") + (added ? value : "") });
  }
  return splices.map((splice) => narrowed(splice, before));
}

function narrowed({ start, end, text }: Splice, before: string): Splice {
  const old = [...before.slice(start, end)];
  const fresh = [...text];
  while (old.length > 0 && old.at(-1) === fresh.at(-1)) {
    end -= old.pop()?.length ?? 0;
    fresh.pop();
  }
  let same = 0;
  while (same < old.length && old[same] === fresh[same]) same++;
  return { start: start + old.slice(0, same).join("").length, end, text: fresh.slice(same).join("") };
}

/** Where an offset of `plainText(raw)` is in `raw`. */
function rawOffset(raw: string, offset: number): number {
  let at = raw.startsWith("\uFEFF") ? 1 : 0;
  for (let passed = 0; passed < offset; passed++) at += raw[at] === "\r" && raw[at + 1] === "\n" ? 2 : 1;
  return at;
}

function endingAt(raw: string, offset: number): string | undefined {
  const end = raw.indexOf("\n", offset);
  if (end < 0) return undefined;
  return raw[end - 1] === "\r" ? "\r\n" : "\n";
}

/**
 * The longest run of bytes that decodes to `offset` characters. Encoding the text again would not do:
 * an invalid byte, or a character with two codes, does not come back as it was.
 */
function byteOffset({ bytes, encoding }: OpenFile, offset: number): number {
  if (encoding.startsWith("utf-16")) return offset * 2;
  let low = 0;
  let high = bytes.length;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (decodedLength(bytes.subarray(0, middle), encoding) <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Line endings and a byte order mark stay in, so that `git apply` takes the diff of any UTF-8 file. */
async function unifiedDiff(path: string, { before, bytes, encoding }: OpenFile): Promise<string> {
  const { createTwoFilesPatch, FILE_HEADERS_ONLY } = await import("diff");
  const [old, fresh] = [decode(before, encoding), decode(bytes, encoding)];
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(`a/${path}`, `b/${path}`, old, fresh, undefined, undefined, options);
}
