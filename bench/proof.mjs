// The engine's own cost for one proof: the total, less the test processes' own time. Figures are medians.
// Usage: npm run build && node bench/proof.mjs [files] [proofs]
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { checkProof } from "../dist/audit/proof/check.js";
import { findSandbox } from "../dist/sandbox/index.js";

const [files = 5000, proofs = 9] = process.argv.slice(2).map(Number);
const targetMs = 500;
const search = await findSandbox();
if (search.kind !== "found") throw new Error(`${search.reason} ${search.remedy}`);

const dir = mkdtempSync(join(tmpdir(), "redhanded-bench-"));
function write(path, text) {
  mkdirSync(dirname(join(dir, path)), { recursive: true });
  writeFileSync(join(dir, path), text);
}
write("package.json", '{ "type": "module" }');
write("node_modules/dependency/index.js", "");
for (let n = 0; n < files; n++)
  write(
    `src/${Math.floor(n / 25)}/${n}.js`,
    `export function double(n) {\n  return n + 2;\n}\n${"// padding\n".repeat(300)}`,
  );

const cited = { file: "src/0/0.js", startLine: 2, endLine: 2 };
const source = `import test from "node:test";
import { equal } from "node:assert/strict";
import { double } from "../src/0/0.js";
test("control", () => equal(double(2), 4));
test("failing", () => equal(double(3), 6));`;
const attempt = {
  test: { path: "test/double.test.js", source, runner: "node-test", failing: "failing", control: "control" },
  edits: [{ file: cited.file, find: "n + 2", replace: "n * 2" }],
};

const opening = performance.now();
const workspace = await search.sandbox.open({ dir, origin: dir });
const openMs = performance.now() - opening;

// Each command is timed inside the sandbox, so that starting and ending the sandbox count as the engine's.
let testsMs = 0;
const run = workspace.run.bind(workspace);
workspace.run = async (command) => {
  const clock = `${workspace.scratch}/clock`;
  const timed = 'TIMEFORMAT=%3R; { time "$@" 2>&3; } 3>&2 2>"$0"';
  const execution = await run({ ...command, argv: ["bash", "-c", timed, clock, ...command.argv] });
  testsMs += 1000 * Number(String(await workspace.read(clock)));
  return execution;
};

const samples = [];
try {
  for (let n = 0; n < proofs; n++) {
    testsMs = 0;
    const [started, cpu] = [performance.now(), process.cpuUsage()];
    const outcome = await checkProof(workspace, attempt, cited);
    if (outcome.kind !== "proven") throw new Error(JSON.stringify(outcome));
    const totalMs = performance.now() - started;
    const { user, system } = process.cpuUsage(cpu);
    samples.push({ totalMs, overheadMs: totalMs - testsMs, engineCpuMs: (user + system) / 1000 });
  }
} finally {
  await workspace.dispose();
  rmSync(dir, { recursive: true });
}

const median = (key) => Math.round(samples.map((sample) => sample[key]).sort((a, b) => a - b)[Math.floor(proofs / 2)]);
const medians = Object.fromEntries(Object.keys(samples[0]).map((key) => [key, median(key)]));
console.log({ files, proofs, openMs: Math.round(openMs), ...medians, targetMs, load: loadavg()[0] });
process.exitCode = medians.overheadMs < targetMs ? 0 : 1;
