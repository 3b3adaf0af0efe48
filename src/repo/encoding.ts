import { isUtf8 } from "node:buffer";
import { createRequire } from "node:module";

// Nearly every file is UTF-8, so these load only when one is not.
const require = createRequire(import.meta.url);
const iconv = (): typeof import("iconv-lite") => require("iconv-lite");
const chardet = (): typeof import("chardet") => require("chardet");

const sampleBytes = 8000;
const marks = [
  { encoding: "utf-8", mark: Buffer.from([0xef, 0xbb, 0xbf]) },
  { encoding: "utf-16le", mark: Buffer.from([0xff, 0xfe]) },
  { encoding: "utf-16be", mark: Buffer.from([0xfe, 0xff]) },
];
/** It starts as that of UTF-16LE does. */
const utf32Mark = Buffer.from([0xff, 0xfe, 0, 0]);

/** Undefined for binary content. */
export function detectEncoding(bytes: Buffer): string | undefined {
  if (utf32Mark.equals(bytes.subarray(0, 4))) return undefined;
  const marked = marks.find(({ mark }) => mark.equals(bytes.subarray(0, mark.length)));
  if (marked) return marked.encoding;
  const sample = bytes.subarray(0, sampleBytes);
  if (sample.includes(0)) {
    const wide = unmarkedUtf16(sample);
    if (wide) return wide;
    // Source may hold a literal NUL or two in a string.
    const allowed = Math.min(Math.max(2.5 / sample.length, 0.01), 0.1);
    return isUtf8(bytes) && controlShare(sample) < allowed ? "utf-8" : undefined;
  }
  if (isUtf8(bytes)) return "utf-8";
  if (controlShare(sample) > 0.01) return undefined;
  return isDamagedUtf8(bytes) ? "utf-8" : legacyEncoding(bytes);
}

/** Keeps a byte order mark, as U+FEFF, and every line ending. */
export function decode(bytes: Buffer, encoding: string): string {
  return encoding === "utf-8" ? bytes.toString() : iconv().decode(bytes, encoding, { stripBOM: false });
}

/** The length of `decode(bytes)`, but a last character that is cut short counts as one, however much of it is there. */
export function decodedLength(bytes: Buffer, encoding: string): number {
  if (encoding === "utf-8") return bytes.toString().length;
  const decoder = iconv().getDecoder(encoding, { stripBOM: false });
  return decoder.write(bytes).length + (decoder.end() ? 1 : 0);
}

export function encode(text: string, encoding: string): Buffer {
  return encoding === "utf-8" ? Buffer.from(text) : iconv().encode(text, encoding);
}

function controlShare(sample: Buffer): number {
  const isControl = (byte: number) => byte < 9 || (byte > 13 && byte < 32 && byte !== 26 && byte !== 27);
  return sample.filter(isControl).length / sample.length;
}

function unmarkedUtf16(sample: Buffer): string | undefined {
  return ["utf-16le", "utf-16be"].find((encoding) => {
    const text = decode(sample, encoding);
    const ascii = text.match(/[\t\n\r -~]/g)?.length ?? 0;
    return ascii > text.length * 0.6 && !text.includes("\0");
  });
}

function isDamagedUtf8(bytes: Buffer): boolean {
  const wide = bytes.toString().match(/\P{ASCII}/gu) ?? [];
  return wide.filter((character) => character === "\uFFFD").length < wide.length / 4;
}

/** In order of preference, for text too short for the detector to tell them apart. */
const eastAsian = ["shift_jis", "gb18030", "euc-jp", "euc-kr", "big5"];

function legacyEncoding(bytes: Buffer): string {
  const latin = bytes.toString("latin1");
  const declared = /\b(?:coding|charset)[:=]\s*["']?([\w-]+)/.exec(latin.slice(0, 300))?.[1]?.toLowerCase();
  // Code is mostly ASCII, which drowns the statistics, so the detector sees only the words that are not.
  const words = latin.split(/[\s"']/).filter((word) => /\P{ASCII}/u.test(word));
  const sample = Buffer.from(words.join(" ").slice(0, sampleBytes), "latin1");
  const guesses = chardet()
    .analyse(sample)
    .filter(({ confidence }) => confidence > 10)
    .map(({ name }) => name.toLowerCase());
  const isNonLatinScript = /\P{ASCII}{4}/u.test(latin);
  const candidates = [
    ...(declared ? [declared] : []),
    ...[...guesses, ...eastAsian].filter((name) => eastAsian.includes(name) && readsAsEastAsian(decode(sample, name))),
    ...(isNonLatinScript ? guesses.filter((name) => !eastAsian.includes(name)) : []),
    "windows-1252",
  ];
  return candidates.find((name) => decodesCleanly(bytes, name)) ?? "iso-8859-1";
}

function readsAsEastAsian(text: string): boolean {
  const runs = text.match(/[\u3000-\u30ff\u4e00-\u9fff\uac00-\ud7af\uff01-\uff5e]{2,}/g) ?? [];
  return runs.join("").length > (text.match(/\P{ASCII}/gu)?.length ?? 0) * 0.7;
}

function decodesCleanly(bytes: Buffer, encoding: string): boolean {
  if (/^(utf|ucs|base64|hex)/.test(encoding) || !iconv().encodingExists(encoding)) return false;
  return !decode(bytes, encoding).includes("\uFFFD");
}
