import { extname } from "node:path";

export const word = 0;
export const quoted = 1;
/** One character of an operator or bracket. Its hash is its character code. */
export const punctuation = 2;

/** A file's tokens, without comments, as parallel arrays. A word's hash is its `quickHash`. */
export interface Tokens {
  text: string;
  count: number;
  kinds: Uint8Array;
  hashes: Int32Array;
  starts: Int32Array;
  ends: Int32Array;
  lines: Int32Array;
}

const hashCommentExtensions = new Set([".py", ".pyi", ".rb", ".rake"]);
const [newline, space, hashSign, slash, star, backslash, colon, singleQuote, doubleQuote, backtick] = [
  ..."\n #/*\\:'\"`",
].map((character) => character.charCodeAt(0));
const [dot, minus, greater] = [...".->"].map((character) => character.charCodeAt(0));
const isWordCharacter = new Uint8Array(128).map((_, code) => +/[\w$]/.test(String.fromCharCode(code)));

/**
 * A rough lexer that fits every language, for comparing code and finding names. It knows no regular expression
 * literals or lifetimes, so a quote with no partner on its line is taken for punctuation.
 */
export function tokenize(file: string, text: string): Tokens {
  const extension = extname(file);
  const hashComments = hashCommentExtensions.has(extension);
  const lastCommentEnd = text.lastIndexOf("*/");
  let depth = 0;
  const { kinds, hashes, starts, ends, lines } = arraysFor(text.length);
  let count = 0;
  let line = 1;
  let nextLineAt = endOf(text, "\n", 0);
  for (let at = 0; at < text.length; ) {
    let code = text.charCodeAt(at);
    const start = at++;
    if (code <= (space as number)) continue;
    let kind = punctuation;
    let hash = code;
    if (code > 127 || isWordCharacter[code]) {
      kind = word;
      hash = 0x811c9dc5 | 0;
      for (at = start; code > 127 || isWordCharacter[code]; code = ++at < text.length ? text.charCodeAt(at) : 0) {
        hash = Math.imul(hash ^ code, 0x01000193);
      }
    } else if (text.charCodeAt(start - 1) === backslash) {
      // Escaped, as in a regular expression, so it opens nothing.
    } else if (
      code === hashSign
        ? hashComments || (extension === ".php" && text[at] !== "[")
        : !hashComments && code === slash && text.charCodeAt(at) === slash
    ) {
      at = endOf(text, "\n", at);
      continue;
    } else if (!hashComments && code === slash && text.charCodeAt(at) === star && at < lastCommentEnd) {
      at = endOf(text, "*/", at + 1);
      continue;
    } else if (code === singleQuote || code === doubleQuote || code === backtick) {
      const isTriple = code !== backtick && text.charCodeAt(at) === code && text.charCodeAt(at + 1) === code;
      const isRaw = isTriple || (code === backtick && extension === ".go");
      const quotes = isTriple ? 3 : 1;
      at = isRaw ? endOf(text, text.slice(start, start + quotes), start + quotes) : endOfString(text, start);
      const isDocstring = isTriple && hashComments && depth === 0 && hashes[count - 1] === colon;
      if (isDocstring) continue;
      if (at > start + 1) kind = quoted;
      hash = 0x811c9dc5 | 0;
      for (let inner = start + 1; inner < at - 1; inner++) hash = Math.imul(hash ^ text.charCodeAt(inner), 0x01000193);
    } else if (hashComments) {
      if ("([{".includes(text[start] as string)) depth++;
      else if (depth > 0 && ")]}".includes(text[start] as string)) depth--;
    }
    for (; nextLineAt <= start; line++) nextLineAt = endOf(text, "\n", nextLineAt);
    kinds[count] = kind;
    hashes[count] = hash;
    starts[count] = start;
    ends[count] = at;
    lines[count++] = line;
  }
  return { text, count, kinds, hashes: hashes.subarray(0, count), starts, ends, lines: lines.subarray(0, count) };
}

/** For the token of `name` in `object.name` or `object->name`, the one before the operator. */
export function receiverOf({ hashes, starts, ends }: Tokens, at: number): number | undefined {
  if (hashes[at - 1] === dot) return at - 2;
  // With a space beside it, an arrow belongs to a lambda or a return type.
  const isArrow = hashes[at - 1] === greater && hashes[at - 2] === minus && ends[at - 1] === starts[at];
  return isArrow ? at - 3 : undefined;
}

function endOf(text: string, closer: string, from: number): number {
  const at = text.indexOf(closer, from);
  return at < 0 ? text.length : at + closer.length;
}

function endOfString(text: string, start: number): number {
  const quote = text.charCodeAt(start);
  for (let at = start + 1; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === quote) return at + 1;
    if (code === backslash) at++;
    else if (code === newline && quote !== backtick) break;
  }
  return start + 1;
}

let arrays: Omit<Tokens, "text" | "count"> | undefined;

/** The arrays are reused, so tokens are good only until the next call of `tokenize`. */
function arraysFor(size: number) {
  if (!arrays || arrays.kinds.length < size) {
    const numbers = () => new Int32Array(size * 2);
    arrays = {
      kinds: new Uint8Array(size * 2),
      hashes: numbers(),
      starts: numbers(),
      ends: numbers(),
      lines: numbers(),
    };
  }
  return arrays;
}
