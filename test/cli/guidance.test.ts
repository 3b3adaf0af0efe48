// What the commands tell a user who is new to them.
import { mkdirSync, readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { status } from "../../src/audit/triage.js";
import { nothingSpent } from "../../src/jobs/budget.js";
import { farmHome, foldersAt } from "../../src/jobs/folders.js";
import { loadRecord, saveRecord } from "../../src/jobs/run-record.js";
import { failJob, jobs, resume } from "../../src/workflows.js";
import { add, fixBranches, half, ledger, repository } from "../fix/support.js";
import { startCli } from "../support/cli.js";
import { commitAll, git, makeFolder, makeRepository, writeFiles } from "../support/folders.js";
import { bubblewrap, testWith } from "../support/needs.js";

vi.mock("../../src/farm/farm.js", () => ({ runFarm: async () => ({}) }));

const asLedger = (...findings: object[]) => ({ ".bugaudit/findings.jsonl": readFileSync(ledger(...findings)[1]) });

test("resume says so when the run is the farm's", async () => {
  vi.stubEnv("XDG_DATA_HOME", makeFolder());
  mkdirSync(farmHome().root, { recursive: true });
  const record = {
    number: 1,
    options: { words: ["me/p"] },
    startedAt: "2026-01-02",
    snapshot: "",
    desk: "",
    spent: nothingSpent,
  };
  saveRecord((await foldersAt(farmHome().root)).folders, { ...record, workflow: "farm", status: "running" });
  const events = [];
  await resume({ cwd: makeRepository(), onEvent: (event) => events.push(event) }).finally(vi.unstubAllEnvs);
  expect(events).toMatchObject([{ message: "Resuming the farm's unfinished run, on me/p." }]);
});

test("a job is answered by the start of its id, and a run that replaces a waiting one says so", async () => {
  const cwd = makeRepository({ "a.js": "exports.one = () => 1;\n" });
  await startCli(cwd, ["audit", "--agent", "host"]);
  const [{ id }] = await jobs({ cwd });
  const short = id.slice(0, 6);
  const { folders } = await foldersAt(cwd);
  const record = loadRecord(folders);
  saveRecord(folders, { ...record, awaited: [id, `${short}0`] });
  await expect(failJob(short, "No.", { cwd })).rejects.toThrow(`2 jobs have an id that starts with "${short}".`);
  saveRecord(folders, record);
  await expect(failJob("", "No.", { cwd })).rejects.toThrow("There is no job");

  const input = '{"findings":[]}';
  const refused = await startCli(cwd, ["answer", short], { input });
  expect([refused.exitCode, refused.stderr]).toEqual([2, expect.stringContaining("read only with -")]);
  expect((await startCli(cwd, ["answer", short, "-"], { input })).exitCode).toBe(0);
  expect(await jobs({ cwd })).toEqual([]);

  expect((await startCli(cwd, ["audit", "--agent", "none", "-q"])).stderr).toBe(
    "warning: This run replaces the audit run that was waiting for the host. Its jobs' answers are kept.",
  );
});

test.each([
  ["waits", [], "fixed", "redhanded/fix-1"],
  ["is discarded", [["branch", "-D"]], "proven", undefined],
  ["is merged", [["merge"]], "fixed", undefined],
  ["is merged and deleted", [["merge"], ["branch", "-D"]], "fixed", undefined],
  [
    "is squashed and deleted",
    [
      ["merge", "--squash"],
      ["commit", "-m"],
      ["branch", "-D"],
    ],
    "fixed",
    undefined,
  ],
])("status of a fix whose branch %s", async (name, commands, expected, waitsOn) => {
  const [cwd, fixBranch] = [repository(), "redhanded/fix-1"];
  git(cwd, "switch", "-c", fixBranch);
  writeFiles(cwd, { "math.js": "exports.add = (a, b) => a + b;\n" });
  commitAll(cwd);
  const reason = `Fixed in commit ${git(cwd, "rev-parse", "--short=7", "HEAD")}. Its test passes.`;
  git(cwd, "switch", "main");
  for (const command of commands) git(cwd, ...command, fixBranch);
  // With no patch, only the commit can show that it was merged.
  const patch = name.includes("merged") ? undefined : add.patch;
  writeFiles(cwd, asLedger({ ...add, patch, status: "fixed", reason, fixBranch }));
  const [finding] = (await status({ cwd })).findings;
  expect([finding.status, finding.fixBranch]).toEqual([expected, waitsOn]);
});

testWith(bubblewrap)("a fix names its gate, its branch and what is dismissed, and misses no agent", async () => {
  const root = repository();
  const run = (...args: string[]) => startCli(root, args);
  writeFiles(root, asLedger(add, half));
  expect((await run("dismiss", "half", "--why", "Meant.")).stdout).toContain("refreshes the report, at no model cost");
  expect((await run("fix", "add", "half", "--approve", "-q")).stderr).toBe(
    "warning: half is dismissed, so it is not fixed. To undo that, delete its entry in redhanded.dismissed.json.",
  );
  expect((await run("status")).stdout).toContain("It waits at the gate fix-add: `redhanded gate fix-add --approve`");
  await run("gate", "fix-add", "--approve");
  expect((await status({ cwd: root })).run).not.toHaveProperty("gate");
  await run("resume");
  expect((await run("status")).stdout).toContain(`(fix waiting on ${fixBranches(root)[0]})`);
});

testWith(bubblewrap)("a fix that lacked an agent says how to choose one", async () => {
  const unproven = { ...add, status: "confirmed", proof: undefined, patch: undefined };
  expect((await startCli(repository(), ["fix", ...ledger(unproven)])).stderr).toContain("No agent is chosen");
});

test("an audit of an empty folder does not sound clean", async () => {
  const { exitCode, stdout } = await startCli(makeFolder(), ["audit"]);
  expect([exitCode, stdout]).toEqual([0, expect.stringContaining("There were no files to audit.")]);
});

test("integrations init lists each field that is left, once, with its meaning", async () => {
  const { stdout } = await startCli(makeRepository({ "a.js": "" }), ["integrations", "init"]);
  const fields = [...stdout.matchAll(/^ {2}(\S+): (?:the|where|for each) /gm)].map(([, field]) => field);
  expect(fields).toEqual([
    "commands.full",
    "commands.cell",
    "commands.rebake",
    "failureImages",
    "referenceHost",
    "fences",
  ]);
  expect(stdout).not.toContain("Too small");
});
