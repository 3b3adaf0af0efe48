import { spawnSync } from "node:child_process";
import fs, { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { bounds } from "../../src/contract/bounds.js";
import { UsageError } from "../../src/contract/errors.js";
import { foldersOf, prepareState } from "../../src/jobs/folders.js";
import { lastRunNumber, loadRecord } from "../../src/jobs/run-record.js";
import { loadUserConfig, rememberAgent, userConfigPath } from "../../src/jobs/user-config.js";
import { readJsonFile } from "../../src/repo/json-file.js";
import { liveOwner, thisProcess, tryLock } from "../../src/repo/lock.js";
import { writeAtomically } from "../../src/repo/stored.js";
import { makeFolder, writeFiles } from "../support/folders.js";

const deadPid = spawnSync("true").pid;
const lockOf = (pid: number) => JSON.stringify({ version: 1, ...thisProcess(), pid });

function replaceInFs(name, body) {
  const spy = vi.spyOn(fs, name).mockImplementation(body);
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
}

test("a lock works where the file system has no hard links", () => {
  replaceInFs("linkSync", () => {
    throw Object.assign(new Error("operation not permitted"), { code: "EPERM" });
  });
  const dir = makeFolder({ lock: lockOf(deadPid) });
  const lock = tryLock(join(dir, "lock"));
  expect(tryLock(join(dir, "lock"))).toMatchObject({ owner: { pid: process.pid } });
  lock.release();
  expect(readdirSync(dir)).toEqual([]);
});

test("a lock that a rival took while a dead one was being cleared stays the rival's", () => {
  const dir = makeFolder({ lock: lockOf(deadPid) });
  const link = fs.linkSync;
  replaceInFs("linkSync", (from, to) => {
    if (to.endsWith(".clearing")) writeFiles(dir, { lock: lockOf(process.pid) });
    link(from, to);
  });
  expect(tryLock(join(dir, "lock"))).toMatchObject({ owner: { pid: process.pid } });
});

test.each([
  ["names nobody", { lock: '{"version":1}' }],
  ["was being cleared by a process that died too", { lock: lockOf(deadPid), "lock.clearing": lockOf(deadPid) }],
])("a lock that %s is taken over", (_how, files) => {
  const dir = makeFolder(files);
  tryLock(join(dir, "lock"));
  expect([liveOwner(join(dir, "lock"))?.pid, readdirSync(dir)]).toEqual([process.pid, ["lock"]]);
});

test("a write clears the drafts of dead processes, and no others", () => {
  const [dead, live] = [deadPid, process.ppid].map((pid) => `.redhanded-${pid}-0123abcd.tmp`);
  const dir = makeFolder({ [dead]: "", [live]: "", "mine.tmp": "" });
  writeAtomically(join(dir, "report"), "");
  expect(readdirSync(dir).sort()).toEqual([live, "mine.tmp", "report"]);
});

test("a path that cannot even be searched is a usage error", () => {
  const loop = join(makeFolder(), "loop");
  symlinkSync(loop, loop);
  expect(() => writeAtomically(join(loop, "file"), "")).toThrow(UsageError);
});

test("state of the wrong shape reads as missing", () => {
  const dir = makeFolder({ "run.json": '{"version":1,"status":"running"}', "runs.json": '{"version":1,"runs":"7"}' });
  const folders = { cache: dir, state: dir };
  expect([loadRecord(folders), lastRunNumber(folders)]).toEqual([undefined, 0]);
});

test("without git, a damaged stamp is made up for only in the folder that we made", async () => {
  const repository = { root: makeFolder(), name: "plain", isGit: false };
  const damaged = { ".bugaudit/state.json": "", ".bugaudit/history.json": "" };
  prepareState(repository, await foldersOf(repository));
  writeFiles(repository.root, damaged);
  expect((await foldersOf(repository)).distrust).toBeUndefined();
  fs.renameSync(join(repository.root, ".bugaudit"), join(repository.root, "old"));
  writeFiles(repository.root, damaged);
  expect((await foldersOf(repository)).distrust).toBe("was not made in this folder");
});

test("a settings file that is too large or too deep is refused", () => {
  const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth);
  const dir = makeFolder({ large: "", deep: nested(500_000), deepest: nested(bounds.jsonDepth) });
  truncateSync(join(dir, "large"), bounds.settingsBytes + 1);
  for (const path of [join(dir, "large"), "/dev/zero"]) expect(() => readJsonFile(path)).toThrow("larger than 16 MB");
  expect(() => readJsonFile(join(dir, "deep"))).toThrow("nested more than 1000 deep");
  expect(readJsonFile(join(dir, "deepest"))).toHaveLength(1);
});

test.each(["// Mine.", '// Mine.\n{ "concurrency": 2, }', '{ "agent": "api" } // Mine.'])(
  "remembering the agent in %j keeps the comment, and the link to the file",
  (written) => {
    const real = join(makeFolder({ "config.json": written }), "config.json");
    mkdirSync(dirname(userConfigPath()), { recursive: true });
    symlinkSync(real, userConfigPath());
    onTestFinished(() => rmSync(userConfigPath()));
    rememberAgent("codex");
    expect([loadUserConfig().agent, lstatSync(userConfigPath()).isSymbolicLink()]).toEqual(["codex", true]);
    expect(readFileSync(real, "utf8")).toContain("// Mine.");
  },
);
