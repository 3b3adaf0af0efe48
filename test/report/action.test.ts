import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import type { Finding } from "../../src/contract/finding.js";
import { renderReport } from "../../src/report/index.js";
import { cliPath } from "../support/cli.js";
import { commitAll, git, makeFolder, makeRepository, projectRoot, writeFiles } from "../support/folders.js";
import { program, testWith } from "../support/needs.js";
import { finding, result } from "./samples.js";

const read = (...path: string[]) => readFileSync(join(...path), "utf8");
const lines = Array.from({ length: 30 }, (_, index) => `line(${index + 1});\n`);
const edited = lines.with(9, "broken();\n");
const at = (line: number, changes: Partial<Finding> = {}) =>
  finding({ id: `at${line}`, file: "a.js", startLine: line, endLine: line, title: `Bug at ${line}`, ...changes });
const scriptedCli = `const fs = require("fs"), args = process.argv.slice(2);
fs.writeFileSync(__dirname + "/args", JSON.stringify(args));
fs.copyFileSync(__dirname + "/sarif", args[args.indexOf("--out") + 1]);
console.log(fs.readFileSync(__dirname + "/result", "utf8"));
process.exitCode = Number(process.env.EXIT ?? 0);`;

function pullRequest(files: Record<string, string>) {
  const root = makeRepository({ "a.js": lines.join("") });
  const temp = makeFolder({ "cli.cjs": scriptedCli });
  const base = git(root, "rev-parse", "HEAD");
  const push = (changes: Record<string, string>) => {
    writeFiles(root, changes);
    commitAll(root);
  };
  push(files);
  async function run(findings: Finding[], env: Record<string, string> = {}, script = "audit") {
    const audit = result({ findings, status: env.EXIT === "3" ? "partial" : "complete" });
    const pull_request = { base: { sha: env.BASE ?? base }, head: { sha: git(root, "rev-parse", "HEAD") } };
    const event = JSON.stringify({ pull_request, repository: { private: env.PRIVATE === "true" } });
    writeFiles(temp, {
      event,
      result: JSON.stringify(audit),
      sarif: await renderReport("sarif", audit),
      out: "",
      summary: "",
    });
    const cli = env.CLI ?? join(temp, "cli.cjs");
    const ran = spawnSync(process.execPath, [join(projectRoot, `action/${script}.mjs`), cli], {
      cwd: root,
      encoding: "utf8",
      env: {
        ...process.env,
        GITHUB_EVENT_NAME: "pull_request",
        GITHUB_EVENT_PATH: join(temp, "event"),
        GITHUB_OUTPUT: join(temp, "out"),
        GITHUB_STEP_SUMMARY: join(temp, "summary"),
        RUNNER_TEMP: temp,
        INPUT_AGENT: "api",
        INPUT_FAIL_ON: "high",
        INPUT_FAIL_ON_PARTIAL: "false",
        INPUT_UPLOAD_SECURITY: "auto",
        ...env,
      },
    });
    expect(ran.stderr).toBe("");
    return { exit: ran.status, log: ran.stdout, out: read(temp, "out"), summary: read(temp, "summary") };
  }
  return { root, temp, push, run };
}

test("with the real CLI, a new syntax error fails the check until it is mended", async () => {
  const { push, run } = pullRequest({ "b.js": "export const b = (1;\n" });
  const real = { CLI: cliPath, INPUT_AGENT: "none" };
  expect(await run([], real)).toMatchObject({ exit: 1, summary: expect.stringContaining("b.js:1") });
  push({ "b.js": "export const b = 1;\n" });
  expect((await run([], real)).exit).toBe(0);
});

test("only upheld bugs in changed lines, at or above the severity, fail the check", async () => {
  const { run } = pullRequest({ "a.js": edited.join(""), ".gitattributes": "*.js -diff\n" });
  const lesser = [at(11), at(10, { id: "m", severity: "medium" }), at(10, { id: "p", status: "possible" })];
  expect((await run([...lesser, at(10, { id: "d", tags: ["design"] })])).exit).toBe(0);
  const failed = await run([...lesser, at(10, { history: "open" })]);
  expect(failed).toMatchObject({ exit: 1, out: expect.stringContaining("blocking=1\n") });
  expect(failed.summary).toContain("### 1. [High] Bug at 10 - a.js:10");
  expect((await run([at(10)], { INPUT_FAIL_ON: "never" })).exit).toBe(0);
});

test.each([
  ["a deleted guard", { "a.js": lines.toSpliced(9, 1).join("") }, at(11), 1],
  ["a distant deletion", { "a.js": lines.toSpliced(9, 1).join("") }, at(20), 0],
  ["a new file", { "é b.js": "x\n" }, at(1, { file: "é b.js" }), 1],
  ["a changed promise", { "a.js": edited.join("") }, at(25, { promise: { file: "a.js", line: 10, quote: "" } }), 1],
  ["moved lines", { "a.js": [...lines.slice(2), ...lines.slice(0, 2)].join("") }, at(30), 0],
])("what is new: %s", async (_, files, bug, exit) => {
  expect((await pullRequest(files).run([bug])).exit).toBe(exit);
});

test("a renamed file's old bugs are not new", async () => {
  const { root, push, run } = pullRequest({});
  git(root, "mv", "a.js", "b.js");
  push({ "b.js": edited.join("") });
  expect((await run([at(20, { file: "b.js" })])).exit).toBe(0);
  expect((await run([at(10, { file: "b.js" })])).exit).toBe(1);
});

test("a red check stays red when a model forgets or relents, until the code changes", async () => {
  const { push, run } = pullRequest({ "a.js": edited.join("") });
  expect((await run([at(10)])).exit).toBe(1);
  expect((await run([at(10, { severity: "low" })])).exit).toBe(1);
  push({ "a.js": `// A comment.\n${edited.join("")}` });
  expect((await run([])).exit).toBe(1);
  push({ "a.js": lines.with(9, "mended();\n").join("") });
  expect((await run([])).exit).toBe(0);
});

test("the summary's entry dismisses a remembered bug", async () => {
  const { push, run } = pullRequest({ "a.js": edited.join("") });
  const { summary } = await run([at(10)]);
  push({ "redhanded.dismissed.json": /```json\n([^`]+)```/.exec(summary)[1] });
  expect((await run([])).exit).toBe(0);
});

test("a security finding fails the check and is shown nowhere public", async () => {
  const { temp, run } = pullRequest({ "a.js": edited.join("") });
  const bugs = [at(10, { tags: ["security"] }), at(20, { tags: ["security"] })];
  const { exit, log, summary } = await run(bugs);
  expect(exit).toBe(1);
  expect(summary).toContain("2 security findings withheld");
  expect(log + summary + read(temp, "redhanded.sarif")).not.toMatch(/Bug at|a\.js|percent/);
  await run(bugs, { PRIVATE: "true" });
  expect(JSON.parse(read(temp, "redhanded.sarif")).runs[0].results).toHaveLength(2);
});

test("inputs stay text, and an audit that did not finish is never silent", async () => {
  const { temp, run } = pullRequest({});
  const partial = await run([], { EXIT: "3", INPUT_MODEL: "a $(b) c" });
  expect(partial).toMatchObject({ exit: 0, log: expect.stringContaining("::warning::The audit is partial.") });
  expect(JSON.parse(read(temp, "args")).slice(5, 8)).toEqual(["--agent=api", "--model=a $(b) c", "--format"]);
  expect((await run([], { EXIT: "3", INPUT_FAIL_ON_PARTIAL: "true" })).exit).toBe(3);
  expect((await run([], { EXIT: "4" })).exit).toBe(2);
  expect((await run([], { INPUT_FAIL_ON: "hihg" })).log).toContain("Use one of: critical, high, medium, low, never.");
});

test("the checkout is checked, and a committed .bugaudit is not cached", async () => {
  const { push, run } = pullRequest({});
  expect((await run([], {}, "prepare")).out).toBe("cache-state=true\n");
  expect((await run([], { BASE: "1".repeat(40) }, "prepare")).log).toContain("fetch-depth: 0");
  expect((await run([], { GITHUB_EVENT_NAME: "pull_request_target" }, "prepare")).exit).toBe(2);
  push({ ".bugaudit/findings.jsonl": "" });
  expect((await run([], {}, "prepare")).out).toBe("cache-state=false\n");
});

test("no expression is pasted into a script", () => {
  const { steps } = parse(read(projectRoot, "action.yml")).runs;
  expect(steps.filter((step) => step.run?.includes("${{"))).toEqual([]);
});

const actionlint = program("actionlint", ["actionlint", "-version"], "bash .ci/install/report.sh");

testWith(actionlint)("actionlint passes CI, the documented workflow, and the action's steps", () => {
  const action = read(projectRoot, "action.yml");
  const { inputs, runs } = parse(action);
  const documented = /```yaml\n([^`]+)```/.exec(read(projectRoot, "docs/github-action.md"))[1];
  // actionlint does not look inside a composite action, so its steps are also checked as a reusable workflow's.
  const typed = Object.fromEntries(Object.keys(inputs).map((name) => [name, { type: "string" }]));
  const steps = {
    on: { workflow_call: { inputs: typed } },
    jobs: { a: { "runs-on": "ubuntu-latest", steps: runs.steps } },
  };
  const root = makeRepository({
    "redhanded/action.yml": action,
    ".github/workflows/ci.yml": read(projectRoot, ".github/workflows/ci.yml"),
    ".github/workflows/audit.yml": documented.replace("OWNER/redhanded@COMMIT", "./redhanded"),
    ".github/workflows/steps.yml": JSON.stringify(steps, null, 1),
  });
  expect(spawnSync("actionlint", { cwd: root, encoding: "utf8" })).toMatchObject({ status: 0, stdout: "" });
});
