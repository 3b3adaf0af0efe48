import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { edgesOf } from "./edges.js";

// Each case is a project in one text file, where a line `-- path --` starts a file. Its edges are beside it.
const cases = new URL("./cases/", import.meta.url);

test.each(readdirSync(cases).filter((name) => name.endsWith(".txt")))("the edges of %s", async (name) => {
  const [, ...parts] = readFileSync(new URL(name, cases), "utf8").split(/^-- (.+) --\n/m);
  const files = Object.fromEntries(parts.flatMap((part, at) => (at % 2 === 0 ? [[part, parts[at + 1]]] : [])));
  await expect(await edgesOf(files)).toMatchFileSnapshot(`./cases/${name.replace(".txt", ".edges")}`);
});
