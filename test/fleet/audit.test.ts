// One server and two workers for the whole file. The server suggests continuing as new after very few events.
import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished } from "vitest";
import { Parcels } from "../../src/fleet/parcels.js";
import { withServer } from "../../src/fleet/server.js";
import { ageBug, bulkyFiles, cart, findsData, sumBug } from "../audit/support.js";
import { cli, hunted, scriptedAgent } from "../support/cli.js";
import { commitAll, git, makeFolder, makeRepository, writeFiles } from "../support/folders.js";
import { bubblewrap, testWith } from "../support/needs.js";
import { startServer, startWorker, until } from "./cluster.mjs";
import { fleet, isAlive, listOf, readHistories, temporal } from "./support.js";

declare const data: ReturnType<typeof JSON.parse>;
declare const fs: typeof import("node:fs");

const test = testWith(temporal);
const agent = scriptedAgent();
const workerKey = randomBytes(12).toString("hex");
let server: Awaited<ReturnType<typeof startServer>>;
let workers: Awaited<ReturnType<typeof startWorker>>[] = [];
let at: string[];

beforeAll(async () => {
  if (!temporal.present) return;
  server = await startServer(makeFolder(), { "limit.historyCount.suggestContinueAsNew": 2 });
  at = ["--temporal", server.address];
  const start = () => startWorker(makeFolder(), [...at, ...agent.flags, "--concurrency", "1"], { TEAM_KEY: workerKey });
  workers = await Promise.all([start(), start()]);
});
beforeEach(() => {
  agent.forget();
  agent.rewrite({ hunter: findsData }, [ageBug, sumBug]);
});
afterAll(async () => {
  const exitCodes = await Promise.all(workers.map((worker) => worker.stop()));
  await server?.stop();
  expect(exitCodes).toEqual(workers.map(() => 0));
  for (const { home } of workers) {
    const left = readdirSync(join(home, "cache/redhanded"), { recursive: true });
    expect(left.filter((path) => /snapshots|site-/.test(`${path}`))).toEqual([]);
  }
});

testWith(temporal, bubblewrap)("a fleet finds what a local audit finds, and keeps secrets out of history", async () => {
  const [password, urlToken, canary] = [1, 2, 3].map(() => `k7${randomBytes(8).toString("hex")}`);
  const login = `export const password = "${password}";`;
  const root = makeRepository({ ...cart, "src/login.js": `${login}\n${"\n".repeat(9)}// ${canary}\n` });
  const loginBug = hunted("src/login.js", 1, login, { title: "<b>Hard</b> | coded", what: `It is ${password}.` });
  const source = `import assert from "node:assert";\nimport test from "node:test";\nimport { isAdult } from "../src/age.js";\ntest("bug", () => assert.equal(isAdult(18), true));\ntest("control", () => assert.equal(isAdult(30), true));\n`;
  const proof = {
    test: { path: "test/age.test.js", source, runner: "node-test", failing: "bug", control: "control" },
    expectation: "README.md says so.",
    edits: [{ file: "src/age.js", find: "age > 18", replace: "age >= 18" }],
  };
  agent.rewrite(
    {
      hunter: (job) => ({ findings: data.bugs, echo: job.prompt }),
      skeptic: (_, each) => ({ rulings: each({ verdict: "stands", reason: `I ran with ${process.env.TEAM_KEY}.` }) }),
      prover: (job) => ({
        proofs: job.findings.flatMap(({ id, file }) => (file === "src/age.js" ? { id, ...data.proof } : [])),
      }),
    },
    { bugs: [ageBug, loginBug], proof },
  );
  const requests: (string | undefined)[] = [];
  const host = createServer((request, response) => {
    requests.push(request.headers.authorization);
    response.writeHead(404).end();
  });
  await new Promise<void>((resolve) => host.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void host.close());
  const gone = `127.0.0.1:${(host.address() as AddressInfo).port}/gone.git`;
  const broken = makeRepository({ ...cart, "redhanded.config.json": '{ "depth": "bottomless" }' });

  const list = listOf("# Ours", `http://me:${urlToken}@${gone}`, broken, "", `file://${root}`);
  const { exitCode, json, home, stderr } = await fleet(["audit", list, ...at, ...agent.flags], { NO_PROXY: "*" });

  expect(exitCode, stderr).toBe(3);
  expect(json).toMatchObject({
    status: "partial",
    repos: [
      { repo: `http://${gone}`, status: "failed", reason: expect.stringContaining("not found"), findings: [] },
      { repo: broken, status: "failed", reason: expect.stringContaining("depth"), findings: [] },
      { repo: `file://${root}`, status: "complete", commit: git(root, "rev-parse", "HEAD") },
    ],
  });
  expect(requests).toEqual(Array(5).fill(undefined));
  const prompts = () => agent.jobs().map(({ prompt, cwd }) => prompt.replaceAll(cwd, ""));
  const fleetPrompts = prompts();
  agent.forget();
  const local = (await cli(root, ["audit", ...agent.flags])).json;
  const withoutTimes = (findings) => findings.map(({ proof, ...rest }) => ({ ...rest, test: proof?.test }));
  expect(local.findings.map(({ status }) => status)).toEqual(["proven", "confirmed"]);
  expect(withoutTimes(json.repos[2].findings)).toEqual(withoutTimes(local.findings));
  expect(json.usage.jobs).toBe(local.usage.jobs);
  expect(fleetPrompts).toEqual(prompts());

  const read = (path: string) => readFileSync(join(home, "fleet-report", path), "utf8");
  expect(read(`${basename(root)}/BUG_REPORT.md`)).toContain("+  return age >= 18;");
  expect(read("FLEET_REPORT.md")).toContain("**2 bugs, 1 proven by a test. 3 repositories: 1 complete, 2 failed.**");
  expect(read("FLEET_REPORT.md")).toContain("| High | \\<b>Hard\\</b> \\| coded |");
  expect(read("FLEET_REPORT.html")).toContain("&#60;b&#62;Hard");
  expect(read("FLEET_REPORT.html")).toContain(`href="${basename(root)}/BUG_REPORT.html"`);

  const { text, endings } = await readHistories(server.address);
  expect(text).toContain(ageBug.title);
  expect(text).toContain("I ran with [masked].");
  for (const secret of [password, urlToken, workerKey, canary, "You are the", "scripted-agent"]) {
    expect(text.includes(secret), secret).toBe(false);
  }
  expect(endings).toContain("CONTINUED_AS_NEW");
});

test("one repository's jobs spread over the workers, and the next audit pays only for what changed", async () => {
  const root = makeRepository({ ...cart, ...bulkyFiles(4) });
  // No review ends until both workers have had one.
  const meeting = makeFolder();
  const meet = async (job) => {
    fs.writeFileSync(`${data.meeting}/${process.env.HOME.split("/").at(-1)}`, "");
    while (fs.readdirSync(data.meeting).length < 2) await new Promise((resolve) => setTimeout(resolve, 100));
    return { findings: data.bugs.filter(({ file, quote }) => job.files.includes(file) && job.prompt.includes(quote)) };
  };
  agent.rewrite({ hunter: meet }, { meeting, bugs: [ageBug, sumBug] });
  const args = ["audit", listOf(root), ...at, "--no-prove", "--depth", "quick"];

  const first = await fleet([...args, "--fail-on", "high"]);
  expect(first.exitCode, first.stderr).toBe(1);
  expect(new Set(agent.jobs("hunter").map(({ cwd }) => cwd)).size).toBe(2);
  expect(first.json.usage.jobs).toBe(agent.jobs().length);

  agent.forget();
  writeFiles(root, { "src/sum.js": cart["src/sum.js"].replace("-", "+") });
  commitAll(root);
  const second = await fleet(args);
  expect(second.exitCode).toBe(0);
  expect(agent.jobs().map(({ role, files }) => [role, files])).toEqual([["hunter", ["src/sum.js"]]]);
  const { id } = first.json.repos[0].findings.find(({ file }) => file === "src/age.js");
  expect(second.json.repos[0].findings).toMatchObject([{ id, history: "open", status: "confirmed" }]);
});

test("all repositories share one budget and one rate limit", async () => {
  const list = listOf(makeRepository(cart), makeRepository(cart), makeRepository(cart));
  const args = ["audit", list, ...at, "--no-prove"];
  const { exitCode, json } = await fleet([...args, "--max-jobs", "4", "--jobs-per-minute", "600"]);
  expect(exitCode).toBe(3);
  expect(agent.jobs().map(({ role }) => role)).toHaveLength(4);
  expect(agent.jobs("hunter")).toHaveLength(2);
  expect(json.usage.jobs).toBe(4);
  const stopped = json.repos.filter(({ status }) => status === "partial");
  expect(stopped.length).toBeGreaterThan(1);
  for (const { reason } of stopped) expect(reason).toContain("--max-jobs 4");
  expect((await fleet(["status", ...at])).json).toMatchObject({ id: json.id, status: "partial", jobsPerMinute: 600 });

  expect((await fleet([...args, "--jobs-per-minute", "0"])).json).toMatchObject({ status: "complete" });
  expect(agent.jobs()).toHaveLength(9);
  expect((await fleet(["status", ...at])).json).toMatchObject({ status: "complete", jobsPerMinute: null });
});

test("cancelling stops the agents, and the same command then goes on from the answers", async () => {
  const pidFile = join(makeFolder(), "pid");
  const hang = () => {
    fs.writeFileSync(data.pidFile, `${process.pid}`);
    return new Promise(() => setInterval(() => {}, 1000));
  };
  agent.rewrite({ hunter: { findings: [ageBug] }, skeptic: hang }, { pidFile });
  const root = makeRepository(cart);
  const args = ["audit", listOf(root), ...at, "--no-prove"];
  const audit = fleet(args);
  const pid = await until(() => existsSync(pidFile) && Number(readFileSync(pidFile, "utf8")));

  const status = await until(async () => {
    const { json } = await fleet(["status", ...at]);
    return json.status === "running" && !json.stale && json;
  });
  expect(status).toMatchObject({
    repos: [{ repo: root, status: "running", usage: { jobs: 1 } }],
    running: [status.id],
  });
  expect(status.workers).toHaveLength(2);
  expect(await fleet([...args, "--max-jobs", "9"])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("with other options"),
  });

  expect((await fleet(["cancel", ...at])).json.cancelled).toEqual([status.id]);
  expect(await audit).toMatchObject({ exitCode: 3, json: { repos: [{ status: "cancelled", findings: [] }] } });
  await until(() => !isAlive(pid));
  expect((await fleet(["cancel", status.id, ...at])).json.cancelled).toEqual([]);

  agent.rewrite({});
  agent.forget();
  const again = await fleet(args);
  expect(again.json).toMatchObject({
    usage: { jobs: 2, cachedJobs: 1 },
    repos: [{ findings: [{ status: "confirmed" }] }],
  });
  expect(agent.jobs().map(({ role }) => role)).toEqual(["skeptic", "referee"]);
});

test("a spent quota stops every repository's jobs, and no file passes for clean", async () => {
  agent.rewrite({ hunter: () => process.exit(69) });
  const list = listOf(...[1, 2, 3, 4].map(() => makeRepository(cart)));
  const { exitCode, json } = await fleet(["audit", list, ...at, "--concurrency", "1"]);
  expect(exitCode).toBe(3);
  expect(agent.jobs()).toHaveLength(1);
  expect(json.repos).toMatchObject(Array(4).fill({ status: "partial", reason: "The agent command exited with 69." }));
  expect(readFileSync(json.report, "utf8")).toContain("0 of 4 files reviewed");
});

test("the audit may choose no agent, and is refused a limit that the workers' agent cannot keep", async () => {
  const list = listOf(makeRepository({ "broken.js": "export function broken( {\n" }));
  const { exitCode, json } = await fleet(["audit", list, ...at, "--agent", "none"]);
  expect(exitCode).toBe(0);
  expect(json.repos).toMatchObject([{ status: "complete", findings: [{ file: "broken.js", category: "compile" }] }]);
  expect(await fleet(["audit", list, ...at, "--max-cost", "5"])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("The command agent cannot measure cost"),
  });
  expect(agent.jobs()).toEqual([]);
});

test("a value far over Temporal's payload limit is stored and replaced whole", async () => {
  await withServer({ temporal: server.address }, async (connected) => {
    const parcels = new Parcels(connected);
    const big = randomBytes(4_500_000).toString("base64");
    expect(await parcels.get("big")).toBeUndefined();
    await parcels.put("big", big);
    expect((await parcels.get("big")) === big).toBe(true);
    await parcels.put("big", "small");
    expect(await parcels.get("big")).toBe("small");
  });
});
