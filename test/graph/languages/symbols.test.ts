import { expect, test } from "vitest";
import { edgesOf, symbolsOf } from "./edges.js";

const sources: Record<string, string> = {
  "a.py": `LIMIT = 3\n# Keeps rows.\n@final\nclass Store(Base):\n    async def save(\n        self, row: int,  # the row\n    ) -> None:\n        def inner(): pass\n    def _drop(self): pass\n`,
  "a.go": `package a\n// Store keeps rows.\n// Two lines.\ntype Store[T any] struct {\n}\ntype id int\nfunc (s *Store[T]) Save(row T) error {\n}\nvar Limit = 3\n`,
  "a.rs": `/// Keeps rows.\n#[derive(Debug)]\npub struct Store { a: u8 }\nimpl Store {\n    pub fn save(&self) -> u8 { 1 }\n    fn drop_all() {}\n}\nimpl Clone for Store { fn clone(&self) -> Self {} }\nconst LIMIT: u8 = 3;\n`,
  "A.java": `package a;\n/**\n * Keeps rows.\n */\npublic class Store {\n  @Override\n  public void save(int row) {}\n  private Store() {}\n  public interface Saver { void save(); }\n}\n`,
  "a.kt": `/** Keeps rows. */\nclass Store(private val a: Int) {\n  private fun save(row: Int) = 1\n}\nenum class Kind {\n  A\n}\nval limit = 3\n`,
  "a.cs": `namespace A;\n/// Keeps rows.\npublic class Store {\n  public int Save(int row) => 1;\n  void Drop() {}\n}\n`,
  "a.c": `/* Keeps rows. */\ntypedef struct { int a; } store;\nstatic char *save(int row) {\n}\nint limit = 3;\n#define TWICE(a) (a + a)\n`,
  "a.cpp": `namespace a {\n// Keeps rows.\ntemplate <class T>\nclass Store {\n  bool operator==(const Store& b) const;\n};\nStore::~Store() {}\n}\n`,
  "a.php": `<?php\n/** Keeps rows. */\nclass Store {\n  public function save(int $row): void {}\n  private function drop() {}\n}\n`,
  "a.rb": `# Keeps rows.\nclass Store < Base\n  def save(row)\n    1\n  end\n  private\n  def drop; end\nend\n`,
};

async function listed(file: string, text: string) {
  return (await symbolsOf(file, text)).map(
    ({ startLine, endLine, docLine, exported, kind, container, name, signature }) =>
      `${file}:${startLine}-${endLine}${docLine ? ` doc ${docLine}` : ""} ${exported ? "public" : "private"} ${kind} ${container ? `${container}.` : ""}${name}: ${signature}\n`,
  );
}

test("each language's symbols", async () => {
  const lines = await Promise.all(Object.entries(sources).map(([file, text]) => listed(file, text)));
  await expect(lines.flat().join("")).toMatchFileSnapshot("./cases/symbols.list");
});

test.each(Object.entries(sources))("%s gives the same symbols with CRLF", async (file, text) => {
  expect(await listed(file, text.replaceAll("\n", "\r\n"))).toEqual(await listed(file, text));
});

test("names outside ASCII, and names that every JavaScript object has", async () => {
  const text = `s = "😀"\ndef größe(): pass\ndef constructor(): größe()\ndef __proto__(): constructor()\n`;
  expect(await edgesOf({ "данные.py": text })).toBe(
    "данные.py:3 constructor -> данные.py:2 größe\nданные.py:4 __proto__ -> данные.py:3 constructor\n",
  );
});

test("very long chains of calls, aliases and bases do not overflow the stack", async () => {
  const steps = Array.from({ length: 3000 }, (_, at) => at);
  const text = [
    "def f(): pass",
    `x${".y()".repeat(500)}`,
    ...steps.map((at) => `a${at} = a${at + 1}\nclass C${at}(C${at + 1}): pass`),
    "a0.go(); C0.go(); f()",
  ].join("\n");
  const calls = (await edgesOf({ "a.py": text })).split("\n").filter((line) => line.includes("->"));
  expect(calls).toEqual(["a.py:6003 (top) -> a.py:1 f"]);
});
