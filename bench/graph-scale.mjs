// Shows whether the graph's cost grows linearly. Every file imports one barrel that re-exports them all, and calls a
// method that they all declare: the shapes that make a linker quadratic. node bench/graph-scale.mjs [sizes…]
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { graphOfRepository } from "../dist/graph/index.js";

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [3, 2000, 20_000];
const sourceOf = (n, size) => `import { step${(n + 1) % size} as next } from "./index";
export class Job${n} { run() {} }
export function step${n}(job) { job.run(); return next(job); }
`;

console.log("| Files | Wall s | CPU s, without the parsers | Store kB | Calls |\n|--:|--:|--:|--:|--:|");
for (const size of sizes) {
  const cacheDir = mkdtempSync(join(tmpdir(), "graph-scale-"));
  const root = join(cacheDir, "source");
  mkdirSync(root);
  const numbers = Array.from({ length: size }, (_, n) => n);
  for (const n of numbers) writeFileSync(join(root, `file${n}.ts`), sourceOf(n, size));
  writeFileSync(join(root, "index.ts"), numbers.map((n) => `export * from "./file${n}";\n`).join(""));

  const [start, cpuBefore] = [performance.now(), process.cpuUsage()];
  const graph = await graphOfRepository({ root, name: "source", isGit: false }, { cacheDir });
  const calls = graph.files().flatMap((file) => graph.callsInto(file)).length;
  const { user, system } = process.cpuUsage(cpuBefore);
  const seconds = [(performance.now() - start) / 1e3, (user + system) / 1e6].map((each) => each.toFixed(2));
  const kilobytes = Math.round(statSync(join(cacheDir, "graph.bin")).size / 1024);
  console.log(`| ${[size, ...seconds, kilobytes, calls].join(" | ")} |`);
  rmSync(cacheDir, { recursive: true });
}
