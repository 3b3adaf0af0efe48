import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli, scriptedAgent } from "../support/cli.js";
import { git, makeFolder, writeFiles } from "../support/folders.js";
import { comment, corpusFile, day, jsonLines, plays, pullRequests } from "./support.js";

function gitOn(date: string, root: string, ...args: string[]) {
  const env = { ...process.env, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
  execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.com", ...args], {
    cwd: root,
    env,
    stdio: "pipe",
  });
}

function commitOn(date: string, root: string, message: string, files: Record<string, string> = {}) {
  writeFiles(root, files);
  git(root, "add", "-A");
  gitOn(date, root, "commit", "--allow-empty", "-m", message);
  return git(root, "rev-parse", "HEAD");
}

function newRepository() {
  const root = makeFolder();
  git(root, "init", "-q", "-b", "main");
  commitOn(day(1), root, "Start", { "src/a.js": "export const a = 1;\n", "AGENTS.md": "Be OWNGUIDE.\n" });
  return root;
}

/** An agent that also records all that each job could read: its prompt, and every file under its `cwd`. */
function spy(roles: object) {
  const log = join(makeFolder(), "seen.jsonl");
  const spying = Object.entries(roles).map(([role, play]) => [
    role,
    new Function(
      "job",
      `const files = fs.readdirSync(job.cwd, { recursive: true }).map((name) => job.cwd + "/" + name);
       const texts = files.map((file) => file + (fs.statSync(file).isFile() ? fs.readFileSync(file, "utf8") : ""));
       fs.appendFileSync(data, JSON.stringify({ role: job.role, text: [job.prompt, ...texts].join("\\n") }) + "\\n");
       return ${typeof play === "function" ? `(${play})(job)` : JSON.stringify(play)};`,
    ),
  ]);
  const seen = () =>
    execFileSync("cat", [log], { encoding: "utf8" })
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  return { ...scriptedAgent(Object.fromEntries(spying), log), seen };
}

test("no text of a later part reaches an earlier job", async () => {
  const pulls = pullRequests();
  pulls[0].review_comments.push(
    comment(7, 260, "A late reply, LATECOMMENT.", { in_reply_to_id: 100 }),
    comment(8, 12, "Edited since, LATECOMMENT.", { updated_at: day(340) }),
  );
  pulls[25].review_comments.push(comment(9, 340, "Please see, LATECOMMENT."));

  const root = newRepository();
  commitOn(day(50), root, "Revert the cache, EARLYREVERT");
  git(root, "checkout", "-q", "-b", "slow");
  commitOn(day(60), root, "fixup! written early and merged late, LATECOMMIT");
  git(root, "checkout", "-q", "main");
  commitOn(day(300), root, "Revert the rest, LATECOMMIT");
  gitOn(day(350), root, "merge", "--no-ff", "-m", "Merge", "slow");
  const corpus = jsonLines(pulls.toReversed());
  commitOn(day(500), root, "Keep the reviews", { "data/reviews.jsonl": corpus, "backup.txt": corpus });

  const agent = spy(plays);
  const { json } = await cli(root, ["agentsmd", "--corpus", "data/reviews.jsonl", ...agent.flags]);
  expect(Object.values(json.parts).map(({ withheld }) => withheld)).toEqual([2, 1, 0]);

  const marks = (text: string) => [...new Set(text.match(/\w+PART|(EARLY|LATE)[A-Z]+|export const/g))].sort();
  expect(agent.seen().map(({ role, text }) => [role.replace(/labeller|scorer/, "judge"), marks(text)])).toEqual([
    ["miner", ["EARLYREVERT", "MINEPART"]],
    ["attacker", ["export const"]],
    ["judge", ["SELECTPART"]],
    ["judge", ["SELECTPART"]],
    ["judge", ["SCOREPART"]],
    ["judge", ["SCOREPART"]],
  ]);
});

const abPlays = {
  ...plays,
  implementer: (job) => {
    if (job.prompt.includes("Always `log`"))
      return { edits: [{ file: "src/a.js", find: "a = 1", replace: "a = log(1)" }] };
    if (job.prompt.includes("Tests:")) return { edits: [], newFiles: [{ file: "a.test.js", content: "test();" }] };
    return { edits: [{ file: "src/a.js", find: "absent", replace: "" }] };
  },
  grader: (job) => ({
    grades: job.prompt
      .split("## Patch ")
      .slice(1)
      .map((text) => ({
        patch: text[0],
        reason: "Read.",
        matches: text.includes("log(1)"),
        avoids: text.includes("log(1)") ? [/\[(\d+-1)\]/.exec(job.prompt)[1]] : [],
      })),
  }),
};

function abCase() {
  const root = newRepository();
  const pulls = pullRequests();
  for (const pull of [pulls[33], pulls[37]]) {
    const files = { [`src/${pull.number}.js`]: `// MERGED${pull.number}\n` };
    pull.merge_commit_sha = commitOn(pull.merged_at, root, "Merge", files);
  }
  const agent = spy(abPlays);
  return { root, agent, args: ["agentsmd", "--ab", "--corpus", corpusFile(pulls), ...agent.flags] };
}

test("--ab states its cost, waits, and then runs three arms in workspaces with no later history", async () => {
  const { root, agent, args } = abCase();
  const asked = await cli(root, args);
  expect(asked).toMatchObject({ exitCode: 4, json: { gate: "ab" }, stderr: expect.stringContaining("8 jobs") });
  expect(agent.jobs()).toEqual([]);

  await cli(root, ["gate", "ab", "--approve"]);
  const { exitCode, json } = await cli(root, ["resume"]);
  expect(exitCode).toBe(0);
  expect(json.ab).toMatchObject({
    pullRequests: [34, 38],
    corrections: 4,
    arms: {
      none: { applied: 0, matched: 0, avoided: { covered: 0 } },
      placebo: { applied: 2, matched: 0, avoided: { covered: 0 } },
      mined: { applied: 2, matched: 2, avoided: { covered: 2 } },
    },
    minedOverNone: { difference: 0.5 },
  });
  expect(json.ab.minedOverNone.interval[0]).toBeLessThan(0);

  const worked = agent.seen().filter(({ role }) => role === "implementer");
  const marks = worked.map(({ text }) => text.match(/Change \d+|MERGED\d+|Please|OWNGUIDE|\/\.git\b/g).join());
  expect(marks.sort()).toEqual([...Array(3).fill("Change 34"), ...Array(3).fill("Change 38,MERGED34")]);
  for (const { prompt } of agent.jobs("grader")) expect(prompt).not.toMatch(/mined|placebo|Always `log`/);
});

test("a refused --ab spends nothing on it, and one with no commits to work from is a usage error", async () => {
  const { root, agent, args } = abCase();
  await cli(root, args);
  await cli(root, ["gate", "ab", "--reject"]);
  const { json } = await cli(root, ["resume"]);
  expect(json.limitations).toContain("The A/B test was not run.");
  expect(agent.jobs("implementer")).toEqual([]);

  expect(await cli(makeFolder(), args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("full clone") });
});
