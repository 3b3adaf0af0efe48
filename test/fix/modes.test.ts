import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect } from "vitest";
import { cli, hunted, scriptedAgent, startCli } from "../support/cli.js";
import { git, writeFiles } from "../support/folders.js";
import { bubblewrap, testWith } from "../support/needs.js";
import { add, commitsOn, fixBranches, fixThese, half, ledger, read, repository, shout, userState } from "./support.js";

const test = testWith(bubblewrap);

test("--approve waits at a gate for each diff", async () => {
  const root = repository();
  const first = await fixThese(root, [add, shout], ["--approve"]);
  expect([first.exitCode, first.json.gate, fixBranches(root)]).toEqual([4, "fix-add", []]);
  expect(first.stderr).toContain("+exports.add = (a, b) => a + b;");
  await cli(root, ["gate", "fix-add", "--approve"]);
  expect((await cli(root, ["resume"])).json.gate).toBe("fix-shout");
  await cli(root, ["gate", "fix-shout", "--reject"]);
  const last = read(await cli(root, ["resume"]));
  expect([last.exitCode, last.status]).toEqual([0, { add: "fixed", shout: "quarantined" }]);
});

test("the host proves a confirmed finding, and refits a patch that an earlier fix made stale", async () => {
  const root = repository();
  const answer = async (role: string, reply: object) => {
    const { jobs } = (await cli(root, ["jobs"])).json;
    expect(jobs.map((job) => job.role)).toEqual([role]);
    await cli(root, ["answer", jobs[0].id, "-"], { input: JSON.stringify(reply) });
    return read(await cli(root, ["resume"]));
  };
  const unproven = { ...half, status: "confirmed", proof: undefined, patch: undefined };
  expect((await fixThese(root, [add, unproven], ["--agent", "host"])).exitCode).toBe(4);
  const edits = [
    { file: "math.js", find: "- b;\n\nexports.half = (n) => n / 3", replace: "- b;\n\nexports.half = (n) => n / 2" },
  ];
  const second = await answer("prover", { proofs: [{ id: "half", ...half.proof, edits }] });
  expect([second.exitCode, second.status]).toEqual([4, { add: "fixed", half: "proven" }]);
  const last = await answer("fixer", { summary: "", edits: half.patch.edits });
  expect([last.exitCode, fixBranches(root), commitsOn(root, last.branch).length]).toEqual([0, [second.branch], 2]);
});

test("--no-commit leaves a patch that applies; a syntax error and a docs patch need no test", async () => {
  const root = repository({ "broken.js": "exports.x = (1;\n", "README.md": "Subtracts.\n" });
  const edits = [{ file: "README.md", find: "Subtracts", replace: "Adds" }];
  const docs = { ...add, id: "docs", status: "confirmed", proof: undefined, patch: { kind: "docs", edits, diff: "" } };
  const agent = scriptedAgent({ fixer: { summary: "", edits: [{ file: "broken.js", find: "(1;", replace: "1;" }] } });
  const run = await fixThese(root, [docs], ["--no-commit", ...agent.flags]);
  expect([Object.values(run.status), fixBranches(root)]).toEqual([["fixed", "fixed"], []]);
  git(root, "apply", run.json.fix.patchFile);
  expect(git(root, "status", "--porcelain")).toBe(" M README.md\n M broken.js");
});

test("--autonomous hunts again on the branch until nothing is left", async () => {
  const script = [add, half].map(({ quote, proof, patch }) => ({
    found: hunted("math.js", 1, quote),
    proof: { ...proof, edits: patch.edits },
  }));
  const agent = scriptedAgent(
    {
      hunter: (job) => {
        const code = fs.readFileSync(`${job.cwd}/math.js`, "utf8");
        return {
          findings: data
            .map(({ found }) => found)
            .filter(({ quote }) => code.includes(quote))
            .slice(0, 1),
        };
      },
      prover: (job) => ({
        proofs: job.findings.map(({ id, title }) => ({ id, ...data.find(({ found }) => found.title === title).proof })),
      }),
    },
    script,
  );
  const run = read(await cli(repository(), ["fix", "--autonomous", ...agent.flags]));
  expect([run.exitCode, Object.values(run.status), run.json.fix.commits]).toEqual([0, ["fixed", "fixed"], 2]);
});

test("killed at seeded random points, fix leaves the user's tree intact and goes on", async () => {
  const args = ["fix", ...ledger(add, half, shout), "--json"];
  // Points are counted in stages reached, so that they spread over the run on a machine of any speed.
  const point = fc.record({ stages: fc.integer({ min: 1, max: 3 }), afterMs: fc.integer({ min: 0, max: 1500 }) });
  const property = fc.asyncProperty(fc.array(point, { minLength: 3, maxLength: 3 }), async (points) => {
    const root = repository();
    writeFiles(root, { "notes.txt": "work in progress" });
    const before = userState(root);
    for (const { stages, afterMs } of points) {
      const child = startCli(root, args, { detached: true });
      let seen = 0;
      const reached = new Promise((resolve) =>
        child.stderr.on("data", (text) => {
          seen += String(text).split("· ").length - 1;
          if (seen >= stages) resolve(undefined);
        }),
      );
      await Promise.race([reached.then(() => sleep(afterMs)), child]);
      if (child.exitCode === null) process.kill(-child.pid, "SIGKILL");
      await child;
      expect(userState(root)).toEqual(before);
    }
    const last = read(await cli(root, args));
    expect([last.exitCode, last.status]).toEqual([0, { add: "fixed", shout: "fixed", half: "fixed" }]);
    expect(fixBranches(root).map((branch) => commitsOn(root, branch).length)).toEqual([3]);
    expect([userState(root), git(root, "worktree", "list").split("\n").length]).toEqual([before, 1]);
  });
  await fc.assert(property, { seed: 3, numRuns: Number(process.env.KILL_RUNS ?? 2), endOnFailure: true });
});
