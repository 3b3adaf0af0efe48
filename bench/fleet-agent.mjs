// A `command` agent for the fleet's benchmarks: `node fleet-agent.mjs <log> <latency in ms>`.
// Its answers depend on the job's files and findings alone, so any two runs must agree. They are not real bugs.
import { createHash } from "node:crypto";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const [log, latency] = process.argv.slice(2);
const job = JSON.parse(await text(process.stdin));
const note = (event) =>
  appendFileSync(
    log,
    `${JSON.stringify({ event, id: job.id, role: job.role, home: process.env.HOME, at: Date.now() })}\n`,
  );
const pick = (seed, choices) => choices[createHash("sha256").update(seed).digest()[0] % choices.length];

function findingsIn(file) {
  const lines = /\.[cm]?js$/.test(file) ? readFileSync(join(job.cwd, file), "utf8").split("\n") : [];
  const comparisons = lines.flatMap((line, index) => (/^\s*if \(.{10,100}\{$/.test(line) ? [index] : []));
  return comparisons.slice(0, 2).map((index) => ({
    file,
    startLine: index + 1,
    endLine: index + 1,
    quote: lines[index].trim(),
    category: "logical",
    severity: "medium",
    confidence: "high",
    title: `The condition ${lines[index].trim()} is wrong`,
    what: `Line ${index + 1} of ${file} tests the wrong thing.`,
    why: "The branch is taken when it should not be.",
    fix: "Correct the condition.",
  }));
}

const rulings = (fields) => ({ rulings: job.findings.map(({ id }) => ({ id, reason: "Scripted.", ...fields(id) })) });
const roles = {
  context: () => ({}),
  hunter: () => ({ findings: job.files.flatMap(findingsIn) }),
  skeptic: () => rulings((id) => ({ verdict: pick(id, ["stands", "stands", "disproved"]) })),
  referee: () =>
    rulings((id) => ({
      verdict: pick(`${id} verdict`, ["bug", "bug", "not-a-bug"]),
      severity: pick(`${id} severity`, ["high", "medium", "low"]),
      confidence: "high",
    })),
  prover: () => ({ proofs: [] }),
};

note("asked");
await sleep(Number(latency));
// A job whose worker has died cannot hand its answer over, and so is not finished.
process.stdout.on("error", () => {}).write(JSON.stringify(roles[job.role]()), (error) => error || note("finished"));
