import { chmodSync, existsSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { git, tryGit } from "../../src/repo/git.js";
import { makeFolder, makeRepository, git as plainGit, writeFiles } from "../support/folders.js";
import { snapshotOf } from "../support/snapshot.js";

afterEach(() => vi.unstubAllEnvs());

test("returns output as printed, and fails with git's message", async () => {
  const root = makeRepository({ "a.txt": "a\n" });
  expect(await git(root, ["show", "HEAD:a.txt"])).toBe("a\n");
  expect(await git(root, ["stripspace"], { input: "x  \n\n" })).toBe("x\n");
  await expect(git(root, ["show", "HEAD:b.txt"])).rejects.toThrow("path 'b.txt' does not exist");
  expect(await tryGit(root, ["show", "HEAD:b.txt"])).toBeUndefined();
});

test("git's variables come from the caller, never from the environment", async () => {
  const [root, other] = [makeRepository({ mine: "" }), makeRepository({ theirs: "" })];
  vi.stubEnv("GIT_INDEX_FILE", join(other, ".git/index"));
  expect(await git(root, ["ls-files"])).toBe("mine\n");
  expect(await git(root, ["ls-files"], { env: { GIT_INDEX_FILE: join(other, ".git/index") } })).toBe("theirs\n");
});

/** A program that only leaves a mark. */
function tripwire() {
  const folder = makeFolder();
  const [program, mark] = [join(folder, "post-commit"), join(folder, "ran")];
  writeFileSync(program, `#!/bin/sh\ntouch '${mark}'\n`);
  chmodSync(program, 0o755);
  return { folder, program, mark };
}

const commit = ["-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "-qam", "Change"];

test.each([
  { key: "core.hooksPath", args: commit },
  { key: "gpg.program", args: commit },
  { key: "core.fsmonitor", args: ["status"] },
  { key: "diff.external", args: ["diff"] },
  { key: "diff.o=dd.command", args: ["diff"] },
  { key: "diff.o=dd.textconv", args: ["log", "-p"] },
  { key: "filter.o=dd.clean", args: ["add", "a.txt"] },
  { key: "filter.o=dd.process", args: ["add", "a.txt"] },
  { key: "filter.o=dd.smudge", args: ["checkout", "--", "a.txt"] },
])("the program in $key runs under plain git, and not under ours", async ({ key, args }) => {
  const { folder, program, mark } = tripwire();
  const armed = () => {
    const root = makeRepository({ "a.txt": "a\n", ".gitattributes": "*.txt filter=o=dd diff=o=dd\n" });
    writeFiles(root, { "a.txt": "b\n" });
    plainGit(root, "config", key, key === "core.hooksPath" ? folder : program);
    if (key === "gpg.program") plainGit(root, "config", "commit.gpgSign", "true");
    return root;
  };
  const root = armed();
  await snapshotOf(root);
  await git(root, args);
  expect(existsSync(mark)).toBe(false);
  try {
    plainGit(armed(), ...args);
  } catch {
    // The tripwire is no real filter or signer, so git may well complain of it.
  }
  expect(existsSync(mark)).toBe(true);
});

test("a submodule's filter does not run", async () => {
  const { program, mark } = tripwire();
  const root = makeRepository();
  const library = makeRepository({ "a.txt": "a\n", ".gitattributes": "*.txt filter=inner\n" });
  plainGit(root, "-c", "protocol.file.allow=always", "submodule", "add", library, "lib");
  plainGit(join(root, "lib"), "config", "filter.inner.clean", program);
  writeFiles(root, { "lib/a.txt": "b\n" });
  await snapshotOf(root);
  expect(existsSync(mark)).toBe(false);
  plainGit(root, "status");
  expect(existsSync(mark)).toBe(true);
});

test("a merge uses git's own driver in place of the repository's", async () => {
  const { program, mark } = tripwire();
  const root = makeRepository({ "a.txt": "1\n2\n3\n4\n5\n", ".gitattributes": "*.txt merge=own\n" });
  plainGit(root, "config", "merge.own.driver", program);
  plainGit(root, "checkout", "-qb", "side");
  writeFiles(root, { "a.txt": "one\n2\n3\n4\n5\n" });
  plainGit(root, ...commit);
  plainGit(root, "checkout", "-q", "main");
  writeFiles(root, { "a.txt": "1\n2\n3\n4\nfive\n" });
  plainGit(root, ...commit);
  await git(root, [...commit.slice(0, 4), "merge", "side"]);
  expect(readFileSync(join(root, "a.txt"), "utf8")).toBe("one\n2\n3\n4\nfive\n");
  expect(existsSync(mark)).toBe(false);
});

test("reading leaves a stale index as it was", async () => {
  const root = makeRepository({ "a.txt": "a\n", "b.txt": "b\n" });
  utimesSync(join(root, "a.txt"), 1000, 1000);
  rmSync(join(root, "b.txt"));
  const index = readFileSync(join(root, ".git/index"));
  expect(await git(root, ["status", "--porcelain"])).toBe(" D b.txt\n");
  await git(root, ["diff"]);
  await snapshotOf(root);
  expect(readFileSync(join(root, ".git/index"))).toEqual(index);
});
