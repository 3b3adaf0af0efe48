import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { audit as auditByLibrary, UsageError } from "../../src/index.js";
import { cli, hunted, scriptedAgent, startCli } from "../support/cli.js";
import { git, makeRepository, writeFiles } from "../support/folders.js";
import { ageBug, audit, bulkyFiles, cart, filesWith, findsData, report, statuses, sumBug } from "./support.js";

test("a small repository takes one hunter, one skeptic and one referee, and leaves only its report", async () => {
  const root = makeRepository(cart);
  const promise = { file: "README.md", quote: "is true from the age of 18" };
  const agent = scriptedAgent({
    hunter: { findings: [{ ...ageBug, promise }] },
    skeptic: (_job, each) => ({
      rulings: each({ verdict: "stands", reason: "SKEPTIC-REASONING", against: "No test covers 18." }),
    }),
  });
  const { exitCode, json } = await audit(root, agent, "--fail-on", "high");

  expect(exitCode).toBe(1);
  expect(agent.jobs().map(({ role }) => role)).toEqual(["hunter", "skeptic", "referee"]);
  expect(agent.jobs("referee")[0].prompt).not.toContain("SKEPTIC-REASONING");
  expect(json).toMatchObject({
    schemaVersion: 1,
    status: "complete",
    usage: { jobs: 3, cachedJobs: 0, costUsd: null },
  });
  expect(json.findings).toMatchObject([
    { ...ageBug, status: "confirmed", history: "new", promise: { ...promise, line: 3 }, against: "No test covers 18." },
  ]);
  expect(filesWith(json, "reviewed")).toEqual(Object.keys(cart));
  expect(report(root)).toContain("### 1.1 [High] Eighteen is not adult - src/age.js:2");
  expect(git(root, "status", "--porcelain")).toBe("?? BUG_REPORT.md");
  expect(readdirSync(join(root, ".bugaudit"))).toEqual(
    expect.arrayContaining(["findings.jsonl", "inventory.md", "notes.md", "static-analysis.md"]),
  );
  expect(JSON.parse(readFileSync(join(root, ".bugaudit/findings.jsonl"), "utf8"))).toEqual(json.findings[0]);
});

test("with no agent it spends nothing, says so, and still finds a syntax error", async () => {
  const root = makeRepository({ ...cart, "src/bad.js": "export const x = (1;\n" });
  const { exitCode, json, stderr } = await cli(root, ["audit"]);
  expect(exitCode).toBe(0);
  expect(stderr).toContain("--agent");
  expect(filesWith(json, "static-only")).toHaveLength(5);
  expect(json.findings).toMatchObject([{ file: "src/bad.js", category: "compile", status: "confirmed" }]);
  expect(report(root)).toMatch(/no model read/i);
});

test("an unchanged repository costs nothing, and a changed file costs only its own job", async () => {
  const root = makeRepository(bulkyFiles(3));
  const bug = hunted("src/m0.js", 1, 'name0 = "module 0"');
  const agent = scriptedAgent({ hunter: findsData }, [bug]);
  const first = await audit(root, agent);
  const second = await audit(root, agent);
  expect(second.json.usage).toMatchObject({ jobs: 0, cachedJobs: first.json.usage.jobs });
  expect(second.json.findings).toEqual([{ ...first.json.findings[0], history: "open" }]);

  agent.forget();
  writeFiles(root, { "src/m2.js": "export const changed = true;\n" });
  const third = await audit(root, agent);
  expect(agent.jobs().map(({ role, files }) => [role, files])).toEqual([["hunter", ["src/m2.js"]]]);
  expect(third.json.findings).toEqual(second.json.findings);
});

test("a finding keeps its id when it moves, and is gone only once its file is reviewed again", async () => {
  const root = makeRepository(cart);
  const agent = scriptedAgent({ hunter: findsData }, [ageBug]);
  const [{ id }] = (await audit(root, agent)).json.findings;

  writeFiles(root, { "src/age.js": `// A new first line.\n${cart["src/age.js"]}` });
  agent.rewrite({ hunter: findsData }, [{ ...ageBug, quote: "age > 18", title: "In other words" }]);
  expect((await audit(root, agent)).json.findings).toMatchObject([{ id, startLine: 3, history: "open" }]);

  writeFiles(root, { "src/age.js": "export const isAdult = (age) => age >= 18;\n" });
  const unread = (await cli(root, ["audit", "--agent", "none"])).json;
  expect([unread.gone, unread.findings]).toMatchObject([[], [{ id, status: "possible" }]]);
  const read = (await audit(root, agent)).json;
  expect([read.gone, read.findings]).toMatchObject([[{ id }], []]);
});

test("an audit of some paths keeps the other paths' findings on record", async () => {
  const root = makeRepository(cart);
  const agent = scriptedAgent({ hunter: findsData }, [ageBug, sumBug]);
  await audit(root, agent);
  expect(statuses((await audit(root, agent, "src/sum.js")).json)).toEqual({ "Sum subtracts": "confirmed" });
  expect((await cli(root, ["status"])).json.findings).toHaveLength(2);
});

test("a dismissal costs no job, and holds in a teammate's clone whose model quotes differently", async () => {
  const root = makeRepository(cart);
  const agent = scriptedAgent({ hunter: findsData }, [ageBug]);
  const [{ id }] = (await audit(root, agent)).json.findings;
  expect((await startCli(root, ["show", id])).stdout).toContain("Eighteen is not adult");
  expect((await cli(root, ["dismiss", id, "--why", "Adults are 19 here."])).exitCode).toBe(0);
  expect((await audit(root, agent)).json).toMatchObject({
    usage: { jobs: 0 },
    findings: [{ id, status: "dismissed" }],
  });

  const clone = makeRepository({
    ...cart,
    "redhanded.dismissed.json": readFileSync(join(root, "redhanded.dismissed.json")),
  });
  const other = scriptedAgent({ hunter: findsData }, [{ ...ageBug, quote: "age > 18" }]);
  const { json } = await audit(clone, other);
  expect(json.findings).toMatchObject([{ id, status: "dismissed", reason: expect.stringContaining("Adults are 19") }]);
  expect(other.jobs()).toHaveLength(1);
});

test("a dry run lists its jobs, asks nothing and writes nothing", async () => {
  const root = makeRepository(bulkyFiles(2));
  const agent = scriptedAgent();
  const { exitCode, json } = await audit(root, agent, "--dry-run");
  expect(exitCode).toBe(0);
  expect(json.plan.filter(({ role }) => role === "hunter").map(({ files }) => files)).toEqual([
    ["src/m0.js"],
    ["src/m1.js"],
  ]);
  expect(json.plan.at(-1).estimatedTokens).toBeGreaterThan(10_000);
  expect([agent.jobs(), existsSync(join(root, ".bugaudit")), git(root, "status", "--porcelain")]).toEqual([
    [],
    false,
    "",
  ]);
});

test("the host answers jobs one round at a time, and its limits span the rounds", async () => {
  const root = makeRepository(cart);
  const pending = async () => (await cli(root, ["jobs"])).json.jobs;
  const answer = (id, reply) => cli(root, ["answer", id, "-"], { input: JSON.stringify(reply) });

  expect(
    await cli(root, ["audit", "--agent", "host", "--max-jobs", "1", "--no-prove", "--shared-context"]),
  ).toMatchObject({ exitCode: 4, json: { status: "waiting" } });
  const [hunt] = await pending();
  expect(readFileSync(join(hunt.cwd, "src/age.js"), "utf8")).toBe(cart["src/age.js"]);
  expect(await answer(hunt.id, { bugs: [] })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("findings"),
  });
  expect((await answer("../../x", {})).exitCode).toBe(2);
  expect((await answer(hunt.id, { findings: [ageBug] })).exitCode).toBe(0);

  expect(await cli(root, ["resume"])).toMatchObject({ exitCode: 3, json: { findings: [{ status: "possible" }] } });
  expect((await cli(root, ["resume", "--max-jobs", "3"])).exitCode).toBe(4);
  const [challenge] = await pending();
  const [{ id }] = challenge.findings;
  await answer(challenge.id, { rulings: [{ id, verdict: "stands", reason: "So it is." }] });
  expect((await cli(root, ["resume"])).exitCode).toBe(4);
  await answer((await pending())[0].id, {
    rulings: [{ id, verdict: "bug", severity: "low", confidence: "high", reason: "Yes." }],
  });
  expect(await cli(root, ["resume"])).toMatchObject({
    exitCode: 0,
    json: { usage: { jobs: 3 }, findings: [{ status: "confirmed", severity: "low", history: "new" }] },
  });
  expect(report(root)).toContain("One context played every role");
  expect([existsSync(hunt.cwd), (await cli(root, ["resume"])).exitCode]).toEqual([false, 2]);
});

test("a job that the host gives up leaves its files unreviewed, and the run ends", async () => {
  const root = makeRepository(cart);
  await cli(root, ["audit", "--agent", "host"]);
  const [job] = (await cli(root, ["jobs"])).json.jobs;
  await cli(root, ["answer", job.id, "--fail", "It refused."]);
  const { exitCode, json } = await cli(root, ["resume"]);
  expect([exitCode, filesWith(json, "unreviewed")]).toEqual([3, Object.keys(cart)]);
});

test("the library reports typed progress, and rejects an unknown option by name", async () => {
  const events = [];
  const { command } = scriptedAgent({ hunter: { findings: [sumBug] } });
  const result = await auditByLibrary({
    cwd: makeRepository(cart),
    agentCommand: command,
    prove: false,
    onEvent: (event) => events.push(event),
  });
  expect(statuses(result)).toEqual({ "Sum subtracts": "confirmed" });
  expect(events.filter(({ type }) => type === "job-ended").map(({ role }) => role)).toEqual([
    "hunter",
    "skeptic",
    "referee",
  ]);
  await expect(auditByLibrary({ maxJob: 1 })).rejects.toThrow(UsageError);
});

test.each([
  [["--max-cost", "5"], "cannot measure cost"],
  [["--max-jobs", "many"], "whole number"],
  [["--issue", "missing.md"], "does not exist"],
  [["nowhere"], "does not exist"],
  [["--out", "src"], "is not a file"],
])("%j is a usage error before anything is spent", async (args, message) => {
  const agent = scriptedAgent();
  const { exitCode, stderr } = await audit(makeRepository(cart), agent, ...args);
  expect([exitCode, agent.jobs()]).toEqual([2, []]);
  expect(stderr).toContain(message);
});
