import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import type { Edit } from "../../src/contract/finding.js";
import { applyEdits } from "../../src/repo/edits.js";
import { git } from "../../src/repo/git.js";
import { decodeText } from "../../src/repo/text.js";
import { makeRepository } from "../support/folders.js";

const program = (comment: string) => `// ${comment}\nconst a = 1;\nconst b = 2; // ${comment}\n`;
const samples = [
  { encoding: "utf-8", comment: "naïve 😀", bom: true },
  { encoding: "utf-16le", comment: "计算 😀", bom: true },
  { encoding: "utf-16be", comment: "计算 😀", bom: true },
  { encoding: "utf-16le", comment: "plain", bom: false },
  { encoding: "gb18030", comment: "计算订单的总价格", bom: false },
  { encoding: "gb18030", comment: "总价", bom: false },
  { encoding: "shift_jis", comment: "合計金額を表示するソフト", bom: false },
  { encoding: "euc-jp", comment: "合計金額を計算してから、これを表示する", bom: false },
  { encoding: "euc-kr", comment: "주문의 합계 금액을 계산하는 함수이다", bom: false },
  { encoding: "windows-1251", comment: "Вычисляет общую стоимость заказа для покупателя", bom: false },
  { encoding: "windows-1252", comment: "Größe, déjà payé", bom: false },
];

function edit(content: string | Buffer, ...edits: Partial<Edit>[]) {
  const full = edits.map((fields) => ({ file: "a.js", find: "", replace: "", ...fields }));
  return applyEdits(full, async (file) => (file === "a.js" ? Buffer.from(content) : undefined));
}

async function bytesAfter(content: string | Buffer, ...edits: Partial<Edit>[]) {
  const outcome = await edit(content, ...edits);
  return outcome.kind === "applied" ? outcome.files.get("a.js") : outcome.reason;
}

describe.each(samples)("$encoding with CRLF: $comment", ({ encoding, comment, bom }) => {
  const stored = (text: string) => iconv.encode(text.replaceAll("\n", "\r\n"), encoding, { addBOM: bom });

  test("reads as it would in UTF-8", () => {
    expect(decodeText(stored(program(comment)))).toEqual({ text: program(comment), encoding, bom, eol: "\r\n" });
  });

  test("is edited in its own encoding", async () => {
    const change = { find: `${comment}\nconst a = 1;\n`, replace: `${comment}\nconst a = 3;\n// ${comment}\n` };
    expect(await bytesAfter(stored(program(comment)), change)).toEqual(
      stored(program(comment).replace(change.find, change.replace)),
    );
  });
});

test("binary is not text, and source with one NUL or one bad byte is", () => {
  expect(decodeText(Buffer.from("89504e470d0a1a0a0000000d49484452", "hex"))).toBeUndefined();
  expect(decodeText(Buffer.alloc(64))).toBeUndefined();
  expect(decodeText(Buffer.alloc(0))?.text).toBe("");
  expect(decodeText(Buffer.from(`${"// a comment\n".repeat(20)}split("\0");\n`))?.encoding).toBe("utf-8");
  expect(decodeText(Buffer.concat([Buffer.from("ééééé"), Buffer.from([0xff])]))?.text).toBe("ééééé\uFFFD");
});

test("a lone CR ends a line only where there is no LF", () => {
  expect(decodeText(Buffer.from("a\rb\r"))).toMatchObject({ text: "a\nb\n", eol: "\r" });
  expect(decodeText(Buffer.from("a\rb\n"))).toMatchObject({ text: "a\rb\n", eol: "\n" });
});

test("mixed line endings and invalid bytes survive, even inside the quoted text", async () => {
  expect(await bytesAfter("a\r\nb\nc\r\nd\n", { find: "a\nb\nc\nd", replace: "A\nb\nc\nD\nE" })).toEqual(
    Buffer.from("A\r\nb\nc\r\nD\nE\n"),
  );
  const damaged = (tail: string) => Buffer.concat([Buffer.from("ééééé"), Buffer.from([0xe2, 0x82]), Buffer.from(tail)]);
  expect(await bytesAfter(damaged("a = 1"), { find: "\uFFFDa = 1", replace: "\uFFFDb = 1" })).toEqual(damaged("b = 1"));
});

test("edits apply in order, and a replacement is literal", async () => {
  const edits = [
    { find: "one", replace: "two" },
    { file: "./a.js", find: "two", replace: "$& $1" },
  ];
  expect(await bytesAfter("one\n", ...edits)).toEqual(Buffer.from("$& $1\n"));
});

test("any edit changes the decoded text as a plain replacement would", async () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", "\n", "é", "😀", "😁", "表"), maxLength: 12 });
  const encodings = fc.constantFrom("utf-8", "utf-16le", "utf-16be");
  const property = fc.asyncProperty(text, text, text, encodings, async (context, old, fresh, encoding) => {
    const around = (middle: string) => `${context}\n${middle}${context}`;
    const stored = (content: string) => iconv.encode(content.replaceAll("\n", "\r\n"), encoding, { addBOM: true });
    const change = { find: `<${old}`, replace: `>${fresh}` };
    expect(await bytesAfter(stored(around(change.find)), change)).toEqual(stored(around(change.replace)));
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each<[string, string | Buffer, ...Partial<Edit>[]]>([
  ["There are no edits.", "x"],
  ["b.js does not exist.", "x", { file: "b.js", find: "x", replace: "y" }],
  ["../a.js is not a path inside the repository.", "x", { file: "../a.js", find: "x", replace: "y" }],
  ["a.js is not a text file.", Buffer.alloc(9), { find: "x", replace: "y" }],
  ["has no text to find", "x", { replace: "y" }],
  ["does not occur in a.js", "x", { find: "z", replace: "y" }],
  ["occurs 2 times in a.js", "aaa", { find: "aa", replace: "y" }],
  ["changes nothing", "x", { find: "x", replace: "x" }],
  ["undo each other", "x", { find: "x", replace: "y" }, { find: "y", replace: "x" }],
  ["would leave a.js empty", "\uFEFFx\n", { find: "x", replace: "" }],
  ["windows-1252, which cannot hold", Buffer.from("caf\xe9 x", "latin1"), { find: "x", replace: "表" }],
])("refuses: %s", async (reason, content, ...edits) => {
  expect(await edit(content, ...edits)).toEqual({ kind: "refused", reason: expect.stringContaining(reason) });
});

test("the diff is a unified diff", async () => {
  expect(await edit("a\nb\n", { find: "b", replace: "c" })).toMatchObject({
    diff: "--- a/a.js\n+++ b/a.js\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n",
  });
});

test("git applies the diff and gets the same bytes", async () => {
  const files = { "my file.js": "\uFEFFx\r\ny\r\n", 'é "q".js': "w\nx" };
  const root = makeRepository(files);
  const edits = Object.keys(files).map((file) => ({ file, find: "x", replace: "z\nz" }));
  const outcome = await applyEdits(edits, async (file) => readFileSync(join(root, file)));
  if (outcome.kind === "refused") throw new Error(outcome.reason);
  await git(root, ["apply"], { input: outcome.diff });
  expect(new Map(Object.keys(files).map((file) => [file, readFileSync(join(root, file))]))).toEqual(outcome.files);
});
