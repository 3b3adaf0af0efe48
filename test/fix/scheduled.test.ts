import { existsSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cleanup } from "../../src/fix/cleanup.js";
import { checkoutOf } from "../../src/fix/git-reads.js";
import { addWorktree } from "../../src/fix/git-writes.js";
import { prepare } from "../../src/fix/prepare.js";
import { git as runGit } from "../../src/repo/git.js";
import { cli } from "../support/cli.js";
import { commitAll, git, makeFolder, makeRepository, writeFiles } from "../support/folders.js";
import { bubblewrap, testWith } from "../support/needs.js";
import { add, fixBranches, fixThese, read, repository, shout, testFile, userState } from "./support.js";

function idle(root: string, file: string, content: string) {
  writeFiles(root, { [file]: content });
  utimesSync(join(root, file), 1e9, 1e9);
}

test("prepare commits only idle work, and never on a protected branch", async () => {
  const cwd = repository({ ".gitattributes": "*.bin filter=lfs\n" });
  expect((await prepare({ cwd })).outcome).toBe("clean");
  writeFiles(cwd, { "text.js": "new\n" });
  expect((await cli(cwd, ["prepare"])).exitCode).toBe(10);
  idle(cwd, "text.js", "staged\n");
  expect((await prepare({ cwd })).reason).toBe("main is protected, so its work is yours to commit.");
  git(cwd, "switch", "-qc", "feature");
  git(cwd, "add", "text.js");
  idle(cwd, "text.js", "edited again\n");
  expect((await prepare({ cwd })).reason).toBe("A commit would lose the staged version of text.js.");
  git(cwd, "add", "text.js");
  expect((await prepare({ cwd })).reason).toBe("Committed 1 file on feature.");
  expect(git(cwd, "status", "--porcelain")).toBe("");
  idle(cwd, "model.bin", "large");
  await expect(prepare({ cwd })).rejects.toThrow("through a filter");
});

test("cleanup lists abandoned branches, and deletes only what it was told to", async () => {
  const cwd = repository();
  const [old, fresh] = ["redhanded/fix-20010101-000000", "redhanded/fix-20990101-000000"];
  const env = { GIT_COMMITTER_DATE: "2001-01-01T00:00:00Z" };
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  git(
    cwd,
    "branch",
    old,
    (await runGit(cwd, [...identity, "commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "Old"], { env })).trim(),
  );
  git(cwd, "branch", fresh);
  const outcomes = async (options: object) =>
    (await cleanup({ cwd, into: "main", ...options })).branches.map(({ outcome }) => outcome);
  expect(await outcomes({})).toEqual(["abandoned", "kept"]);
  expect(await outcomes({ policy: "merge", branch: old })).toEqual(["refused", "merged"]);
  git(cwd, "branch", fresh);
  expect(await outcomes({ policy: "discard", prune: true })).toEqual(["pruned", "discarded"]);
  expect(fixBranches(cwd)).toEqual([]);
});

testWith(bubblewrap)("cleanup merges only what passes again after the merge", async () => {
  const root = repository();
  await fixThese(root, [add]);
  const merge = () => cli(root, ["cleanup", "--into", "main", "--policy", "merge"]);
  writeFiles(root, { "test/pin.test.js": testFile("math.js", { pin: "m.add(1, 2) === -1" }) });
  commitAll(root);
  const before = userState(root);
  const refused = await merge();
  expect([refused.exitCode, refused.json.branches[0].reason]).toEqual([
    3,
    'Merged into main, the test "test/pin.test.js > pin" fails.',
  ]);
  expect(userState(root)).toEqual(before);
  git(root, "rm", "-q", "test/pin.test.js");
  commitAll(root);
  expect((await merge()).json.branches[0].outcome).toBe("merged");
  expect([fixBranches(root), git(root, "status", "--porcelain"), git(root, "grep", "-c", "a + b")]).toEqual([
    [],
    "",
    "math.js:1",
  ]);
});

test("prepare defers to a file that was taken out of the index, and to a secret in an agent's folder", async () => {
  const cwd = repository();
  git(cwd, "switch", "-qc", "feature");
  git(cwd, "rm", "-q", "--cached", "text.js");
  idle(cwd, "text.js", "kept\n");
  expect((await prepare({ cwd })).reason).toBe("A commit would lose the staged version of text.js.");
  idle(cwd, ".gitignore", "text.js\n");
  idle(cwd, ".gemini/.env", "A=1\n");
  expect((await prepare({ cwd })).reason).toContain("credentials, dependencies or another repository: .gemini/.env.");
  rmSync(join(cwd, ".gemini"), { recursive: true });
  rmSync(join(cwd, "test"), { recursive: true });
  idle(cwd, "test", "now a file\n");
  utimesSync(cwd, 1e9, 1e9);
  await prepare({ cwd });
  expect(git(cwd, "ls-tree", "-r", "--name-only", "HEAD")).toBe(".gitignore\nmath.js\npackage.json\ntest");
});

test("no filter runs from a submodule, or from settings that only a new worktree includes", async () => {
  const mark = join(makeFolder(), "ran");
  const filter = `[filter "mark"]\nclean = "touch '${mark}'; cat"\nsmudge = "touch '${mark}'; cat"\n`;
  const settings = join(makeFolder({ filter }), "filter");
  const attributes = { ".gitattributes": "*.txt filter=mark\n", "a.txt": "a" };
  const cwd = repository(attributes);
  git(cwd, "clone", "-q", makeRepository(attributes), "inner");
  git(cwd, "switch", "-qc", "feature");
  commitAll(cwd);
  git(join(cwd, "inner"), "config", "include.path", settings);
  git(cwd, "config", "includeIf.gitdir:**/worktrees/**.path", settings);
  idle(cwd, "inner/a.txt", "b");
  idle(cwd, "text.js", "idle\n");
  const dir = join(makeFolder(), "ours");
  await addWorktree(cwd, dir, "HEAD");
  const { outcome } = await prepare({ cwd });
  expect([outcome, existsSync(join(dir, "a.txt")), existsSync(mark)]).toEqual(["committed", true, false]);
});

test("a branch that another worktree is rebasing counts as checked out there", async () => {
  const [cwd, other] = [repository(), makeFolder()];
  git(cwd, "worktree", "add", "-q", "-b", "nightly", other);
  commitAll(other);
  git(other, "-c", "sequence.editor=echo break >", "rebase", "-qi", "HEAD^");
  expect([await checkoutOf(cwd, "nightly"), await checkoutOf(cwd, "other")]).toEqual([other, undefined]);
});

test("cleanup lists a branch of integrations, and deletes it only by name", async () => {
  const [cwd, branch] = [repository(), "redhanded/integrations-20010101-000000"];
  git(cwd, "branch", branch);
  const outcome = async (options: object) => (await cleanup({ cwd, into: "main", ...options })).branches[0].outcome;
  for (const policy of ["merge", "discard"]) expect(await outcome({ policy, prune: true })).toBe("kept");
  expect([await outcome({ policy: "discard", branch }), fixBranches(cwd)]).toEqual(["discarded", []]);
});

testWith(bubblewrap)("a run that a limit stopped can be resumed after a merge", async () => {
  const root = repository();
  await fixThese(root, [add, shout], ["--max-fixes", "1"]);
  expect((await cleanup({ cwd: root, into: "main", policy: "merge" })).branches[0].outcome).toBe("merged");
  expect(read(await cli(root, ["resume"])).json.run.stoppedBy).toBe("--max-fixes 1 was reached");
});
