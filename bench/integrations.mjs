// Times the triage of a matrix of 14,000 cells, 3,000 of them red, from the start of the CLI to its exit.
// Usage: node bench/integrations.mjs [folder in which to keep the matrix and its grid]
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const cli = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const [hostCount, scenarioCount, redCount, runs] = [70, 200, 3000, 7];

const causes = [
  ...[404, 500, 503].map((code) => (at) => `GET http://localhost:${at.port}/assets/main.${at.hash}.js gave ${code}`),
  ...["#submit", "#cancel", ".menu > li"].map(
    (selector) => (at) =>
      `TimeoutError: locator.click: Timeout ${at.ms}ms exceeded.\nCall log:\n  - waiting for locator('${selector}')`,
  ),
  ...["0", "4"].map((received) => () => `Error: expect(received).toBe(expected)\n\nExpected: 5\nReceived: ${received}`),
  ...["TypeError", "RangeError"].map((name) => (at) => `${name}: bad theme in /builds/${at.hash}/${at.host}/app.js`),
  (at) => `Error: connect ECONNREFUSED 127.0.0.1:${at.port}`,
  (at) => `Screenshot comparison failed: ${at.ms} pixels (ratio 0.0${at.ms % 9} of all image pixels) are different.`,
];

function makeMatrix() {
  const planted = new Map();
  const hosts = Array.from({ length: hostCount }, (_, column) => {
    const host = `host-${column}`;
    const scenarios = Array.from({ length: scenarioCount }, (_, row) => {
      const id = `scenario-${row}`;
      const hash = createHash("sha1").update(`${host} ${id}`).digest("hex").slice(0, 8);
      const index = column * scenarioCount + row;
      const tests = ["loads", "works"].map((name) => ({ name, status: "pass" }));
      // 9,973 shares no factor with 14,000, so exactly `redCount` cells are red.
      if ((index * 9973) % (hostCount * scenarioCount) >= redCount) return { id, status: "pass", tests };
      const cause = (column + (row >> 5)) % causes.length;
      const message = causes[cause]({ host, hash, port: 30000 + index, ms: 1000 + index });
      const error = `${message}\n    at run (/builds/${hash}/tests/${id}.spec.ts:${row}:${column})`;
      planted.set(`${host}/${id}`, cause);
      return { id, status: "partial", tests: [tests[0], { name: "works", status: "fail", error }] };
    });
    return { id: host, scenarios };
  });
  return { hosts, planted };
}

const scratch = mkdtempSync(join(tmpdir(), "redhanded-bench-"));
const folder = process.argv[2] ?? join(scratch, "project");
mkdirSync(folder, { recursive: true });
const { hosts, planted } = makeMatrix();
writeFileSync(join(folder, "matrix.json"), JSON.stringify({ hosts }));

const args = [cli, "integrations", "--from-matrix", "matrix.json", "--no-regen", "--triage-only", "--json"];
const options = { cwd: folder, env: { ...process.env, XDG_CACHE_HOME: scratch }, maxBuffer: 2 ** 28 };
const seconds = Array.from({ length: runs }, () => {
  const started = performance.now();
  const output = execFileSync(process.execPath, args, options);
  const elapsed = (performance.now() - started) / 1000;

  const { clusters, counts, ledger } = JSON.parse(output);
  const members = clusters.map(({ cells }) => cells.map(({ host, scenario }) => `${host}/${scenario}`));
  assert.deepEqual(members.flat().sort(), [...planted.keys()].sort(), "each red cell is in one cluster");
  assert.deepEqual(
    members.map((names) => new Set(names.map((name) => planted.get(name))).size),
    causes.map(() => 1),
    "each cause is one cluster",
  );
  assert.deepEqual([counts.cells, counts.partial, counts.pass], [14_000, redCount, 14_000 - redCount]);
  assert.equal(JSON.parse(readFileSync(ledger, "utf8")).cells.length, 14_000);
  return elapsed;
}).sort((a, b) => a - b);
rmSync(scratch, { recursive: true });

const [least, median, most] = [0, runs >> 1, runs - 1].map((index) => seconds[index].toFixed(2));
console.log(`14,000 cells, 3,000 red, ${causes.length} causes in ${causes.length} clusters; every cell accounted for.`);
console.log(`Median ${median} s (${least} to ${most}, ${runs} runs) on ${cpus().length} cores, load ${loadavg()[0]}.`);
process.exitCode = Number(median) < 2 ? 0 : 1;
