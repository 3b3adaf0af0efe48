import { expect, test } from "vitest";
import { hashContent } from "../../../src/contract/hash.js";
import { buildGraph } from "../../../src/graph/index.js";
import { makeFolder, writeFiles } from "../../support/folders.js";

test("an edit inside a function relinks one file, and a changed re-export reaches its users", async () => {
  const [dir, cacheDir] = [makeFolder(), makeFolder()];
  const texts: Record<string, string> = {};
  async function after(change: Record<string, string>) {
    writeFiles(dir, Object.assign(texts, change));
    const files = Object.entries(texts).map(([path, text]) => ({ path, hash: hashContent(Buffer.from(text)) }));
    const graph = await buildGraph({ dir, files }, { cacheDir });
    return [graph.summary.relinked, ...graph.callsFrom("a.py").map(({ to }) => `${to.id}:${to.startLine}`)];
  }

  const project = { "a.py": "from b import f\nf()\n", "b.py": "from c import f\n", "c.py": "def f(): pass\n" };
  expect(await after(project)).toEqual([3, "c.py#f:1"]);
  expect(await after({ "c.py": "\ndef f(): print(1)\n" })).toEqual([1, "c.py#f:2"]);
  expect(await after({ "b.py": "from d import f\n" })).toEqual([3]);
  expect(await after({ "d.py": "def f(): pass\n" })).toEqual([4, "d.py#f:1"]);
});
