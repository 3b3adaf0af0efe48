import { readFileSync } from "node:fs";
import { join } from "node:path";
import { unique } from "../../src/contract/lists.js";
import { corpusFile, reviewer } from "../agentsmd/support.js";
import { findsData } from "../audit/support.js";
import { world as farmWorld, model, shop } from "../farm/support.js";
import { add, fixBranches, harmful, repository, shout } from "../fix/support.js";
import { project } from "../integrations/support.js";
import { hunted, scriptedAgent } from "../support/cli.js";
import { git } from "../support/folders.js";
import { bubblewrap, npmTool } from "../support/needs.js";

declare const data: unknown[];

/**
 * One row for each workflow. `start` gives a trial's command and agent, and `outcome`: all that must come out the same
 * however the run was disturbed. `prepare` is a command that the user has run before, and `branchStep` matches the step
 * that moves a branch.
 */
export const workflows = [
  {
    name: "audit",
    needs: [bubblewrap],
    repository,
    start: (root) => ({
      args: ["audit"],
      agent: finder([add]),
      outcome: () => [ledgerOf(root), read(root, "BUG_REPORT.md").includes(add.title)],
    }),
    expected: [["math.js proven"], true],
  },
  {
    name: "fix",
    branchStep: /update-ref .*refs\/heads/,
    needs: [bubblewrap],
    repository,
    start: (root) => ({
      args: ["fix"],
      agent: finder([harmful, shout]),
      outcome: () => [ledgerOf(root), commitsOf(root)],
    }),
    expected: [
      ["math.js fixed", "text.js fixed"],
      ["math.js test/add.test.js", "test/shout.test.js text.js"],
    ],
  },
  {
    name: "farm",
    branchStep: /^spawn git .* push /,
    needs: [bubblewrap, npmTool("github", "@octokit/openapi")],
    repository,
    async start() {
      const { mock, env } = await farmWorld({ "acme/shop": shop() });
      const pushed = () => git(mock.remote("farmer/shop"), "log", "--format=%s", "--branches", "^main");
      return {
        args: ["farm", "--issue", "acme/shop#1", "--auto-bypass"],
        agent: model(),
        env: { GITHUB_API_URL: env.GITHUB_API_URL, GITHUB_TOKEN: env.GITHUB_TOKEN },
        outcome: () => mock.opened.map(({ head }) => [head, pushed()]),
      };
    },
    expected: [["farmer:redhanded/issue-1", "Fix: add subtracts"]],
  },
  {
    name: "agentsmd",
    needs: [],
    repository,
    start: (root) => ({
      args: ["agentsmd", "--corpus", corpusFile()],
      agent: reviewer(),
      outcome: () => [
        JSON.parse(read(root, ".bugaudit/agentsmd/ledger.json")).rules.map(({ credit }) => credit),
        read(root, ".bugaudit/agentsmd/AGENTS.draft.md").match(/`\w+`/g),
      ],
    }),
    expected: [
      [8, 4, 0],
      ["`log`", "`constant`"],
    ],
  },
  {
    name: "integrations",
    needs: [bubblewrap],
    repository: () => project({ a: "x() {}", b: 'x() { assert.equal("wrong", "right"); }' }),
    prepare: ["integrations", "init"],
    start: (root) => ({
      args: ["integrations"],
      agent: scriptedAgent({
        repairer: { summary: "Mended.", edits: [{ file: "hosts/b/app.cjs", find: '"wrong"', replace: '"right"' }] },
      }),
      // A run that follows a finished one repairs HEAD again, on a branch of its own.
      outcome: () => unique(commitsOf(root)),
    }),
    expected: ["hosts/b/app.cjs"],
  },
];

/** Finds and proves these findings, and mends `add` if its patch is refused. */
function finder(findings) {
  const prover = (job) => ({
    proofs: job.findings.map(({ id, file }) => ({ id, ...data.find((bug) => bug.file === file).proof })),
  });
  const bugs = findings.map(({ file, quote, proof, patch }) => ({
    ...hunted(file, 1, quote),
    proof: { test: proof.test, expectation: proof.expectation, edits: patch.edits },
  }));
  return scriptedAgent({ hunter: findsData, prover, fixer: { summary: "Mended.", edits: add.patch.edits } }, bugs);
}

const read = (root, path) => readFileSync(join(root, path), "utf8");

function ledgerOf(root) {
  const lines = read(root, ".bugaudit/findings.jsonl").split("\n").filter(Boolean);
  return lines.map((line) => `${JSON.parse(line).file} ${JSON.parse(line).status}`).sort();
}

/** The files of each commit on each of our branches. */
function commitsOf(root) {
  const commits = fixBranches(root).flatMap((branch) => git(root, "rev-list", `main..${branch}`).split("\n"));
  return commits.map((commit) => git(root, "show", "--name-only", "--format=", commit).replaceAll("\n", " ")).sort();
}
