import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hunted, scriptedAgent } from "../support/cli.js";
import { makeFolder, writeFiles } from "../support/folders.js";
import { bubblewrap, testWith } from "../support/needs.js";

// A release that is already in the benchmark's folder is not fetched.
const source = "export const isAdult = (age) => age > 18;\nexport const sum = (a, b) => a - b;\n";
const manifest = '{ "name": "cart", "type": "module", "main": "index.js" }';
process.env.REDHANDED_BENCH_DIR = makeFolder({
  "packages/cart_1.0.0/package.json": manifest,
  "packages/cart_1.0.0/index.js": source,
  "packages/cart_1.0.0/CHANGELOG.md": "Next: sum will add.\n",
  "packages/cart_1.0.0/test/pinned.js": 'import { isAdult } from "../index.js";\nif (isAdult(18)) process.exit(1);\n',
  "packages/cart_1.0.1/package.json": manifest,
  "packages/cart_1.0.1/index.js": source.replace("a - b", "a + b"),
  "dependencies/cart-1.0.0/node_modules/.keep": "",
  "dependencies/cart-1.0.1/node_modules/.keep": "",
});
const { unsoundCases } = await import("../../bench/bugs/checks.mjs");
const { measure } = await import("../../bench/bugs/figures.mjs");
const { handIn, waitingJobs } = await import("../../bench/bugs/host.mjs");
const { share } = await import("../../bench/bugs/statistics.mjs");
const { tables } = await import("../../bench/bugs/tables.mjs");
const { loadTargets } = await import("../../bench/bugs/targets.mjs");
const { advance } = await import("../../bench/bugs/trial.mjs");

const known = (id: string, call: string, expected: unknown) => ({
  id,
  fixed: "1.0.1",
  summary: `The secret of ${id}.`,
  check: `import * as cart from "cart";\nif (cart.${call} !== ${expected}) process.exit(1);`,
});
const target = {
  ...{
    id: "cart",
    ecosystem: "npm",
    package: "cart",
    version: "1.0.0",
    scope: ["index.js"],
    scopeExclude: [],
    hide: [],
  },
  suite: [process.execPath, "test/pinned.js"],
  cases: [known("sum", "sum(1, 2)", 3), known("age", "isAdult(18)", true)],
};

/** The plain arm finds the age bug and a nitpick; the engine's hunter finds both bugs, and its referee loses one. */
const play = (job) => {
  const reports = [...job.prompt.matchAll(/^\{"id":"[0-9a-f]{6}".*$/gm)].map(([line]) => JSON.parse(line));
  const about = (word) => reports.filter(({ title }) => title.includes(word)).map(({ id }) => id);
  const place = { file: "index.js", startLine: 1, endLine: 1, what: "So." };
  return {
    "plain-find": { findings: ["The age is off", "A name is short"].map((title) => ({ ...place, title })) },
    "plain-fix": { edits: [{ file: "index.js", find: "> 18", replace: ">= 18" }] },
    sort: {
      same: [about("age")],
      known: [
        { bug: "age", reports: about("age") },
        { bug: "sum", reports: about("sum") },
      ],
    },
    worth: {
      verdicts: reports.map(({ id, title }) => ({
        id,
        reason: "So.",
        verdict: title.includes("name") ? "nitpick" : "worth-fixing",
      })),
    },
  }[job.role];
};
const roles = {
  other: play,
  hunter: {
    findings: [
      hunted("index.js", 1, "age > 18", { title: "Wrong age" }),
      hunted("index.js", 2, "a - b", { title: "Wrong sum" }),
    ],
  },
  referee: (job) => ({
    rulings: job.findings.map(({ id, title }) => ({
      id,
      verdict: title.includes("sum") ? "not-a-bug" : "bug",
      severity: "high",
      confidence: "high",
      reason: "So.",
    })),
  }),
};
const benchWith = (agent) => ({ dir: makeFolder(), agentOptions: { agent: "command", agentCommand: agent.command } });

testWith(bubblewrap)("a trial runs the arms blind, executes the checks, and resumes without asking again", async () => {
  const agent = scriptedAgent(roles);
  const bench = benchWith(agent);
  expect(await advance(bench, target, ["plain", "redhanded", "no-model"])).toBe(true);
  const [plain, engine, noModel] = measure(bench, [target]).groups[0].rows;
  expect(plain).toMatchObject({
    found: { count: 1, of: 2 },
    lost: { hunt: 1 },
    worth: { value: 0.5 },
    fixed: { count: 1, of: 1 },
    broken: { tests: 1, suites: 1 },
    jobs: { perBug: { value: 1 } },
    tokens: { perBug: null },
  });
  expect(engine).toMatchObject({
    found: { count: 1, of: 2 },
    lost: { "judges (possible)": 1 },
    worth: { value: 1 },
    proven: { count: 0 },
    fixed: { count: 0, of: 1 },
  });
  expect(noModel).toMatchObject({ found: { count: 0, of: 2 }, findings: 0 });

  const sawTheAnswers = agent.jobs().filter(({ prompt }) => prompt.includes("The secret of"));
  expect(sawTheAnswers.map(({ role }) => role)).toEqual(["sort"]);
  expect(existsSync(join(bench.dir, "runs/cart/plain/repo/CHANGELOG.md"))).toBe(false);
  agent.forget();
  await advance(bench, target, []);
  expect(agent.jobs()).toEqual([]);
});

test("a failed run is counted as failed, and not as a miss", async () => {
  const bench = benchWith(scriptedAgent({ ...roles, hunter: () => "No JSON." }));
  await advance(bench, target, ["plain", "quick"]);
  const figures = measure(bench, [target]);
  expect(figures.groups[0].rows[1]).toMatchObject({ arm: "quick", targets: 0, failed: 1, found: null, lost: {} });
  expect(tables(figures)).toContain("| Known bugs found † | 1 of 2, 50% (9–91) | – |");
});

test("the no-graph arm stops before the referee, and reports every claim", async () => {
  const agent = scriptedAgent(roles);
  const bench = benchWith(agent);
  await advance(bench, target, ["no-graph"]);
  expect(agent.jobs().map(({ role }) => role)).toEqual(["hunter", "sort", "worth"]);
  expect(measure(bench, [target]).groups[0].rows[0]).toMatchObject({ found: { count: 2 }, jobs: { total: 1 } });
});

test("a host's job waits in the queue, and its answer is stored with its metered tokens", async () => {
  const bench = { dir: makeFolder(), agentOptions: { agent: "host" } };
  expect(await advance(bench, target, ["plain"])).toBe(false);
  const [{ ticket, role, promptLength }] = waitingJobs(bench);
  expect(role).toBe("plain-find");
  writeFiles(join(bench.dir, "queue", ticket), { "answer.json": '{"findings":[]}', shown: "x".repeat(7000) });
  handIn(bench, ticket);
  expect(await advance(bench, target, [])).toBe(true);
  const { usage } = JSON.parse(readFileSync(join(bench.dir, "runs/cart/plain/found.json"), "utf8"));
  expect(usage.tokens).toBe(Math.ceil((promptLength + 7000) / 3.5) + 5);
});

test("a check must fail on the buggy release and pass on the fixed one", () => {
  const cases = [...target.cases, known("never-broken", "isAdult(30)", true)];
  expect(unsoundCases({ ...target, cases })).toEqual(["age", "never-broken"]);
});

test("intervals are Wilson's, and unequal weights widen them", () => {
  const items = Array.from({ length: 44 }, (_, n) => n);
  const { low, high } = share(items, (n) => n < 34);
  expect([low.toFixed(3), high.toFixed(3)]).toEqual(["0.630", "0.872"]);
  const isEven = (n) => n % 2 === 0;
  expect(share(items, isEven, (n) => (n < 4 ? 10 : 1)).low).toBeLessThan(share(items, isEven).low);
});

test("the published targets are valid, and enough", () => {
  const targets = loadTargets();
  const ids = targets.flatMap(({ cases }) => cases.map(({ id }) => id));
  expect(new Set(ids).size).toBe(ids.length);
  expect(ids.length).toBeGreaterThanOrEqual(40);
  expect(targets.filter(({ isLarge }) => isLarge).flatMap(({ cases }) => cases).length).toBeGreaterThanOrEqual(12);
});
