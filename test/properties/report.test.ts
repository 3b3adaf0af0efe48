import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { renderReport } from "../../src/report/index.js";
import { field, inline } from "../../src/report/markdown/escape.js";
import { blocksOf, piecesOf } from "../../src/report/prose.js";
import { findSecrets } from "../../src/report/secret-patterns.js";
import { maskSecrets } from "../../src/report/secrets.js";
import { forTerminal, oneLine } from "../../src/report/text.js";
import { finding, result, saying } from "../report/samples.js";
import { damaged, holds } from "../support/properties.js";

const markdown = new MarkdownIt({ html: true });
const fragments = [
  ..."`*_~[]()<>{}!#|\\&;:-+=$ \n\t\r\u00a0\u2028aé1.",
  ...["``", "\n```\n", "\n````js\n", "\n~~~\n", "\n- ", "\n1. ", "\n    ", "---", "===", "<!--", "<a href=x>", "](x)"],
  ...["[a]: b", "&#35;", "<http://a.b>", "www.a.b", "a@b.co", "\x1b[2J", "\x1b]", "\ud800", "\u202e", "{0}"],
];
const hostile = fc.array(fc.constantFrom(...fragments), { maxLength: 20 }).map((parts) => parts.join(""));
const tagsOf = (source: string) =>
  markdown.parse(source, {}).flatMap((token) => token.children?.map(({ type }) => type) ?? token.type);

test("a line of prose reads the same through markdown-it", () =>
  holds(
    fc.property(hostile, (text) => {
      const shown = markdown.parse(inline(text), {})[1]?.children ?? [];
      expect(shown.filter(({ type }) => type !== "text" && type !== "code_inline")).toEqual([]);
      const join = (parts: string[]) => parts.join("");
      expect(join(shown.map(({ content }) => content))).toBe(join(piecesOf(text).map((piece) => piece.text)));
    }),
    1000,
  ));

test("a field holds only paragraphs, items and code, and ends before what follows it", () =>
  holds(
    fc.property(hostile, (text) => {
      const tags = tagsOf(`${field("What", text)}\n\n# Next`);
      const allowed = /^(text|code_inline|fence|(paragraph|strong|bullet_list|list_item)_(open|close))$/;
      expect(tags.filter((tag) => !allowed.test(tag))).toEqual(["heading_open", "heading_close"]);
    }),
    1000,
  ));

test("fenced code is where markdown-it finds it", () => {
  const lines = fc.array(fc.constantFrom("```", "````", "```js", '``` js title="a"', "```a``` b", "text", ""));
  return holds(
    fc.property(lines, (chosen) => {
      const text = [...chosen, "end"].join("\n");
      const fences = markdown.parse(`${text}\n`, {}).filter(({ type }) => type === "fence");
      const code = blocksOf(text).filter(({ kind }) => kind === "code");
      expect(code.map(({ text }) => text)).toEqual(fences.map(({ content }) => content));
    }),
  );
});

test("text for a terminal holds no control character, and is not changed again", () =>
  holds(
    fc.property(fc.oneof(hostile, fc.string({ unit: "binary" })), (text) => {
      expect(forTerminal(forTerminal(text))).toBe(forTerminal(text));
      expect(oneLine(text).replaceAll("\t", "")).not.toMatch(/[\p{Cc}\p{Cs}\p{Bidi_Control}]/u);
    }),
  ));

const token = ["ghp", "a1B2".repeat(9)].join("_");
const leaks = [`token = "${token}";\npassword: 'hunter2!x'`, `DB_PASSWORD=q7Zx91kP\npostgres://app:w3Lm91kP@db/shop`];

test("masking keeps the lines, and each secret lies within one", () =>
  holds(
    fc.property(damaged(...leaks), (text) => {
      expect(maskSecrets(text).split("\n")).toHaveLength(text.split("\n").length);
      for (const { start, end } of findSecrets(text)) expect(text.slice(start, end)).toMatch(/^[^\n]+$/);
    }),
  ));

test("a token is masked whatever stands around it", () =>
  holds(
    fc.property(hostile, fc.constantFrom(" ", "=", "\\n", "\x1b[32m", '"'), hostile, (before, gap, after) => {
      expect(maskSecrets(before + gap + token + after)).not.toContain(token.slice(4));
    }),
  ));

test("no text adds a heading to the Markdown, or an element to the HTML", async () => {
  const outline = async (text: string) => [
    tagsOf(await renderReport("markdown", saying(text))).filter((tag) => /^(heading|html|link|image|table)/.test(tag)),
    (await renderReport("html", saying(text))).match(/<(?!\/?(span|code|p|pre)\b)[^\s>]*/g),
  ];
  const plain = await outline("a");
  await holds(
    fc.asyncProperty(hostile, async (text) => void expect(await outline(`a${text}`)).toEqual(plain)),
    30,
  );
});

test("a SARIF message is never empty, and holds no placeholder or link", () =>
  holds(
    fc.asyncProperty(hostile, async (text) => {
      const log = await renderReport("sarif", result({ findings: [finding({ title: text, what: text })] }));
      const { message } = JSON.parse(log).runs[0].results[0];
      expect(message.text).toMatch(/^\S/);
      for (const shown of Object.values<string>(message)) expect(shown.replace(/\{\{|\}\}/g, "")).not.toMatch(/[{}]/);
      expect(message.text.replace(/\\./g, "_")).not.toMatch(/\[.*\]\(/);
    }),
  ));
