// Models as they really answer. How each agent's errors are classed is in test/agents/.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { cli, hunted, scriptedAgent, startCli } from "../support/cli.js";
import { makeFolder, makeRepository } from "../support/folders.js";
import { ageBug, audit, bulkyFiles, cart, filesWith, findsData, report, statuses, sumBug } from "./support.js";

test("JSON in a code fence with prose around it is accepted", async () => {
  const reply = `I looked at {this} and {"that": 1}.\n\`\`\`json\n${JSON.stringify({ findings: [ageBug] })}\n\`\`\`\nThat is all.`;
  const { json } = await audit(makeRepository(cart), scriptedAgent({ hunter: reply }));
  expect([statuses(json), json.usage.jobs]).toEqual([{ "Eighteen is not adult": "confirmed" }, 3]);
});

test("invalid JSON gets one repair; then the reply is kept, the job fails and its files are unreviewed", async () => {
  const root = makeRepository(cart);
  const agent = scriptedAgent({ hunter: '{"findings": [{"file": "src/ag' });
  const { exitCode, json } = await audit(root, agent);
  expect([exitCode, json.status, agent.jobs().length]).toEqual([3, "partial", 2]);
  expect(filesWith(json, "unreviewed")).toEqual(Object.keys(cart));
  const [kept] = readdirSync(join(root, ".bugaudit/replies"));
  expect(readFileSync(join(root, ".bugaudit/replies", kept), "utf8")).toContain('"src/ag');

  agent.rewrite({ hunter: (job) => (job.prompt.includes("Your last reply") ? { findings: [] } : "No bugs!") });
  expect((await cli(root, ["resume"])).exitCode).toBe(0);
});

test("malformed, misquoted and outside findings are recorded, and the good ones survive, re-anchored", async () => {
  const findings = [
    {
      ...ageBug,
      startLine: 40,
      endLine: 44,
      severity: "High",
      example: "not an object",
      promise: { file: "README.md", quote: "Never written." },
    },
    { ...sumBug, title: "Malformed", category: "vibes" },
    { ...sumBug, title: "Misquoted", quote: "return a * b;" },
    { ...sumBug, title: "Outside", file: "../other/src/sum.js" },
  ];
  const { json } = await audit(makeRepository(cart), scriptedAgent({ hunter: { findings } }));
  expect(json.findings).toMatchObject([{ title: ageBug.title, startLine: 2, endLine: 2, status: "confirmed" }]);
  expect(json.findings[0].promise).toBeUndefined();
  expect(json.rejected.map(({ title }) => title).sort()).toEqual(["Malformed", "Misquoted", "Outside"]);
});

test("it takes two sound votes to confirm or dismiss; anything less is possible", async () => {
  const votes = {
    both: ["stands", "bug", "confirmed"],
    neither: ["disproved", "not-a-bug", "dismissed"],
    chosen: ["disproved", "intentional", "dismissed"],
    skepticOnly: ["stands", "not-a-bug", "possible"],
    refereeOnly: ["disproved", "bug", "possible"],
    unsure: ["stands", "unsure", "possible"],
    doubtful: ["stands", "bug", "possible", { confidence: "low" }],
    noSkeptic: [null, "bug", "possible"],
    unknownId: ["stands", "bug", "possible", { id: "no-such-id" }],
    old: ["disproved", "not-a-bug", "possible", { reason: "This is pre-existing code." }],
    admitted: ["disproved", "intentional", "possible", { ground: "admitted" }],
  };
  const agent = scriptedAgent(
    {
      hunter: { findings: Object.keys(votes).map((title) => ({ ...ageBug, title })) },
      skeptic: (job) => ({
        rulings: job.findings
          .filter(({ title }) => data[title][0])
          .map(({ id, title }) => ({ id, verdict: data[title][0], reason: "R." })),
      }),
      referee: (job) => ({
        rulings: job.findings.map(({ id, title }) => ({
          id,
          verdict: data[title][1],
          severity: "low",
          confidence: "high",
          reason: "R.",
          ...data[title][3],
        })),
      }),
    },
    votes,
  );
  const { json } = await audit(makeRepository(cart), agent);
  expect(statuses(json)).toEqual(Object.fromEntries(Object.entries(votes).map(([title, vote]) => [title, vote[2]])));
});

test("when the quota runs out half way the run stops, and resumes without paying twice", async () => {
  const root = makeRepository(bulkyFiles(4));
  const hunter = (job) => {
    if (!job.files.includes("src/m2.js")) return { findings: [] };
    console.error("You exceeded your current quota.");
    process.exit(1);
  };
  const agent = scriptedAgent({ hunter });
  const stopped = await audit(root, agent, "--depth", "quick", "--concurrency", "1");
  expect([stopped.exitCode, filesWith(stopped.json, "unreviewed"), agent.jobs().length]).toEqual([
    3,
    ["src/m2.js", "src/m3.js"],
    3,
  ]);
  expect(report(root)).toContain("quota");

  agent.rewrite({});
  agent.forget();
  expect((await cli(root, ["resume"])).exitCode).toBe(0);
  expect(agent.jobs().flatMap(({ files }) => files)).toEqual(["src/m2.js", "src/m3.js"]);
});

test("a refusal fails that job, and the run goes on", async () => {
  const hunter = (job) =>
    job.files.includes("src/m0.js") ? "I can't help with finding vulnerabilities." : { findings: [] };
  const { exitCode, json } = await audit(makeRepository(bulkyFiles(2)), scriptedAgent({ hunter }));
  expect([exitCode, filesWith(json, "unreviewed"), filesWith(json, "reviewed")]).toEqual([
    3,
    ["src/m0.js"],
    ["src/m1.js"],
  ]);
});

test("an agent that cannot start is a clear error at the start", async () => {
  const { exitCode, stderr } = await cli(makeRepository(cart), ["audit", "--agent-command", "no-such-agent-program"]);
  expect(exitCode).toBe(2);
  expect(stderr).toContain("no-such-agent-program");
});

test("a small budget goes mostly to review, with enough kept back to verify what was found", async () => {
  const bugs = Array.from({ length: 12 }, (_, n) => hunted(`src/m${n}.js`, 1, `name${n} =`));
  const agent = scriptedAgent({ hunter: findsData }, bugs);
  const { exitCode, json } = await audit(makeRepository(bulkyFiles(12)), agent, "--max-jobs", "10");
  expect([exitCode, agent.jobs("hunter").length, agent.jobs().length]).toEqual([3, 7, 9]);
  expect(json.findings.map(({ status }) => status)).toEqual(Array(7).fill("confirmed"));
});

test("Ctrl-C stops every child, keeps finished answers, and a second run cannot start meanwhile", async () => {
  const root = makeRepository(cart);
  const pidFile = join(makeFolder(), "pid");
  const hangs = () => {
    fs.writeFileSync(data, String(process.pid));
    return new Promise(() => setInterval(() => {}, 1000));
  };
  const agent = scriptedAgent({ hunter: { findings: [ageBug] }, skeptic: hangs }, pidFile);
  const running = startCli(root, ["audit", "--no-prove", ...agent.flags]);
  await vi.waitUntil(() => existsSync(pidFile) && readFileSync(pidFile, "utf8"), { timeout: 120_000 });
  expect(await audit(root, agent)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("Another run is in progress"),
  });

  running.kill("SIGINT");
  expect((await running).exitCode).toBe(130);
  await vi.waitFor(() => expect(() => process.kill(Number(readFileSync(pidFile, "utf8")), 0)).toThrow(), {
    timeout: 60_000,
  });
  expect((await cli(root, ["status"])).json.run.status).toBe("interrupted");

  agent.rewrite({});
  agent.forget();
  expect(statuses((await audit(root, agent)).json)).toEqual({ "Eighteen is not adult": "confirmed" });
  expect(agent.jobs().map(({ role }) => role)).toEqual(["skeptic", "referee"]);
});
