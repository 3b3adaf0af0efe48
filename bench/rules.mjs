// Measures the rules: `node bench/rules.mjs precision` or `node bench/rules.mjs speed`. See docs/rules.md.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { runRules } from "../dist/checks/rules/index.js";
import { hashOf } from "../dist/contract/hash.js";
import { buildGraph } from "../dist/graph/index.js";
import { takeSnapshot } from "../dist/repo/snapshot.js";
import { buildCorpus, run, unpacked } from "./corpus.mjs";

const { seed, sampleSize, heldOut, labels } = JSON.parse(readFileSync(new URL("rules-labels.json", import.meta.url)));
const scratch = mkdtempSync(join(tmpdir(), "redhanded-rules-"));

async function prepare(root) {
  const cacheDir = mkdtempSync(join(scratch, "run-"));
  const scope = { paths: [], exclude: [], tier1: [], outputs: [] };
  const snapshot = await takeSnapshot({ root, name: basename(root), isGit: false }, scope, cacheDir);
  const graph = await buildGraph(snapshot, { cacheDir });
  return () => runRules(snapshot, graph, { cacheDir });
}

/** `npm:name@version`, `pypi:name==version` or `go:module@version`. */
function folderOf(spec) {
  const [registry, name] = spec.split(":");
  if (registry === "npm") return unpacked(name);
  if (registry === "go") return JSON.parse(run("go", ["mod", "download", "-json", name], { cwd: scratch })).Dir;
  const dir = join(scratch, name);
  const flags = ["--quiet", "--no-deps", "--no-compile", "--only-binary=:all:"];
  run("python3", ["-m", "pip", "install", ...flags, "--target", dir, name]);
  return dir;
}

/** Every finding, shuffled by the seed. */
async function findingsIn(packages) {
  const all = [];
  for (const [name, root] of packages) {
    const { findings, leads, checkedFiles } = await (await prepare(root))();
    console.error(`${name}: ${checkedFiles} files, ${findings.length} findings, ${leads.length} leads`);
    all.push(...findings.map((each) => ({ ...each, key: `${name} ${each.file}:${each.startLine} ${each.source}` })));
  }
  return all.sort((a, b) => (hashOf(seed, a.key) < hashOf(seed, b.key) ? -1 : 1));
}

function report(name, findings, size) {
  const sample = findings.slice(0, size);
  const real = sample.filter(({ key }) => labels[key]?.real);
  console.log(`${name}: ${real.length} real in a sample of ${sample.length}, of ${findings.length} findings`);
  for (const { key, title } of sample.filter((each) => !real.includes(each))) {
    console.log(`  ${labels[key] ? "false" : "unlabelled"}: ${key}: ${title}`);
  }
  return sample.length;
}

async function precision() {
  const corpus = buildCorpus();
  const tuned = await findingsIn(readdirSync(corpus).map((name) => [name, join(corpus, name)]));
  const drawn = report("Corpus (tuned on)", tuned, sampleSize);
  report("Held-out packages", await findingsIn(heldOut.map((spec) => [spec, folderOf(spec)])), sampleSize - drawn);
}

async function speed() {
  for (const count of [3, 2000, 20_000]) {
    const root = join(scratch, `files-${count}`);
    mkdirSync(root);
    for (let n = 0; n < count; n++) {
      const next = (n + 1) % count;
      const body = `  if (items.length === 0) return 0;\n  return items[0].price * rate + f${next}(items.slice(1), rate);`;
      writeFileSync(
        join(root, `f${n}.js`),
        `import { f${next} } from "./f${next}.js";\nexport function f${n}(items, rate) {\n${body}\n}\n`,
      );
    }
    const check = await prepare(root);
    for (const state of ["cold", "cached"]) {
      const start = performance.now();
      await check();
      console.log(`${count} files, ${state}: ${((performance.now() - start) / 1000).toFixed(2)} s`);
    }
  }
}

try {
  await (process.argv[2] === "speed" ? speed() : precision());
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
