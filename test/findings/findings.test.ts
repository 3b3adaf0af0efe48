import { expect, test } from "vitest";
import { anchorQuote } from "../../src/findings/anchor.js";
import { checkEvidence } from "../../src/findings/evidence.js";
import { mergeClaims } from "../../src/findings/merge.js";
import { hunted } from "../support/cli.js";

const text = "/**\n * Adds the two\n * numbers.\n */\nfunction f() {\n\tx = 1;\n\ty = 2;\n\tz = 3;\n\tx = 1;\n}\n";

test.each([
  ["the occurrence nearest to the claimed line", "x = 1;", 8, [9, 9]],
  ["other white space", "x=1;\n    y = 2;", 1, [6, 7]],
  ["a prompt's line numbers", "7| \ty = 2;\n8| \tz = 3;", 1, [7, 8]],
  ["an ellipsis", "function f() {\n  // ...\n  z = 3;", 1, [5, 8]],
  ["no other text", "x = 2;", 6, undefined],
  ["no blank", " \n", 6, undefined],
  ["no bare ellipsis", "...", 6, undefined],
])("a quote is anchored at %s", (_, quote, line, lines) => {
  const anchor = anchorQuote(text, quote, line);
  expect(anchor && [anchor.startLine, anchor.endLine]).toEqual(lines);
  if (anchor) expect(text).toContain(anchor.quote);
});

test("a quote of several lines keeps its first line's indentation", () => {
  expect(anchorQuote(text, "y = 2;\nz = 3;", 1).quote).toBe("\ty = 2;\n\tz = 3;");
});

test("a promise that runs over comment lines is found without their markers", () => {
  const claim = hunted("a.js", 6, "x = 1;", { promise: { file: "a.js", quote: "Adds the two numbers." } });
  expect(checkEvidence(claim, { resolve: (path) => path, text: () => text }).claim.promise.line).toBe(2);
});

test("claims of different jobs merge one to one; different bugs in overlapping code do not", () => {
  const claim = (title, more = {}) => ({ ...hunted("a.js", 6, "x = 1;", { title, what: title }), tags: [], ...more });
  const first = [claim("rounds down too early"), claim("ignores negative input")];
  const second = [
    claim("negative input is ignored", { tags: ["security"] }),
    claim("misspelt property name", { category: "typo" }),
  ];
  expect(mergeClaims([first, second]).map(({ title, tags }) => [title, tags])).toEqual([
    ["rounds down too early", []],
    ["ignores negative input", ["security"]],
    ["misspelt property name", []],
  ]);
});
