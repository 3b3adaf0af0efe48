import { extname } from "node:path";
import {
  type Comment,
  type OxcError,
  type ParserOptions,
  type Program,
  parseSync,
  rawTransferSupported,
} from "oxc-parser";
import { lineFinder } from "../../lines.js";
import { componentExtensions } from "./extensions.js";

export interface ParsedScript {
  /** ESTree, without nodes for parentheses. Offsets index the file's text. Empty after a fatal syntax error. */
  program: Program;
  comments: Comment[];
  errors: OxcError[];
  /** The line of an offset, counted from 1. */
  lineOf(offset: number): number;
}

type Dialect = Pick<ParserOptions, "lang" | "sourceType">;

/**
 * Parses a file with one of `scriptExtensions`. Call it in a child process: very deep nesting makes oxc segfault.
 */
export function parseScript(file: string, text: string): ParsedScript {
  const { code, lang } = componentExtensions.includes(extname(file))
    ? scriptsOfComponent(text)
    : { code: text, lang: langOf(file) };
  let best = parseAs(file, code, { lang, sourceType: /\.m[jt]s$/.test(file) ? "module" : "unambiguous" });
  // CommonJS allows a top-level `return`, and most Flow annotations read as TypeScript.
  const fallbacks: Dialect[] = lang === "jsx" ? [{ lang, sourceType: "commonjs" }, { lang: "tsx" }] : [];
  for (const dialect of fallbacks) {
    if (best.errors.length === 0) break;
    const attempt = parseAs(file, code, dialect);
    if (attempt.errors.length === 0) best = attempt;
  }
  return { program: best.program, comments: best.comments, errors: best.errors, lineOf: lineFinder(text) };
}

function langOf(file: string): Dialect["lang"] {
  if (/\.d\.([^./]+\.)?[cm]?ts$/.test(file)) return "dts";
  if (file.endsWith(".tsx")) return "tsx";
  return /\.[cm]?ts$/.test(file) ? "ts" : "jsx";
}

let rawTransfer = rawTransferSupported();

function parseAs(file: string, code: string, dialect: Dialect) {
  const parse = () => parseSync(file, code, { ...dialect, preserveParens: false, rawTransfer });
  try {
    return parse();
  } catch (error) {
    // Raw transfer reserves gigabytes of address space, which `ulimit -v` can refuse.
    if (!rawTransfer || error instanceof RangeError) throw error;
    rawTransfer = false;
    return parse();
  }
}

/** Markup in which a `<script>` is not the component's own. */
const closers: Record<string, string> = { "<!--": "-->", "<svelte:head>": "</svelte:head>" };
const otherLanguage =
  /\stype=["']?(?!["']|module|text\/babel|\w+\/(?:java|type)script)|\slang=["']?(?!["']|(?:[jt]sx?|(?:java|type)script|babel)\b)/;

/** Blanks everything outside the `<script>` elements, so that offsets and lines stay true. */
function scriptsOfComponent(text: string): { code: string; lang: Dialect["lang"] } {
  const opening = /<!--|<svelte:head>|\{@html\s*`|(?<![^\s>])<script((?:\s(?:"[^"]*"|'[^']*'|[^"'<>]){0,1000})?)>/g;
  const blank = (from: number, to?: number) => text.slice(from, to).replace(/[^\n]/g, " ");
  let code = "";
  let lang: Dialect["lang"] = "jsx";
  for (let tag = opening.exec(text); tag; tag = opening.exec(text)) {
    const attributes = tag[1];
    if (attributes?.endsWith("/")) continue;
    const start = opening.lastIndex;
    const end = text.indexOf(attributes === undefined ? (closers[tag[0]] ?? "`") : "</script", start);
    if (end < 0) break;
    opening.lastIndex = end;
    if (attributes === undefined || otherLanguage.test(attributes)) continue;
    const typed = /\slang=["']?(tsx|ts|typescript)\b/.exec(attributes)?.[1];
    if (typed) lang = typed === "tsx" ? "tsx" : "ts";
    code += blank(code.length, start) + text.slice(start, end);
  }
  return { code, lang };
}
