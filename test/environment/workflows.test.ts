import { expect, test } from "vitest";
import type { Job } from "../../src/contract/job.js";
import { cli, hunted, scriptedAgent } from "../support/cli.js";
import { git, makeRepository } from "../support/folders.js";
import { bubblewrap, testWith } from "../support/needs.js";
import { npm, packageNeeding, startRegistry, withoutMachineSettings } from "./support.js";

withoutMachineSettings();

const head =
  'const { test } = require("node:test");\nconst { equal } = require("node:assert");\nconst { quadruple } = require("../src/a.js");\n';
const files = {
  "package.json": packageNeeding({ double: "1.0.0" }),
  "src/a.js": 'const double = require("double");\n/** Four times n. */\nexports.quadruple = (n) => double(n);\n',
  "test/a.test.js": `${head}test("zero", () => equal(quadruple(0), 0));\n`,
};
const data = {
  test: {
    path: "test/proof.test.js",
    source: `${head}test("one", () => equal(quadruple(1), 4));\ntest("none", () => equal(quadruple(0), 0));\n`,
    runner: "node-test",
    failing: "one",
    control: "none",
  },
  expectation: "The comment in src/a.js says four times n.",
  edits: [{ file: "src/a.js", find: "=> double(n)", replace: "=> double(double(n))" }],
};

testWith(bubblewrap, npm)("audit proves, reproduce reruns and fix commits, all on one install", async () => {
  const registry = await startRegistry();
  const root = makeRepository(files);
  const agent = scriptedAgent(
    {
      hunter: { findings: [hunted("src/a.js", 3, "exports.quadruple = (n) => double(n);")] },
      prover: (job: Job) => ({ proofs: job.findings.map(({ id }) => ({ id, ...data })) }),
    },
    data,
  );
  const audited = await cli(root, ["audit", "--env", "sandbox", ...agent.flags]);
  expect(audited.json.findings.map(({ status }: { status: string }) => status)).toEqual(["proven"]);
  expect(audited.json.run.method.join("\n")).toContain("Dependencies were installed for Node (--env sandbox");
  expect((await cli(root, ["reproduce", audited.json.findings[0].id])).json.reproduced).toBe(true);

  const fixed = await cli(root, ["fix", "--env", "sandbox", ...agent.flags]);
  expect(git(root, "show", `${fixed.json.branch}:src/a.js`)).toContain("double(double(n))");
  expect(registry.downloads()).toBe(1);
  expect(git(root, "status", "--porcelain")).toBe("?? BUG_REPORT.md");
});

testWith(bubblewrap, npm)("with no environment to be had, audit says so and fix stops", async () => {
  const registry = await startRegistry();
  const root = makeRepository({ ...files, "package.json": packageNeeding({ absent: "1.0.0" }) });
  await cli(root, ["audit", "--agent", "none"]);
  await cli(root, ["audit", "--agent", "none", "--env", "sandbox", "--dry-run"]);
  expect(registry.requests).toEqual([]);

  const audited = await cli(root, ["audit", "--agent", "none", "--env", "sandbox"]);
  expect(audited.json.run.limitations).toContain(
    "The environment could not be built, so no code was run: `npm install` exited with status 1.",
  );
  const fixed = await cli(root, ["fix", "--agent", "none", "--env", "sandbox"]);
  expect([audited.exitCode, fixed.exitCode]).toEqual([0, 2]);
  expect(fixed.stderr).toContain("404");
});

test("an unknown --env is a usage error", async () => {
  const { exitCode, stderr } = await cli(makeRepository(files), ["audit", "--env", "vm"]);
  expect(exitCode).toBe(2);
  expect(stderr).toContain("sandbox, container, none");
});
