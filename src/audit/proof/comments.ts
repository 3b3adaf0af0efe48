/**
 * The text without its comments, its docstrings and the white space that ends a line. Two texts that differ only in
 * those give the same result. What is in doubt stays, so a mistake here asks for a test that was not needed.
 */
export function withoutComments(text: string, language: string): string {
  const syntax = syntaxes.find(({ languages }) => languages.split(" ").includes(language));
  if (!syntax) return text;
  let depth = 0;
  const tokens = new RegExp(String.raw`(${syntax.comment})|${syntax.literal}|[()[\]{}]`, "g");
  const bare = text.replace(tokens, (token, comment: string | undefined, at: number) => {
    if (comment !== undefined) return directive.test(comment) || isUnclosed(comment) ? JSON.stringify(comment) : "";
    if ("([{".includes(token)) depth += 1;
    if (")]}".includes(token)) depth -= 1;
    if (language === "python" && depth === 0 && isDocstring(text, at, token)) return "";
    // Quoted, so that its own white space is left alone below.
    return JSON.stringify(token);
  });
  return bare
    .split("\n")
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .join("\n");
}

/** Comments that a compiler, a bundler or the system reads. */
const directive =
  /^(#!|\/\/(go:|export |line | ?\+build)|\/\/\/ *<reference|#.{0,40}\b(coding[:=]|frozen_string_literal:)|# *(syntax|escape)=|\W{2,8}(@ts-|@jsx|@flow|[@#]__\w+__|@vite-ignore|webpack[A-Z]\w+:))/;

function isUnclosed(comment: string): boolean {
  return comment.startsWith("/*") && !comment.slice(2).endsWith("*/");
}

/** A triple-quoted string that is a statement of its own. */
function isDocstring(text: string, at: number, token: string): boolean {
  if (!/^r?("""|''')/.test(token)) return false;
  const startsLine = /(?<!\\)\n[ \t]*$/.test(`\n${text.slice(Math.max(at - 200, 0), at)}`);
  return startsLine && /^[ \t]*(#|\n|$)/.test(text.slice(at + token.length, at + token.length + 200));
}

// Whatever has begun also ends, at the end of its line or of the text, which keeps the scan linear.
const until = (close: string): string => `[^]*?(?:${close}|$)`;
const quoted = (mark: string, stop = String.raw`\n`): string =>
  String.raw`${mark}[^${mark}\\${stop}]*(?:\\[^][^${mark}\\${stop}]*){0,5000}${mark}?`;
const triple = `r?"""${until('"""')}|r?'''${until("'''")}`;
const strings = `${triple}|${quoted('"')}|${quoted("'")}`;
const regex = String.raw`/(?<![\w)\]][ \t]{0,8}/)(?:[^/\\\n[]|\\.|\[[^\]\n]{0,200}\]){1,500}/|(?<=\breturn )/[^\n]*`;
const block = String.raw`/\*${until(String.raw`\*/`)}`;
/** Not the slashes of a URL in markup or in a style sheet. */
const slashes = String.raw`(?<!\w:|url\()//.*|${block}`;
const hash = String.raw`(?<!\S)#(?![{[]).*`;

const syntaxes = [
  {
    languages: "typescript javascript vue svelte astro",
    comment: slashes,
    literal: String.raw`${quoted('"')}|${quoted("'")}|${quoted("`", "")}|${regex}|\\.`,
  },
  { languages: "go", comment: slashes, literal: `${strings}|\`[^\`]*\`?` },
  {
    languages: "rust",
    comment: slashes,
    literal: String.raw`\br#+"${until('"#')}|${quoted('"', "")}|'(?:\\.[^'\n]{0,8}|[^'\\\n])'`,
  },
  { languages: "php", comment: `${slashes}|${hash}`, literal: `${quoted('"', "")}|${quoted("'", "")}` },
  {
    languages: "java kotlin scala groovy csharp c cpp objectivec swift dart zig solidity protobuf json css",
    comment: slashes,
    literal: strings,
  },
  { languages: "fsharp", comment: "//.*", literal: `${triple}|${quoted('"', "")}` },
  { languages: "terraform", comment: `${slashes}|${hash}`, literal: quoted('"') },
  {
    languages: "python ruby shell yaml toml perl r elixir julia nim powershell dockerfile make cmake graphql",
    comment: hash,
    literal: strings,
  },
  { languages: "sql", comment: `--.*|${block}`, literal: `'[^']*'?|"[^"]*"?` },
  { languages: "lua haskell", comment: String.raw`(?<!\S)--(?!\S).*`, literal: strings },
];
