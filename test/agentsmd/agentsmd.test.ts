import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli, scriptedAgent, startCli } from "../support/cli.js";
import { git, makeFolder, makeRepository } from "../support/folders.js";
import { corpusFile, plays, proposal, proposals, pullRequests, reviewer } from "./support.js";

const code = { "src/a.js": "export const a = 1;\n" };
const guide = "# Rules\n\n- Mind every `race`.\n- Be kind.\n";
const mine = (root: string, flags: string[], corpus = corpusFile()) =>
  cli(root, ["agentsmd", "--corpus", corpus, ...flags]);
const sizes = (parts: object) => Object.values(parts).map(({ pullRequests }) => pullRequests);

test("drafts the rules that predict later corrections, and scores them beside a placebo and the existing file", async () => {
  const root = makeRepository({ ...code, "AGENTS.md": guide });
  const agent = reviewer({
    miner: { rules: [...proposals, proposal("Invented.", { evidence: [{ id: "1-1", quote: "nobody wrote this" }] })] },
  });
  const { exitCode, json } = await mine(root, agent.flags);

  expect(exitCode).toBe(0);
  expect(json).toMatchObject({ status: "complete", outcome: "drafted", usage: { jobs: 6 } });
  expect(sizes(json.parts)).toEqual([24, 8, 8]);
  expect(json.rules.map(({ credit, heldOutCredit }) => [credit, heldOutCredit])).toEqual([
    [8, 8],
    [4, 4],
  ]);
  expect(json.rules[0].evidence).toEqual([{ source: "1-1", pullRequest: 1, quote: "Please log the error here" }]);
  expect(json.cut.map(({ rule, cut }) => [rule, cut.stage])).toEqual([["Draw a `diagram` first.", "select"]]);
  expect(json.rejected.map(({ title }) => title)).toEqual(["Invented."]);
  expect(json.scores).toMatchObject({
    comments: 24,
    corrections: 16,
    pullRequests: 8,
    mined: { covered: 12, coverage: 0.75 },
    placebo: { covered: 4, coverage: 0.25 },
    existing: { file: "AGENTS.md", covered: 4, rules: 2 },
    combined: { covered: 16 },
    minedOverPlacebo: { difference: 0.5 },
  });
  expect(readFileSync(json.draft, "utf8").split("\n").slice(4)).toEqual([
    "- Code: Always `log` an error before you return it to the caller, with its cause and the input that led to it. Reviewers ask for it.",
    "- Code: Give each `constant` a name. Reviewers ask for it. (lintable)",
    "",
  ]);
  expect(JSON.parse(readFileSync(json.ledger, "utf8"))).toMatchObject({ version: 1, scores: json.scores });
  expect(git(root, "status", "--porcelain")).toBe("");

  for (const { prompt } of agent.jobs("labeller")) expect(prompt).not.toMatch(/Reviewers ask for it|\[r\d/);
  const judged = agent.jobs("scorer").at(-1).prompt;
  expect(judged).toContain("Rules: Mind every `race`.");
  expect(judged).not.toMatch(/mined|placebo|AGENTS|lintable|diagram/);

  const again = await startCli(root, ["agentsmd", "--corpus", corpusFile(), ...agent.flags]);
  expect(again.stdout).toMatch(/^ {2}mined +75% \(\d+ to \d+\)$/m);
  expect(agent.jobs()).toHaveLength(6);
});

test("an audit then has the selected rules as a catalog, without those about process", async () => {
  const root = makeRepository(code);
  await mine(root, reviewer({ miner: { rules: [{ ...proposals[0], kind: "process" }, ...proposals.slice(1)] } }).flags);
  const auditor = scriptedAgent();
  await cli(root, ["audit", ...auditor.flags]);
  const { prompt } = auditor.jobs("hunter")[0];
  expect(prompt).toContain("Always `log` an error");
  expect(prompt).not.toMatch(/`diagram`|Give each `constant`/);
});

test("--mine-only stops after the attack, and --score-only keeps its split when the corpus grows", async () => {
  const root = makeRepository(code);
  const agent = reviewer();
  const mined = await mine(root, [...agent.flags, "--mine-only"]);
  expect(agent.jobs().map(({ role }) => role)).toEqual(["miner", "attacker"]);
  expect(mined.json).toMatchObject({ outcome: "drafted", scores: null, rules: { length: 3 } });

  agent.forget();
  const scored = await mine(root, [...agent.flags, "--score-only"], corpusFile(pullRequests(50)));
  expect(
    agent
      .jobs()
      .map(({ role }) => role)
      .sort(),
  ).toEqual(["labeller", "labeller", "scorer", "scorer"]);
  expect(sizes(scored.json.parts)).toEqual([24, 8, 18]);

  const sampled = await cli(root, ["agentsmd", ...agent.flags, "--score-only", "--score-sample", "6"]);
  expect(sampled.json.scores).toMatchObject({ comments: 54, sampled: 6, judged: 6, pullRequests: 6 });
  expect(sampled.json.limitations).toContain("Of 54 held-out comments, 6 were sampled at even steps.");
});

test("several miners' lists are merged, and a merged rule has only its proposals' evidence", async () => {
  const long = pullRequests().map((pull) => ({
    ...pull,
    review_comments: [0, 1, 2, 3].flatMap((copy) =>
      pull.review_comments.map((one) => ({ ...one, id: one.id + copy * 10, body: one.body + " More.".repeat(80) })),
    ),
  }));
  const agent = reviewer(
    {
      miner: (job) => {
        const [, id] = /^\[(\d+-1)\]/m.exec(job.prompt);
        return { rules: [{ ...data, rule: `Log ${id}.`, evidence: [{ id, quote: "log the error" }] }] };
      },
      consolidator: () => ({
        rules: [
          { ...data, from: ["p1", "p2"] },
          { ...data, rule: "New.", from: ["p9"] },
        ],
      }),
    },
    proposals[1],
  );
  const { json } = await mine(makeRepository(code), [...agent.flags, "--mine-only"], corpusFile(long));
  const firsts = agent.jobs("miner").map(({ prompt }) => /^\[(\d+-1)\]/m.exec(prompt)[1]);
  expect(firsts).toHaveLength(2);
  expect(json.rules.map(({ evidence }) => evidence.map(({ source }) => source).sort())).toEqual([firsts.sort()]);
  expect(json.rejected).toMatchObject([{ title: "New.", reason: "it comes from no proposal" }]);
});

test("no later part is shown while an earlier job has failed", async () => {
  const agent = reviewer({ attacker: () => "No JSON." });
  const { exitCode, json } = await mine(makeRepository(code), agent.flags);
  expect([exitCode, json.scores, agent.jobs("scorer")]).toEqual([3, null, []]);
});

test("a failed judge cuts no rule and gives no score, and the same command finishes the run", async () => {
  const root = makeRepository(code);
  const agent = reviewer({ scorer: () => "No." });
  const failed = await mine(root, agent.flags);
  expect(failed.exitCode).toBe(3);
  expect(failed.json).toMatchObject({ status: "partial", scores: null, cut: [], rules: { length: 3 } });

  agent.rewrite(plays);
  expect((await mine(root, agent.flags)).json).toMatchObject({ status: "complete", usage: { jobs: 3, cachedJobs: 3 } });
});

test("a host answers it in rounds", async () => {
  const root = makeRepository(code);
  const rounds = [];
  let step = await mine(root, ["--agent", "host"]);
  while (step.exitCode === 4) {
    const { jobs } = (await cli(root, ["jobs"])).json;
    rounds.push(jobs.map(({ role }) => role).sort());
    for (const job of jobs) {
      const play = plays[job.role];
      await startCli(root, ["answer", job.id, "-"], { input: JSON.stringify(play.rules ? play : play(job)) });
    }
    step = await cli(root, ["resume"]);
  }
  expect(rounds).toEqual([["miner"], ["attacker"], ["labeller", "scorer"], ["labeller", "scorer"]]);
  expect(step.json.scores.mined.covered).toBe(12);
});

test("29 reviewed pull requests are a thin corpus, however many only their authors and bots wrote on", async () => {
  const pulls = pullRequests().map((pull) => {
    const user = pull.number % 2 ? pull.user : { login: "lint[bot]", type: "Bot" };
    return pull.number < 30
      ? pull
      : { ...pull, review_comments: pull.review_comments.map((one) => ({ ...one, user })) };
  });
  const [root, agent] = [makeFolder(), reviewer()];
  const { exitCode, json } = await mine(root, agent.flags, corpusFile(pulls));
  expect(exitCode).toBe(0);
  expect(json).toMatchObject({
    outcome: "thin-corpus",
    corpus: { pullRequests: 40, reviewed: 29, botComments: 18 },
    rules: [],
  });
  expect(agent.jobs()).toEqual([]);
  expect(existsSync(join(root, ".bugaudit/agentsmd"))).toBe(false);
});

test("with no agent a plain folder's corpus is split, and an earlier draft is kept", async () => {
  const root = makeFolder();
  const first = await mine(root, ["--agent", "none"]);
  expect(first.json).toMatchObject({
    status: "complete",
    rules: [],
    scores: null,
    limitations: [expect.stringMatching(/^No model/)],
  });
  expect(sizes(first.json.parts)).toEqual([24, 8, 8]);

  const { json } = await mine(root, reviewer().flags);
  expect(json.rules[0].attack).toMatchObject({ verdict: "unverified", reason: "the folder holds no code" });
  await mine(root, ["--agent", "none"]);
  expect(readFileSync(json.draft, "utf8")).toContain("Always `log`");
});

test.each([
  [[], "has no remote on GitHub"],
  [["--corpus", "absent.jsonl"], "Cannot read the corpus"],
  [["--score-only"], "There is no ledger to score"],
  [["--mine-only", "--ab"], "--mine-only stops before"],
  [["--repo", "../x"], "owner/name"],
])("%j is a usage error", async (flags, message) => {
  const { exitCode, stderr } = await startCli(makeFolder(), ["agentsmd", "--agent", "none", ...flags]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
});
