import { existsSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { changedSince, fixCommits } from "../../src/repo/history.js";
import { readText } from "../../src/repo/text.js";
import { commitAll, git, makeFolder, makeRepository, writeFiles } from "../support/folders.js";
import { snapshotOf } from "../support/snapshot.js";

/** `main` is checked out, has moved on since the fork, and has uncommitted work. */
function forked(branch: string) {
  const root = makeRepository({ "a.js": "base\n", "gone.js": "base\n", "same.js": "base\n" });
  git(root, "checkout", "-qb", branch);
  writeFiles(root, { "a.js": "branch\n", "lib/empty.js": "", "lib/new é.js": "new", "AGENTS.md": "x" });
  rmSync(join(root, "gone.js"));
  symlinkSync("a.js", join(root, "link.js"));
  commitAll(root);
  git(root, "checkout", "-q", "main");
  writeFiles(root, { "same.js": "main\n" });
  commitAll(root);
  writeFiles(root, { "a.js": "uncommitted\n" });
  return root;
}

test("reads the branch's content, and reviews what it changed since the merge base", async () => {
  const branch = "feature/$(touch${IFS}ran)";
  const root = forked(branch);
  const snapshot = await snapshotOf(root, { branch });
  expect(snapshot).toMatchObject({
    branch,
    commit: git(root, "rev-parse", branch),
    dirty: false,
    scope: `4 files changed on ${branch} since main`,
    skipped: [{ path: "AGENTS.md" }, { path: "link.js" }],
  });
  expect(snapshot.files.map(({ path, inScope }) => [path, inScope, readText(snapshot, path)])).toEqual([
    ["a.js", true, "branch\n"],
    ["lib/empty.js", true, ""],
    ["lib/new é.js", true, "new"],
    ["same.js", false, "base\n"],
  ]);
  expect([join(root, "ran"), "ran"].filter(existsSync)).toEqual([]);
});

test("paths narrow a branch, and --base and the default branch set the comparison", async () => {
  const root = forked("feature");
  const words = async (scope: object, from = root) => (await snapshotOf(from, { branch: "feature", ...scope })).scope;
  expect(await words({ paths: ["lib"] })).toBe("2 files changed on feature since main, in lib/");
  expect(await words({ base: "feature" })).toBe("0 files changed on feature since feature");
  git(root, "branch", "-m", "main", "stable");
  await expect(words({})).rejects.toMatchObject({ remedy: "Name one with --base <ref>." });
  const clone = makeFolder();
  git(clone, "clone", "-q", root, ".");
  expect(await words({}, clone)).toBe("4 files changed on feature since stable");
});

test("a scope that cannot be read is a usage error", async () => {
  const root = forked("feature");
  const unrelated = git(root, "commit-tree", "-m", "Orphan", "main^{tree}");
  const problem = (scope: object, from = root) => snapshotOf(from, scope).catch((error) => error.problem);
  expect(await problem({ branch: "--all" })).toBe("There is no branch or commit named --all.");
  expect(await problem({ branch: "feature", base: unrelated })).toContain("no commit in common");
  expect(await problem({ branch: "feature", paths: ["gone.js"] })).toBe("gone.js does not exist on feature.");
  expect(await problem({ base: "main" })).toContain("no branch was named");
  expect(await problem({ branch: "feature" }, makeFolder())).toContain("-b needs git");
});

test("a branch's snapshot is compared with that branch, not with the checkout", async () => {
  const root = forked("feature");
  const snapshot = await snapshotOf(root, { branch: "feature" });
  expect(await changedSince(snapshot)).toEqual({ files: [], headMoved: false });
  git(root, "checkout", "-qf", "feature");
  writeFiles(root, { "same.js": "later\n" });
  commitAll(root);
  expect(await changedSince(snapshot)).toEqual({ files: ["same.js"], headMoved: true });
});

test("fix commits are counted for each file, leaving out sweeps and other words", async () => {
  const root = makeRepository();
  const commit = (message: string, paths: string[]) => {
    writeFiles(root, Object.fromEntries(paths.map((path) => [path, message])));
    commitAll(root, message);
    return Number(git(root, "log", "-1", "--format=%ct"));
  };
  const first = commit("fix(cart): rounding", ["a.js", "é b.js"]);
  commit("Add a prefix and a fixture", ["a.js"]);
  commit("Fix nothing", []);
  commit("Fix lint everywhere", ["a.js", ...Array.from({ length: 40 }, (_, index) => `${index}.js`)]);
  const second = commit("Stop the crash on start", ["a.js"]);
  const repository = { root, name: "x", isGit: true };
  expect(Object.fromEntries(await fixCommits(repository, "HEAD"))).toEqual({
    "a.js": [second, first],
    "é b.js": [first],
  });
  expect((await fixCommits(repository, null)).size).toBe(0);
});
