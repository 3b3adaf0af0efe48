import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hashContent } from "../../src/contract/hash.js";
import { cli, hunted } from "../support/cli.js";
import { git, makeFolder, makeRepository } from "../support/folders.js";

const header = 'const { test } = require("node:test");\nconst assert = require("node:assert");\n';

/** A node:test file with one test for each named expression, over the module `m`. */
export function testFile(module: string, tests: Record<string, string>) {
  const cases = Object.entries(tests).map(([name, truth]) => `test("${name}", () => assert.ok(${truth}));\n`);
  return `${header}const m = require("../${module}");\n${cases.join("")}`;
}

export const files = {
  "package.json": JSON.stringify({ name: "shop", scripts: { test: "node --test test/" } }),
  "math.js": "exports.add = (a, b) => a - b;\n\nexports.half = (n) => n / 3;\n\nexports.one = () => 1;\n",
  "text.js": "exports.shout = (s) => s.toLowerCase();\n",
  "test/old.test.js": testFile("math.js", { one: "m.one() === 1" }),
};

export function repository(more: Record<string, string | Uint8Array> = {}) {
  return makeRepository({ ...files, ...more });
}

/** A proven finding whose patch turns `find` into `replace`. */
export function proven(id: string, file: string, [find, replace]: string[], [failing, control]: string[], more = {}) {
  const source = testFile(file, { failing, control });
  const test = { path: `test/${id}.test.js`, source, runner: "node-test", failing: "failing", control: "control" };
  return {
    ...hunted(file, 1, find),
    id,
    tags: [],
    source: "hunter",
    status: "proven",
    proof: { test, expectation: "Its name says so.", red: "", green: "", reached: "yes" },
    patch: { kind: "code", edits: [{ file, find, replace }], diff: "" },
    ...more,
  };
}

export const add = proven("add", "math.js", ["a - b", "a + b"], ["m.add(1, 2) === 3", "m.add(1, 0) === 1"]);
export const half = proven("half", "math.js", ["n / 3", "n / 2"], ["m.half(4) === 2", "m.half(0) === 0"], {
  severity: "medium",
});
export const shout = proven(
  "shout",
  "text.js",
  ["toLowerCase", "toUpperCase"],
  ["m.shout('a') === 'A'", "m.shout('') === ''"],
);

export function withEdits(finding, ...edits: object[]) {
  return { ...finding, patch: { ...finding.patch, edits } };
}

export const breakOne = { file: "math.js", find: "() => 1", replace: "() => 2" };
/** Cures its bug and breaks the old test. */
export const harmful = withEdits(add, ...add.patch.edits, breakOne);

export function ledger(...findings: object[]) {
  const path = join(makeFolder(), "findings.jsonl");
  writeFileSync(path, findings.map((finding) => `${JSON.stringify(finding)}\n`).join(""));
  return ["--from-ledger", path];
}

/** Runs `fix` on these findings. `status` and `reason` are by id. */
export async function fixThese(root: string, findings: object[], flags: string[] = []) {
  return read(await cli(root, ["fix", ...ledger(...findings), ...flags]));
}

export function read(run) {
  if (!run.json) throw new Error(`fix exited ${run.exitCode}: ${run.stderr}`);
  const each = (field: string) => Object.fromEntries(run.json.findings.map((finding) => [finding.id, finding[field]]));
  return { ...run, branch: run.json.branch, status: each("status"), reason: each("reason") };
}

export function fixBranches(root: string) {
  return git(root, "branch", "--list", "--format=%(refname:short)", "redhanded/*").split("\n").filter(Boolean);
}

/** The files of each commit on a branch, oldest first. */
export function commitsOn(root: string, branch: string) {
  const commits = git(root, "rev-list", "--reverse", `main..${branch}`).split("\n");
  return commits.map((commit) => git(root, "show", "--name-only", "--format=", commit).split("\n"));
}

/** Every byte of the user's files and index, with HEAD and the stash. */
export function userState(root: string) {
  const paths = readdirSync(root, { recursive: true, encoding: "utf8" })
    .filter((path) => !/^\.(git|bugaudit)(\/|$)/.test(path) && statSync(join(root, path)).isFile())
    .concat(".git/index", ".git/HEAD", ".git/config");
  return {
    files: Object.fromEntries(paths.map((path) => [path, hashContent(readFileSync(join(root, path)))])),
    head: git(root, "rev-parse", "HEAD"),
    stash: git(root, "stash", "list", "--format=%H"),
  };
}
