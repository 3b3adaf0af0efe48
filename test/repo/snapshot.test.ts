import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hashContent } from "../../src/contract/hash.js";
import { changedSince } from "../../src/repo/history.js";
import { takeSnapshot } from "../../src/repo/snapshot.js";
import { readText } from "../../src/repo/text.js";
import type { Snapshot } from "../../src/repo/types.js";
import { commitAll, git, makeFolder, makeRepository, writeFiles } from "../support/folders.js";
import { snapshotOf } from "../support/snapshot.js";

const code = "export const a = 1;\n";
const everything = { paths: [], exclude: [], tier1: [], outputs: [] };
const filesNamed = (...paths: string[]) => Object.fromEntries(paths.map((path) => [path, code]));
const inScope = ({ files }: Snapshot) => files.filter((file) => file.inScope).map(({ path }) => path);
const reasons = ({ skipped }: Snapshot) => Object.fromEntries(skipped.map(({ path, reason }) => [path, reason]));
const copied = ({ dir }: Snapshot) =>
  readdirSync(dir, { recursive: true, encoding: "utf8" })
    .filter((path) => !statSync(join(dir, path)).isDirectory())
    .sort();

describe.each([
  { kind: "a work tree", make: makeRepository },
  { kind: "a plain folder", make: makeFolder },
])("$kind", ({ make }) => {
  test("lists awkward file names", async () => {
    const names = ["-rf.js", "...", "a b.js", "q\"u'o.js", "new\nline.js", "tab\t.js", "$(x).js", "价格/é.js"].sort();
    const snapshot = await snapshotOf(make(filesNamed(...names)));
    expect([inScope(snapshot), copied(snapshot)]).toEqual([names, names]);
  });

  test("copies bytes and the executable bit, and a later save does not reach the copy", async () => {
    const wide = Buffer.from("\uFEFFa\r\nb\r\n", "utf16le");
    const root = make({ "run.sh": "true\n", "wide.js": wide });
    chmodSync(join(root, "run.sh"), 0o755);
    const snapshot = await snapshotOf(root);
    writeFiles(root, { "wide.js": "saved\n" });
    expect(readFileSync(join(snapshot.dir, "wide.js"))).toEqual(wide);
    expect(readText(snapshot, "wide.js")).toBe("a\nb\n");
    expect(snapshot.files[1]).toMatchObject({ hash: hashContent(wide), bytes: 14, lines: 2 });
    expect(copied(snapshot).map((path) => statSync(join(snapshot.dir, path)).mode & 0o100)).toEqual([0o100, 0]);
    expect(await changedSince(snapshot)).toEqual({ files: ["wide.js"], headMoved: false });
  });

  test("honours nested .gitignore files, and leaves out installed dependencies", async () => {
    const root = make({ ".gitignore": "*.log\n/out/\n", "pkg/.gitignore": "!keep.log\nlocal.js\n" });
    writeFiles(root, filesNamed("a.log", "out/a.js", "local.js", "pkg/out/a.js", "pkg/keep.log", "pkg/local.js"));
    writeFiles(root, filesNamed("pkg/node_modules/x/node_modules/y/a.js", "py/pyvenv.cfg", "py/lib/a.py"));
    const snapshot = await snapshotOf(root);
    expect(copied(snapshot)).toEqual([".gitignore", "local.js", "pkg/.gitignore", "pkg/keep.log", "pkg/out/a.js"]);
    expect(Object.keys(reasons(snapshot))).toEqual(["pkg/node_modules", "py"]);
  });

  test("skips what is not worth reading, with the reason", async () => {
    const root = make({ "logo.png": Buffer.alloc(40), "yarn.lock": "x\n", "bundle.js": "var a=b(c);".repeat(500) });
    writeFiles(root, { "huge.bin": "", "rows.csv": "1,2\n".repeat(300_000) });
    truncateSync(join(root, "huge.bin"), 200 * 1024 * 1024);
    const snapshot = await snapshotOf(root);
    expect(reasons(snapshot)).toEqual({
      "bundle.js": "minified",
      "huge.bin": "too large (200.0 MB)",
      "logo.png": "binary",
      "rows.csv": "too large (1.1 MB)",
      "yarn.lock": "lock file",
    });
    expect(copied(snapshot)).toEqual(["bundle.js", "logo.png", "rows.csv", "yarn.lock"]);
    expect(inScope(await snapshotOf(root, { paths: ["bundle.js"] }))).toEqual(["bundle.js"]);
  });

  test("never copies agent configuration or credentials, even when they are named", async () => {
    const key = `${["-----BEGIN", "PRIVATE", "KEY-----"].join(" ")}\\n${"A".repeat(64)}`;
    const withheld = {
      ...filesNamed(".claude/settings.json", ".mcp.json", "CLAUDE.md", "pkg/AGENTS.md", "pkg/.codex/config.toml"),
      ...filesNamed("opencode.json", ".env", "api/.env.production", "deploy/id_rsa"),
      "account.json": `{"private_key": "${key}"}`,
      ".npmrc": `//registry.example/:${"_auth"}Token=abc\n`,
    };
    const kept = { ".env.example": "KEY=\n", "pkg/.npmrc": "_authToken=${TOKEN}\n", "sign.js": `key = "${key}"` };
    const root = make({ ...withheld, ...kept });
    const snapshot = await snapshotOf(root);
    expect(copied(snapshot)).toEqual(Object.keys(kept));
    expect(Object.keys(reasons(snapshot))).toEqual(Object.keys(withheld).sort());
    const named = await snapshotOf(root, { paths: [".env"] });
    expect([copied(named), reasons(named)]).toEqual([Object.keys(kept), { ".env": "may hold credentials" }]);
  });

  test("writing the report changes nothing", async () => {
    const root = make({ "a.js": code });
    const before = await snapshotOf(root, { outputs: ["out/bugs.html"] });
    writeFiles(root, filesNamed("BUG_REPORT.md", ".bugaudit/findings.jsonl", "out/bugs.html"));
    const after = await snapshotOf(root, { outputs: ["out/bugs.html"] });
    expect({ ...after, dir: "" }).toEqual({ ...before, dir: "", dirty: false });
  });

  test("follows no link, and stays out of a nested clone", async () => {
    const root = make({ "a.js": code });
    symlinkSync(".", join(root, "loop"));
    symlinkSync(makeFolder({ "outside.js": code }), join(root, "out"));
    git(root, "clone", "-q", makeRepository({ "b.js": code }), "vendor/clone");
    const snapshot = await snapshotOf(root);
    expect(copied(snapshot)).toEqual(["a.js"]);
    expect(reasons(snapshot)).toEqual({
      loop: "symbolic link, not followed",
      out: "symbolic link, not followed",
      "vendor/clone": "a separate repository",
    });
  });

  test("a named path is reviewed even if ignored, and the rest is context", async () => {
    const root = make({ ".gitignore": "dist/\n*.tmp.js\n", ...filesNamed("src/a.js", "src2/b.js"), "x.lock": "" });
    writeFiles(root, { "dist/a.js": `// @generated\n${code}`, "src/scratch.tmp.js": code });
    const snapshot = await snapshotOf(root, { paths: ["src", "dist"] });
    expect(snapshot).toMatchObject({ scope: "src/, dist/", skipped: [] });
    expect(snapshot.files.map((file) => [file.path, file.inScope, file.tier])).toEqual([
      [".gitignore", false, 3],
      ["dist/a.js", true, 2],
      ["src/a.js", true, 2],
      ["src2/b.js", false, 2],
    ]);
  });

  test("excluded files are listed, unless they are named", async () => {
    const root = make(filesNamed("a.js", "lib/old/b.js", "lib/c.gen.js"));
    const exclude = ["lib/old/", "*.gen.js"];
    const snapshot = await snapshotOf(root, { exclude });
    expect([inScope(snapshot), Object.keys(reasons(snapshot))]).toEqual([["a.js"], ["lib/c.gen.js", "lib/old/b.js"]]);
    expect(inScope(await snapshotOf(root, { exclude, paths: ["lib"] }))).toEqual([]);
    expect(inScope(await snapshotOf(root, { exclude, paths: ["lib/old"] }))).toEqual(["lib/old/b.js"]);
  });
});

test("a pipe in a plain folder is not opened", async () => {
  const root = makeFolder();
  execFileSync("mkfifo", [join(root, "pipe")]);
  expect(reasons(await snapshotOf(root))).toEqual({ pipe: "not a regular file" });
});

test("the id depends on content and scope, not on the place", async () => {
  const { id } = await snapshotOf({ "a.js": code });
  expect((await snapshotOf(makeRepository({ "a.js": code }))).id).toBe(id);
  expect((await snapshotOf({ "a.js": `${code}\n` })).id).not.toBe(id);
  expect((await snapshotOf({ "a.js": code }, { paths: ["a.js"] })).id).not.toBe(id);
});

test("a copy is shared by runs at once, reused, and rebuilt if it has lost a file", async () => {
  const root = makeRepository({ "a.js": code });
  const store = join(root, "store");
  const take = () => takeSnapshot({ root, name: "x", isGit: true }, everything, store);
  const [first, second] = await Promise.all([take(), take()]);
  expect([second, readdirSync(store)]).toEqual([first, [first.id]]);
  const { ino } = statSync(first.dir);
  expect([await take(), statSync(first.dir).ino]).toEqual([first, ino]);
  rmSync(join(first.dir, "a.js"));
  expect(copied(await take())).toEqual(["a.js"]);
});

test("a file saved while the snapshot is taken is described as it was copied", async () => {
  const root = makeFolder(filesNamed(...Array.from({ length: 600 }, (_, index) => `f${index}.js`)));
  let saves = 0;
  let pending = setImmediate(function save() {
    writeFiles(root, { "f599.js": "save();\n".repeat(++saves) });
    pending = setImmediate(save);
  });
  const snapshot = await snapshotOf(root).finally(() => clearImmediate(pending));
  const bytes = readFileSync(join(snapshot.dir, "f599.js"));
  expect(snapshot.files.find(({ path }) => path === "f599.js")).toMatchObject({
    hash: hashContent(bytes),
    lines: bytes.length / "save();\n".length,
  });
});

describe("git's states", () => {
  test("clean, then dirty, then moved on", async () => {
    const root = makeRepository(filesNamed("a.js", "gone.js"));
    const clean = await snapshotOf(root);
    expect(clean).toMatchObject({ commit: git(root, "rev-parse", "HEAD"), branch: "main", dirty: false });
    rmSync(join(root, "gone.js"));
    writeFiles(root, filesNamed("new.js"));
    const dirty = await snapshotOf(root);
    expect([dirty.dirty, inScope(dirty), dirty.skipped]).toEqual([true, ["a.js", "new.js"], []]);
    commitAll(root);
    expect(await changedSince(clean)).toEqual({ files: ["gone.js"], headMoved: true });
  });

  test("no commits", async () => {
    const root = makeFolder({ "a.js": code });
    git(root, "init", "-q", "-b", "main");
    const snapshot = await snapshotOf(root);
    expect([snapshot.commit, snapshot.branch, inScope(snapshot)]).toEqual([null, "main", ["a.js"]]);
    expect(await changedSince(snapshot)).toEqual({ files: [], headMoved: false });
  });

  test("a rebase stopped at a conflict, with HEAD detached", async () => {
    const root = makeRepository({ "a.js": "0\n" });
    for (const branch of ["one", "two"]) {
      git(root, "checkout", "-qb", branch, "main");
      writeFiles(root, { "a.js": `${branch}\n` });
      commitAll(root);
    }
    expect(() => git(root, "rebase", "one")).toThrow();
    const snapshot = await snapshotOf(root);
    expect([snapshot.branch, snapshot.dirty, inScope(snapshot)]).toEqual([null, true, ["a.js"]]);
  });

  test("a tracked folder that became a link is not read through it", async () => {
    const root = makeRepository({ "lib/a.js": code });
    rmSync(join(root, "lib"), { recursive: true });
    symlinkSync(makeFolder({ "a.js": "outside" }), join(root, "lib"));
    expect(copied(await snapshotOf(root))).toEqual([]);
  });

  test("a nested worktree, and a sparse checkout", async () => {
    const root = makeRepository(filesNamed("a/a.js", "b/b.js"));
    git(root, "worktree", "add", "-q", "trees/side");
    git(root, "sparse-checkout", "set", "a");
    const snapshot = await snapshotOf(root);
    expect([snapshot.dirty, inScope(snapshot)]).toEqual([false, ["a/a.js"]]);
    expect(reasons(snapshot)).toEqual({
      "b/b.js": "outside the sparse checkout",
      "trees/side": "a separate repository",
    });
    expect(inScope(await snapshotOf(join(root, "trees/side")))).toEqual(["a/a.js", "b/b.js"]);
  });

  test("a submodule is context when checked out, and absent when not", async () => {
    const root = makeRepository();
    git(root, "-c", "protocol.file.allow=always", "submodule", "add", makeRepository({ "a.js": code }), "lib");
    commitAll(root);
    const present = await snapshotOf(root);
    expect([copied(present), inScope(present), present.absent]).toEqual([
      [".gitmodules", "lib/a.js"],
      [".gitmodules"],
      [],
    ]);
    git(root, "submodule", "deinit", "lib");
    expect((await snapshotOf(root)).absent).toEqual(["lib"]);
  });
});
