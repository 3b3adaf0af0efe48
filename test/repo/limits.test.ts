import { chmodSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { bounds } from "../../src/contract/bounds.js";
import { applyEdits } from "../../src/repo/edits.js";
import { git as guardedGit } from "../../src/repo/git.js";
import { pinRemote } from "../../src/repo/remote.js";
import { readText } from "../../src/repo/text.js";
import { commitAll, git, makeFolder, makeRepository, writeFiles } from "../support/folders.js";
import { snapshotOf } from "../support/snapshot.js";

const { files: mostFiles } = bounds;
afterEach(() => {
  Object.assign(bounds, { files: mostFiles });
  vi.unstubAllEnvs();
});

/** Commits entries that no work tree has to hold, on a new branch `side`. */
function branchWith(root: string, paths: string[]) {
  const blob = git(root, "rev-parse", "HEAD:a.js");
  for (const path of paths) git(root, "update-index", "--add", "--cacheinfo", `100644,${blob},${path}`);
  git(root, "branch", "side", git(root, "commit-tree", "-p", "HEAD", "-m", "Side", git(root, "write-tree")));
}

test("too many files are refused, in a folder, a work tree and a branch", async () => {
  const files = { "a.js": "", "b.js": "", "c.js": "" };
  const root = makeRepository(files);
  Object.assign(bounds, { files: 3 });
  expect((await snapshotOf(root)).files).toHaveLength(3);
  Object.assign(bounds, { files: 2 });
  for (const take of [() => snapshotOf(files), () => snapshotOf(root), () => snapshotOf(root, { branch: "main" })]) {
    await expect(take()).rejects.toMatchObject({
      problem: expect.stringContaining("has more than 2 files"),
      remedy: expect.stringContaining("sparse-checkout"),
    });
  }
});

test("a path that could not be copied is skipped by name", async () => {
  const reasons = {
    [`${"d/".repeat(501)}a.js`]: "nested more than 500 folders deep",
    [`${`${"l".repeat(199)}/`.repeat(20)}a.js`]: "its path is over 3800 bytes",
    [`${"n".repeat(256)}.js`]: "a name in its path is over 255 bytes",
  };
  const root = makeRepository({ "a.js": "" });
  branchWith(root, Object.keys(reasons));
  const { skipped } = await snapshotOf(root, { branch: "side" });
  expect(Object.fromEntries(skipped.map(({ path, reason }) => [path, reason]))).toEqual(reasons);
  expect((await snapshotOf({ [`${"d/".repeat(510)}a.js`]: "" })).skipped).toEqual([
    { path: `${"d/".repeat(501)}d`, reason: "nested more than 500 folders deep" },
  ]);
});

test("a branch whose content a partial clone lacks is a usage error", async () => {
  const origin = makeRepository({ "a.js": "main\n" });
  git(origin, "config", "uploadpack.allowFilter", "true");
  git(origin, "checkout", "-qb", "side");
  writeFiles(origin, { "a.js": "side\n" });
  commitAll(origin);
  const clone = makeFolder();
  git(clone, "clone", "-q", "-b", "main", "--filter=blob:none", `file://${origin}`, ".");
  await expect(snapshotOf(clone, { branch: "side" })).rejects.toMatchObject({
    problem: expect.stringContaining("Git does not have all the content of side"),
  });
});

test("a branch wins over a tag of its name, and an annotated tag pins its commit", async () => {
  const root = makeRepository({ "a.js": "main\n" });
  git(root, "tag", "-am", "Release", "v1");
  git(root, "checkout", "-qb", "v1");
  writeFiles(root, { "a.js": "branch\n" });
  commitAll(root);
  expect(readText(await snapshotOf(root, { branch: "v1" }), "a.js")).toBe("branch\n");
  expect((await pinRemote(root, "refs/tags/v1")).commit).toBe(git(root, "rev-parse", "main"));
});

test.skipIf(process.platform === "win32")("a git that ignores settings in the environment is refused", async () => {
  const root = makeRepository();
  const bin = makeFolder({ git: `#!/bin/sh\nunset GIT_CONFIG_COUNT\nPATH='${process.env.PATH}' exec git "$@"\n` });
  chmodSync(join(bin, "git"), 0o755);
  vi.stubEnv("PATH", `${bin}:${process.env.PATH}`);
  await expect(guardedGit(root, ["status"])).rejects.toMatchObject({ remedy: "Install git 2.31 or later." });
});

test("edits too large to diff are refused", async () => {
  const edit = { file: "a.js", find: "a", replace: "b\n".repeat(20_000) };
  expect(await applyEdits([edit], async () => Buffer.from("a"))).toMatchObject({
    reason: expect.stringContaining("over 20000 lines"),
  });
});
