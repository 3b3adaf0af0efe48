// The ways in which a repair goes wrong, and what the engine must do about each.
import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { cli, scriptedAgent, startCli } from "../support/cli.js";
import { commitAll, git, makeFolder, writeFiles } from "../support/folders.js";
import { bubblewrap, testWith } from "../support/needs.js";
import {
  add,
  breakOne,
  commitsOn,
  files,
  fixBranches,
  fixThese,
  half,
  harmful,
  ledger,
  proven,
  repository,
  shout,
  testFile,
  userState,
  withEdits,
} from "./support.js";

const test = testWith(bubblewrap);

test("in a suite that was already red, swapping one failure for another is a regression", async () => {
  const root = repository({ "test/red.test.js": testFile("math.js", { sum: "m.add(2, 2) === 4" }) });
  const run = await fixThese(root, [harmful]);
  expect([run.exitCode, run.status, fixBranches(root)]).toEqual([0, { add: "quarantined" }, []]);
  expect(run.reason.add).toContain('the test "test/old.test.js > one" fails');
});

test("each tier gets one try with the failure, and may not edit a test or an unrelated file", async () => {
  const edits = {
    fast: [...add.patch.edits, { file: "test/old.test.js", find: "=== 1", replace: "> 0" }],
    standard: [...add.patch.edits, ...shout.patch.edits],
    strong: add.patch.edits,
  };
  const [root, agent] = [
    repository(),
    scriptedAgent({ fixer: (job) => ({ summary: "", edits: data[job.tier] }) }, edits),
  ];
  const capped = await fixThese(root, [harmful], [...agent.flags, "--max-tier", "standard"]);
  expect(capped.reason.add).toBe(
    "The last patch was undone. The edits touch text.js, which this fix may not change. The fixer tried fast, standard.",
  );
  const run = await fixThese(root, [harmful], agent.flags);
  expect(agent.jobs().map(({ tier }) => tier)).toEqual(["fast", "standard", "strong"]);
  expect(agent.jobs()[0].prompt).toContain('the test "test/old.test.js > one" fails');
  expect(commitsOn(root, run.branch)).toEqual([["math.js", "test/add.test.js"]]);
});

test("a fixer that writes to the files it was lent is refused", async () => {
  const fixer = (job) => {
    fs.writeFileSync(`${job.cwd}/text.js`, "undeclared");
    return { summary: "", edits: data };
  };
  const agent = scriptedAgent({ fixer }, add.patch.edits);
  const run = await fixThese(repository(), [withEdits(add, breakOne)], [...agent.flags, "--max-tier", "fast"]);
  expect(run.reason.add).toContain("The fixer wrote to files that it did not declare: text.js.");
});

test("a flaky test is run again in a clean copy before it is blamed", async () => {
  // Runs leave nothing behind in a clean copy, so the count is kept in the one folder that outlives a reset.
  const flaky = `const fs = require("node:fs"), mark = process.env.XDG_CACHE_HOME + "/flaked";
require("node:test").test("flaky", () => {
  if (require("../math.js").add(1, 2) !== 3 || fs.existsSync(mark)) return;
  fs.writeFileSync(mark, "");
  throw new Error("flaked");
});\n`;
  expect((await fixThese(repository({ "test/flaky.test.js": flaky }), [add])).status).toEqual({ add: "fixed" });
});

test("a missing dependency is the environment's, and with no tests only a small fix is made", async () => {
  const root = repository({ "test/old.test.js": 'require("not-installed");\n' });
  const large = withEdits(shout, {
    file: "text.js",
    find: "toLowerCase();",
    replace: `toUpperCase();${"\nvoid 0;".repeat(30)}`,
  });
  const run = await fixThese(root, [add, large]);
  expect(run.status).toEqual({ add: "fixed", shout: "quarantined" });
  expect(run.json.fix.baseline[0]).toContain("1 failed (environment)");
  expect(run.json.run.limitations[0]).toContain("nothing else could be checked");
});

test("the docs that a fix brings up to date do not make it too large", async () => {
  const root = repository({
    "test/old.test.js": 'require("not-installed");\n',
    "a.md": "Subtracts.\n",
    "b.md": "Subtracts.\n",
  });
  const docs = ["a.md", "b.md"].map((file) => ({ file, find: "Subtracts.", replace: "Adds.\n".repeat(20) }));
  expect((await fixThese(root, [withEdits(add, ...add.patch.edits, ...docs)])).status).toEqual({ add: "fixed" });
});

test("uncommitted work is untouched, and what must not be fixed is named", async () => {
  const outside = makeFolder();
  const root = repository({ ".gitattributes": "secret.js filter=crypt\n", "secret.js": files["text.js"] });
  symlinkSync(outside, join(root, "link"));
  commitAll(root);
  writeFiles(root, { "text.js": "stashed\n" });
  git(root, "stash", "-q");
  writeFiles(root, { "text.js": `${files["text.js"]}// staged\n`, "notes.txt": "untracked" });
  git(root, "add", "text.js");
  const before = userState(root);
  const run = await fixThese(
    root,
    [
      shout,
      { ...half, status: "possible" },
      { ...half, id: "design", tags: ["design"] },
      { ...half, id: "low", severity: "low" },
      { ...half, id: "breaking", patch: { ...half.patch, kind: "breaking" } },
      proven("passes", "math.js", ["a - b", "a + b"], ["m.one() === 1", "m.one() > 0"]),
      proven("filtered", "secret.js", ["toLowerCase", "toUpperCase"], ["m.shout('a') === 'A'", "m.shout('') === ''"]),
      { ...add, proof: { ...add.proof, test: { ...add.proof.test, path: "link/add.test.js" } } },
    ],
    ["--severity", "medium"],
  );
  expect(run.reason).toEqual({
    shout: "Not fixed: its file has uncommitted changes.",
    half: "Not fixed: it is only possible.",
    design: "Not fixed: it is a matter of design.",
    low: "Not fixed: it is below --severity medium.",
    breaking: expect.stringContaining("breaking change"),
    passes: "Not fixed: its test passes on the untouched code.",
    filtered: expect.stringContaining("stored through a git filter"),
    add: "link is a symbolic link.",
  });
  expect([userState(root), readdirSync(outside), fixBranches(root)]).toEqual([before, [], []]);
});

test("a finding that an earlier fix cures is fixed by that commit", async () => {
  const root = repository();
  const twin = proven("twin", "math.js", ["a - b", "b + a"], ["m.add(2, 2) === 4", "m.add(0, 0) === 0"], {
    severity: "low",
  });
  const run = await fixThese(root, [add, half, twin]);
  expect(commitsOn(root, run.branch)).toHaveLength(2);
  expect(run.reason.twin).toContain(`in commit ${git(root, "rev-parse", `${run.branch}^`).slice(0, 7)}`);
});

test("a patch that changes an exported signature is quarantined", async () => {
  const edit = { file: "math.js", find: "(a, b) => a - b", replace: "(a, b, c) => a + b + (c ?? 0)" };
  expect((await fixThese(repository(), [withEdits(add, edit)])).reason.add).toContain("changes a public contract");
});

test("fix says what it needs without git", async () => {
  const { exitCode, stderr } = await cli(makeFolder(files), ["fix"]);
  expect([exitCode, stderr.includes("git init")]).toEqual([2, true]);
});

test("a new diagnostic is a regression, even when an old one goes", async () => {
  const lint =
    "grep -n 'a - b' math.js | sed 's/:.*/:1: minus/; s/^/math.js:/'; grep -n var math.js | sed 's/:.*/:1: no var/; s/^/math.js:/'";
  const root = repository({ "redhanded.config.json": JSON.stringify({ fix: { lint } }) });
  const run = await fixThese(root, [withEdits(add, { file: "math.js", find: "a - b;", replace: "a + b; var x;" })]);
  expect(run.reason.add).toContain("lint now reports math.js:1: no var");
});

test("a second run is turned away while the first holds the repository", async () => {
  const root = repository();
  const args = ["fix", ...ledger(add)];
  const first = startCli(root, args);
  await new Promise((resolve) => first.stderr.on("data", (text) => String(text).includes("· ") && resolve(undefined)));
  first.kill("SIGSTOP");
  const second = await cli(root, args);
  first.kill("SIGCONT");
  expect([second.exitCode, second.stderr.includes("Another run is in progress")]).toEqual([2, true]);
  expect([(await first).exitCode, fixBranches(root).length]).toEqual([0, 1]);
});
