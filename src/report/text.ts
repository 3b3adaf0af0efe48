import type { Place } from "../contract/finding.js";

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
const escapeSequences = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)/g;
const invisible = /(?![\n\t])[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029]/gu;

/**
 * Text that cannot move the cursor, recolour or reorder what is shown. Escape sequences are dropped. Other control and
 * bidi characters are spelled out (`\u202e`), because one may be the bug. Line feeds and tabs stay.
 */
export function forTerminal(text: string): string {
  return text
    .replace(escapeSequences, "")
    .replaceAll("\r\n", "\n")
    .replace(invisible, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** `forTerminal`, on one line. */
export function oneLine(text: string): string {
  return forTerminal(text)
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean)
    .join(" ");
}

export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/\p{Cs}$/u, "")}…`;
}

export function capitalize(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

/** `12,000`. */
export function figure(value: number): string {
  return value.toLocaleString("en-US");
}

/** `src/a.ts:3` or `src/a.ts:3-5`. */
export function placeOf({ file, startLine, endLine }: Place): string {
  return `${file}:${startLine}${endLine > startLine ? `-${endLine}` : ""}`;
}

/** Removes the indentation that all lines share. */
export function dedent(text: string): string {
  const lines = text.split("\n");
  const shared = lines.reduce((least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least), Infinity);
  return lines.map((line) => line.slice(shared)).join("\n");
}

/** Code without the backticks that a model put around the whole of it. */
export function unquoted(text: string): string {
  const trimmed = text.trim();
  return /^```[\w+#-]*\n(.*)\n```$/s.exec(trimmed)?.[1] ?? /^`([^`]*)`$/.exec(trimmed)?.[1] ?? trimmed;
}
