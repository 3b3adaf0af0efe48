import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { cell, code, fence, field, inline, literal } from "../../src/report/markdown/escape.js";
import { piecesOf } from "../../src/report/prose.js";
import { findingLines } from "../../src/report/terminal.js";
import { forTerminal, oneLine, unquoted } from "../../src/report/text.js";
import { finding } from "./samples.js";

const markdown = new MarkdownIt({ html: true });
const fragments = [
  ..."`*_~[]()<>!#|\\&;:-+=$ \n\ta1.",
  "``",
  "```",
  "<b>",
  "](x)",
  "&lt;",
  "http://a.b/c",
  "a@b.co",
  "\x1b[2J",
  "\u202e",
];
const hostile = fc.array(fc.constantFrom(...fragments), { maxLength: 14 }).map((parts) => parts.join(""));
const check = (holds: (text: string) => void) => fc.assert(fc.property(hostile, holds), { numRuns: 3000, seed: 1 });
const intended = (text: string) =>
  piecesOf(text)
    .map((piece) => piece.text)
    .join("");

/** The text of the last line or cell, given that the source holds exactly these blocks and no markup but code. */
function shown(source: string, blocks: string[]): string {
  const tokens = markdown.parse(source, {});
  expect(tokens.filter(({ type, nesting }) => nesting >= 0 && type !== "inline").map(({ tag }) => tag)).toEqual(blocks);
  const { children } = tokens.findLast(({ type }) => type === "inline");
  expect(children.filter(({ type }) => type !== "text" && type !== "code_inline")).toEqual([]);
  return children.map(({ content }) => content).join("");
}

test("any text stays itself in a paragraph, a list, a heading and a table", () => {
  check((text) => {
    fc.pre(oneLine(text) !== "");
    expect(shown(inline(text), ["p"])).toBe(intended(text));
    expect(shown(`- ${literal(text)}`, ["ul", "li", "p"])).toBe(oneLine(text));
    expect(shown(`### a ${inline(text)}`, ["h3"])).toBe(`a ${intended(text)}`);
    expect(shown(`| ${cell(text)} |\n|---|`, ["table", "thead", "tr", "th"])).toBe(intended(text));
  });
});

test("nothing closes a span or a fence early", () => {
  check((text) => {
    fc.pre(oneLine(text) !== "");
    expect(shown(code(text), ["p"])).toBe(forTerminal(text).replaceAll("\n", " "));
    expect(markdown.parse(fence(text), {}).map(({ content }) => content)).toEqual([`${forTerminal(text).trimEnd()}\n`]);
  });
});

test("only what must be is escaped", () => {
  const plain = "a[i] * b_c <= 3 && x < y (see `f<T>(a | b)`), costs $5!";
  expect(inline(plain)).toBe(plain);
  expect(inline("-450")).toBe("-450");
  expect(inline("See https://example.com/a_b.")).toBe("See `https://example.com/a_b`.");
});

test("a field keeps a model's paragraphs, items and code", () => {
  expect(field("Fix", "Do\nthis:\n```js\n  a(<b>);\n```\n- one\n# two")).toBe(
    "**Fix:** Do this:\n\n```\n  a(<b>);\n```\n\n- one # two",
  );
});

test("the terminal gets no escapes, controls or bidi characters", () => {
  expect(forTerminal("\x1b[31ma\x1b]0;title\x07\r\n\tb\r\x9b\u202e😀")).toBe("a\n\tb\\u000d\\u009b\\u202e😀");
});

test("a terminal keeps the lines of an example, and a fence may name any language", () => {
  const lines = findingLines(finding({ example: { input: "a\n  b", expected: "1", actual: "2" } }));
  expect(lines.join("\n")).toContain("  Input:    a\n              b\n  Expected: 1");
  expect(unquoted("```c++\nf();\n```")).toBe("f();");
});
