import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { cli, hunted, scriptedAgent, startCli } from "../support/cli.js";
import { git } from "../support/folders.js";
import { bubblewrap, testWith } from "../support/needs.js";
import { add, commitsOn, fixThese, half, read, repository, shout, userState } from "./support.js";

const test = testWith(bubblewrap);

test("with no agent, each proof's patch becomes one commit with its test", async () => {
  const root = repository();
  const before = userState(root);
  const run = await fixThese(root, [add, half, shout]);
  expect([run.exitCode, run.status]).toEqual([0, { add: "fixed", shout: "fixed", half: "fixed" }]);
  expect(run.branch).toMatch(/^redhanded\/fix-\d{8}-\d{6}$/);
  expect(commitsOn(root, run.branch)).toEqual([
    ["math.js", "test/add.test.js"],
    ["test/shout.test.js", "text.js"],
    ["math.js", "test/half.test.js"],
  ]);
  expect(`${git(root, "show", `${run.branch}:test/add.test.js`)}\n`).toBe(add.proof.test.source);
  expect(git(root, "log", "-1", "--format=%an%n%B", run.branch)).toBe(
    "redhanded\nFix: Wrong at n / 3\n\nA medium-severity bug at math.js:1.\nRegression test: test/half.test.js\n\nRedhanded-Finding: half",
  );
  expect(userState(root)).toEqual(before);
  expect(git(root, "status", "--porcelain")).toBe("");
  expect(git(root, "worktree", "list").split("\n")).toHaveLength(1);
  expect(readFileSync(run.json.report, "utf8")).toContain(`git branch -D ${run.branch}`);
});

function auditor() {
  return scriptedAgent(
    {
      hunter: (job) => ({ findings: job.files.includes("math.js") ? [data.found] : [] }),
      prover: (job) => ({ proofs: job.findings.map(({ id }) => ({ id, ...data.proof })) }),
    },
    { found: hunted("math.js", 1, "a - b"), proof: { ...add.proof, edits: add.patch.edits } },
  );
}

test("it audits first, and a fix that waits is remembered until its branch is deleted", async () => {
  const [root, agent] = [repository(), auditor()];
  const first = read(await cli(root, ["fix", ...agent.flags]));
  expect(Object.values(first.status)).toEqual(["fixed"]);
  expect(git(root, "status", "--porcelain")).toBe("");

  agent.forget();
  const audited = await cli(root, ["audit", ...agent.flags]);
  expect(audited.json.findings.map(({ status, fixBranch }) => [status, fixBranch])).toEqual([["proven", first.branch]]);
  const again = await startCli(root, ["fix", ...agent.flags]);
  expect(again.stdout).toContain("1 fixed, 0 quarantined, 0 untouched. No branch was made.");
  expect(agent.jobs()).toEqual([]);

  git(root, "branch", "-D", first.branch);
  expect((await cli(root, ["audit", ...agent.flags])).json.findings[0].fixBranch).toBeUndefined();
  const last = read(await cli(root, ["fix", ...agent.flags]));
  expect(commitsOn(root, last.branch)).toEqual([["math.js", "test/add.test.js"]]);

  git(root, "merge", "-q", last.branch);
  const merged = read(await cli(root, ["fix"]));
  expect([merged.branch, Object.values(merged.reason)]).toEqual([
    undefined,
    ["Already fixed: its regression test is in HEAD, and passes."],
  ]);
  expect((await cli(root, ["audit"])).json.findings).toEqual([]);
});
