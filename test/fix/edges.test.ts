// The options that narrow or stop a run, and the checks that only an unusual repository reaches.
import { chmodSync, existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test as unconfined } from "vitest";
import { asDismissed } from "../../src/findings/dismissals.js";
import { cli, hunted, scriptedAgent, startCli } from "../support/cli.js";
import { git, makeFolder, makeRepository } from "../support/folders.js";
import { bubblewrap, npmTool, testWith } from "../support/needs.js";
import {
  add,
  commitsOn,
  files,
  fixBranches,
  fixThese,
  half,
  harmful,
  ledger,
  read,
  repository,
  shout,
  testFile,
  withEdits,
} from "./support.js";

const test = testWith(bubblewrap);

/** Finds and proves the first of math.js's two bugs that is still there. */
function oneBugAtATime() {
  return scriptedAgent(
    {
      hunter: (job) => {
        const code = fs.readFileSync(`${job.cwd}/math.js`, "utf8");
        const left = data.map(({ found }) => found).filter(({ quote }) => code.includes(quote));
        return { findings: left.slice(0, 1) };
      },
      prover: (job) => ({
        proofs: job.findings.map(({ id, title }) => ({ id, ...data.find(({ found }) => found.title === title).proof })),
      }),
    },
    [add, half].map(({ quote, proof, patch }) => ({
      found: hunted("math.js", 1, quote),
      proof: { ...proof, edits: patch.edits },
    })),
  );
}

test("--detect-only proves a bug and fixes nothing", async () => {
  const root = repository();
  const run = read(await cli(root, ["fix", "--detect-only", ...oneBugAtATime().flags]));
  expect([run.exitCode, Object.values(run.status)]).toEqual([0, ["proven"]]);
  expect([run.json.fix, run.branch, fixBranches(root)]).toEqual([undefined, undefined, []]);
  expect(git(root, "diff", "HEAD")).toBe("");
});

test("--max-fixes commits the worst, reports the rest and exits 3", async () => {
  const root = repository();
  const run = await fixThese(root, [{ ...shout, severity: "low" }, add], ["--max-fixes", "1"]);
  expect([run.exitCode, run.status]).toEqual([3, { add: "fixed", shout: "proven" }]);
  expect(run.reason.shout).toBe("Not fixed: --max-fixes 1 was reached.");
  expect(commitsOn(root, run.branch)).toEqual([["math.js", "test/add.test.js"]]);
});

test("--severity limits fixing and not reporting, and a cap that holds nothing back is no stop", async () => {
  const root = repository();
  const run = await fixThese(root, [half, add], ["--severity", "high", "--max-fixes", "1"]);
  expect([run.exitCode, run.status]).toEqual([0, { add: "fixed", half: "proven" }]);
  expect(run.reason.half).toBe("Not fixed: it is below --severity high.");
  expect(commitsOn(root, run.branch)).toEqual([["math.js", "test/add.test.js"]]);
});

test("--autonomous stops at --max-rounds with a bug still to find", async () => {
  const root = repository();
  const run = read(await cli(root, ["fix", "--autonomous", "--max-rounds", "1", ...oneBugAtATime().flags]));
  expect([run.exitCode, run.json.run.stoppedBy]).toEqual([3, "--max-rounds 1 was reached"]);
  expect(Object.values(run.status)).toEqual(["fixed"]);
  expect(commitsOn(root, run.branch)).toEqual([["math.js", "test/add.test.js"]]);
});

unconfined.runIf(process.platform === "linux")("with no sandbox it exits 2 before it writes anything", async () => {
  const bin = makeFolder({ bwrap: "#!/bin/sh\necho refused >&2\nexit 1\n" });
  chmodSync(join(bin, "bwrap"), 0o755);
  const root = repository();
  const run = await startCli(root, ["fix", ...ledger(add)], { env: { PATH: `${bin}:${process.env.PATH}` } });
  expect([run.exitCode, fixBranches(root), existsSync(join(root, ".bugaudit"))]).toEqual([2, [], false]);
  expect(run.stderr).toContain("fix runs a model's code, and does so only in a sandbox.");
  expect(run.stderr).toContain("--unsandboxed");
});

test("the tests in the blast radius run first, and a regression there ends the check", async () => {
  // The patch breaks this test too, but the graph cannot follow its import, so only the whole suite would name it.
  const far = testFile("text.js", { far: 'require(["..", "math.js"].join("/")).one() === 1' });
  const root = repository({ "test/far.test.js": far });
  const run = await fixThese(root, [harmful]);
  expect([run.status, fixBranches(root)]).toEqual([{ add: "quarantined" }, []]);
  expect(run.json.fix.baseline[0]).toContain("2 tests passed");
  expect(run.reason.add).toContain('It causes a regression: the test "test/old.test.js > one" fails. ');
});

test("of two fixes that are sound alone and break a test together, only the first is committed", async () => {
  const root = repository({
    "text.js": `${files["text.js"]}\nexports.two = () => 2;\n`,
    "test/old.test.js": testFile("math.js", { either: 'm.one() === 1 || require("../text.js").two() === 2' }),
  });
  const breakTwo = { file: "text.js", find: "() => 2", replace: "() => 3" };
  const run = await fixThese(root, [harmful, withEdits(shout, ...shout.patch.edits, breakTwo)]);
  expect(run.stderr).toContain("2 of 2 open findings");
  expect([run.exitCode, run.status]).toEqual([0, { add: "fixed", shout: "quarantined" }]);
  expect(run.reason.shout).toContain('the test "test/old.test.js > either" fails');
  expect(commitsOn(root, run.branch)).toEqual([["math.js", "test/add.test.js"]]);
});

const typescript = npmTool("runners", "typescript");

testWith(bubblewrap, typescript)("a type error in the baseline is fixed once its diagnostic goes", async () => {
  const root = makeRepository({
    ".gitignore": "node_modules\n",
    "package.json": '{"name":"shop"}',
    "tsconfig.json": '{"compilerOptions":{"strict":true,"types":[],"lib":["es5"]},"include":["*.ts"]}',
    "price.ts": 'export function price(): number {\n  return "5";\n}\n',
  });
  symlinkSync(typescript.modules, join(root, "node_modules"));
  const agent = scriptedAgent(
    { fixer: (job) => ({ summary: "", edits: [{ file: "price.ts", find: '"5"', replace: data[job.tier] }] }) },
    { fast: '"6"', standard: "5" },
  );
  const run = await fixThese(root, [], agent.flags);
  expect([run.exitCode, run.json.findings]).toMatchObject([
    0,
    [{ source: "tool:tsc", title: "Type 'string' is not assignable to type 'number'.", status: "fixed" }],
  ]);
  expect(agent.jobs().map(({ tier }) => tier)).toEqual(["fast", "standard"]);
  expect(agent.jobs()[1].prompt).toContain("The diagnostic is still reported.");
  expect(commitsOn(root, run.branch)).toEqual([["price.ts"]]);
  expect(git(root, "show", `${run.branch}:price.ts`)).toBe("export function price(): number {\n  return 5;\n}");
});

test("an option that would have no effect is refused", async () => {
  const root = repository();
  expect((await cli(root, ["fix", "--max-rounds", "2"])).stderr).toContain("Only --autonomous");
  expect((await cli(root, ["fix", "--detect-only", "3fa9c1d2"])).stderr).toContain("takes no ids");
});

test("a cap goes to the worst bugs, even when they share a file", async () => {
  const run = await fixThese(
    repository(),
    [add, half, { ...shout, severity: "low" }],
    ["--max-fixes", "2", "--shared-context"],
  );
  expect(run.json.run.limitations).toEqual([expect.stringContaining("One context played every role")]);
  expect(run.status).toEqual({ add: "fixed", half: "fixed", shout: "proven" });
});

test("a finding that a given ledger dismisses stays dismissed, though this checkout has no such entry", async () => {
  const root = repository();
  const run = await fixThese(root, [asDismissed(add, { why: "Meant.", date: "2026-01-01" })]);
  expect([run.status, fixBranches(root)]).toEqual([{ add: "dismissed" }, []]);
});
