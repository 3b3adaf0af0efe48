import { spawnSync } from "node:child_process";
import { existsSync, openSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { workflow } from "../../src/audit/workflow.js";
import { bounds } from "../../src/contract/bounds.js";
import { ageBug, cart } from "../audit/support.js";
import { cli, cliPath, scriptedAgent, startCli } from "../support/cli.js";
import { makeFolder, makeRepository, writeFiles } from "../support/folders.js";
import { testWith } from "../support/needs.js";

const quickly = ["--no-prove", "--depth", "quick"];
const fullDevice = { name: "/dev/full", present: existsSync("/dev/full"), howToGet: "Linux" };

test("a run goes on when the readers of its output have gone", async () => {
  const root = makeRepository(cart);
  const child = startCli(root, ["audit", ...quickly, ...scriptedAgent().flags]);
  child.stdout.destroy();
  child.stderr.destroy();
  expect([(await child).exitCode, existsSync(join(root, "BUG_REPORT.md"))]).toEqual([0, true]);
});

testWith(fullDevice)("a result that cannot be printed exits 3, with the cause", async () => {
  const stdio = ["ignore", openSync("/dev/full", "w"), "pipe"];
  const { status, stderr } = spawnSync(process.execPath, [cliPath, "status"], { cwd: makeFolder(), stdio });
  expect([status, String(stderr)]).toEqual([3, expect.stringContaining("Cannot print the result: ENOSPC")]);
});

test("a host works from another folder, and through a cache that was cut short", async () => {
  const [root, elsewhere] = [makeRepository(cart), makeFolder()];
  const run = (...args: string[]) => cli(elsewhere, [...args, "-C", root]);
  const started = await startCli(elsewhere, ["audit", ...quickly, "--agent", "host", "-C", root]);
  expect(started.stdout).toMatch(new RegExp(`redhanded resume -C '?${root}`));

  const { stdout, json } = await run("jobs");
  expect(stdout).toBe(JSON.stringify(json, null, 2));
  const [job] = json.jobs;
  for (const path of [job.promptFile, join(job.cwd, "src/age.js")]) truncateSync(path, 5);
  expect((await run("resume")).exitCode).toBe(4);
  expect(readFileSync(job.promptFile, "utf8")).toBe(`${job.prompt}\n`);
  expect(readFileSync(join(job.cwd, "src/age.js"), "utf8")).toBe(cart["src/age.js"]);

  writeFiles(root, { "reply.json": JSON.stringify({ findings: [ageBug] }), "huge.json": "" });
  truncateSync(join(root, "huge.json"), bounds.replyBytes + 1);
  expect((await run("answer", job.id, "huge.json")).stderr).toContain("huge.json is larger than 64 MB");
  expect((await run("answer", job.id, "reply.json")).exitCode).toBe(0);
  const done = await run("resume", "--agent-command", scriptedAgent().command);
  expect([done.exitCode, done.json.run.agent.name]).toEqual([0, "command"]);
});

test("a secret that one finding quotes is masked where another repeats it", async () => {
  const secret = ["Zq8", "vT3x", "Lm92k"].join("");
  const known = { ...ageBug, tags: [], source: "hunter", status: "confirmed" };
  const findings = [
    { ...known, id: "aaa", quote: `const password = "${secret}";` },
    { ...known, id: "bbb", what: `It logs ${secret} too.` },
  ];
  const root = makeRepository(cart);
  writeFiles(root, { ".bugaudit/findings.jsonl": findings.map((finding) => JSON.stringify(finding)).join("\n") });
  expect((await cli(root, ["show", "bbb"])).json.what).toBe("It logs [masked] too.");
});

test("an option's value is never taken for the program's own flag", async () => {
  const { exitCode, stderr } = await startCli(makeFolder(), ["dismiss", "abc", "--why", "-Very odd"]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("There is no finding abc")]);
});

test("a graph query takes a path that holds #, from the current folder", async () => {
  const root = makeRepository({ "src/C#/a.js": "export function a() {}\n", "src/b.js": "export const b = 1;\n" });
  expect((await cli(join(root, "src"), ["graph", "impact", "C#/a.js"])).stderr).toBe("");
});

test("a dry run of thousands of jobs lists the first, and ends with a total for each role", () => {
  const job = (role: string) => ({ role, label: "src/", files: ["a.js"], estimatedTokens: 1000 });
  const plan = [job("context"), ...Array.from({ length: 4000 }, () => job("hunter"))];
  expect(workflow.summary({ plan, usage: { cachedJobs: 0 } }).slice(29, -1)).toEqual([
    "hunter         1,000 tokens      1 file  src/",
    "…and 3,971 more jobs; --json lists them all.",
    "",
    "In all:",
    "context        1,000 tokens       1 job",
    "hunter     4,000,000 tokens  4,000 jobs",
    "",
    "4,001 jobs, with an estimated 4,001,000 tokens of prompts; 0 earlier answers would be reused.",
  ]);
});
