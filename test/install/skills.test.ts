import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { categories } from "../../src/contract/finding.js";
import { startCli } from "../support/cli.js";
import { makeFolder, projectRoot } from "../support/folders.js";
import { program, testWith } from "../support/needs.js";

const skills = readdirSync(join(projectRoot, "scripts/skills")).filter((name) => name !== "parts");
const read = (path: string) => readFileSync(join(projectRoot, path), "utf8");

test("the committed skills are what their templates and the engine's prompts give", async () => {
  const checked = await execa(process.execPath, ["scripts/skills.mjs", "--check"], { cwd: projectRoot, reject: false });
  expect(checked).toMatchObject({ stderr: "", exitCode: 0 });
});

test("every shipped skill has a template", () => {
  expect(readdirSync(join(projectRoot, "skills"))).toEqual(skills);
});

test("find-bugs has its four files, and a description that triggers it", () => {
  const folder = join(projectRoot, "skills/find-bugs");
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) =>
    statSync(join(folder, path)).isFile(),
  );
  expect(files.sort()).toEqual([
    "SKILL.md",
    "assets/report_template.md",
    "references/bug-taxonomy.md",
    "scripts/run_static_checks.sh",
  ]);
  const { description } = parse(read("skills/find-bugs/SKILL.md").split("---\n")[1]);
  expect(description).toMatch(/^Find bugs in the codebase/);
  const stems = categories.map((category) => category.replace(/y$/, ""));
  for (const word of ["audit", "scan", "review", "health check", "debug", "BUG_REPORT.md", ...stems]) {
    expect(description).toContain(word);
  }
});

test.each(skills)("%s is short, and asks for the deepest reasoning three ways", (name) => {
  const text = read(`skills/${name}/SKILL.md`);
  expect(parse(text.split("---\n")[1])).toEqual({ name, effort: "max", description: expect.any(String) });
  expect(text).toMatch(/ultrathink.*model_reasoning_effort/);
  expect(text.split(/\s+/).length).toBeLessThan(3500);
});

test("the template has the sections of the engine's report", async () => {
  const cwd = makeFolder({ "notes.txt": "Hello.\n" });
  await startCli(cwd, ["audit", "--agent", "none"]);
  const headings = (text: string) => text.match(/^##? .*/gm);
  expect(headings(read("skills/find-bugs/assets/report_template.md"))).toEqual(
    headings(readFileSync(join(cwd, "BUG_REPORT.md"), "utf8")),
  );
});

test.each([
  ["audit", ["--agent", "--branch", "--base", "--shared-context", "--unsandboxed"]],
  ["fix", ["--severity", "--approve", "--no-commit", "--autonomous", "--shared-context"]],
  ["farm", ["--issue", "--top", "--env", "--max-tier", "--again", "--auto", "--auto-bypass"]],
  ["resume", ["--shared-context"]],
  ["answer", ["--fail", "-C"]],
  ["gate", ["--approve", "--reject", "--relay"]],
])("%s has the options that the skills use", async (command, options) => {
  const { stdout } = await startCli(projectRoot, [command, "--help"]);
  expect(options.filter((option) => !stdout.includes(`${option} `))).toEqual([]);
});

test("the plugin has the package's version", () => {
  expect(JSON.parse(read(".claude-plugin/plugin.json")).version).toBe(JSON.parse(read("package.json")).version);
});

const validator = program("skills-ref", ["agentskills", "--help"], "bash .ci/install/skills.sh");

testWith(validator)("the reference validator objects only to `effort`, which is Claude Code's field", async () => {
  for (const name of skills) {
    const { stderr } = await execa("agentskills", ["validate", join(projectRoot, "skills", name)], { reject: false });
    expect(stderr.match(/^ +- .*/gm)).toEqual([expect.stringContaining("Unexpected fields in frontmatter: effort. ")]);

    const without = makeFolder({ [`${name}/SKILL.md`]: read(`skills/${name}/SKILL.md`).replace("effort: max\n", "") });
    expect((await execa("agentskills", ["validate", join(without, name)])).stdout).toContain("Valid skill");
  }
});
