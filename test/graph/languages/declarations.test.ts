import { expect, test } from "vitest";
import { symbolsOf } from "./edges.js";

test.each([
  ["a.cs", "class Inner { class Nested {} }\nfile class Local {}", ["Inner"]],
  ["a.kt", 'val label = "private "\nprivate val hidden = 1', ["label"]],
  ["a.kt", "@OptIn(Marker::class)\nprivate fun hidden() {}\nfun shown() {}", ["shown"]],
  [
    "a.rb",
    "class A\n  class << self\n    private\n  end\n  def open; end\n  private # the rest\n  def shut; end\nend",
    ["A", "open"],
  ],
  [
    "a.cpp",
    "struct A { operator std::string() const {} };\ntypedef enum { B } Kind;",
    ["A", "operator std::string", "Kind"],
  ],
])("what %s exports", async (file, text, names) => {
  expect((await symbolsOf(file, text)).flatMap(({ name, exported }) => (exported ? name : []))).toEqual(names);
});

test("a signature loses its comments and nothing else", async () => {
  const [{ signature }] = await symbolsOf("a.py", 'def f(a=7 // 2, b=" # ",  # why\n  c=1): pass');
  expect(signature).toBe('def f(a=7 // 2, b=" # ", c=1)');
});

test("a block comment needs no stars", async () => {
  expect(await symbolsOf("a.c", "\n/* Adds\n   two numbers.\n*/\nint add() {}")).toMatchObject([{ docLine: 2 }]);
});

test("a doc comment may mention how a comment opens", async () => {
  const text = "\n/**\n * Matches `src/*`.\n */\nclass A {}";
  expect(await symbolsOf("A.java", text)).toMatchObject([{ docLine: 2 }]);
});
