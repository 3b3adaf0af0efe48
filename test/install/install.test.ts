import {
  appendFileSync,
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { engineOnPath } from "../../src/install/engine.js";
import { checkInstall, type InstallResult, install, uninstall } from "../../src/install/install.js";
import { fingerprintOf } from "../../src/install/receipt.js";
import { cli, startCli } from "../support/cli.js";
import { makeFolder, makeRepository, projectRoot, writeFiles } from "../support/folders.js";

const skill = ".claude/skills/find-bugs/SKILL.md";
const script = ".agents/skills/find-bugs/scripts/run_static_checks.sh";

/** Every file's bytes, and every folder, under `root`. */
function treeOf(root: string) {
  const paths = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((path) => !/^\.git(\/|$)/.test(path));
  const contentOf = (path: string) => (lstatSync(path).isFile() ? readFileSync(path, "latin1") : null);
  return Object.fromEntries(paths.map((path) => [path, contentOf(join(root, path))]));
}

function driftOf({ files }: InstallResult) {
  return files
    .filter(({ state }) => state !== "current")
    .map(({ path, state, action }) => `${path} ${state} ${action}`);
}

/** Makes it look as if an earlier version had installed this file. */
function asInstalled(cwd: string, path: string, content: string) {
  const receipt = JSON.parse(readFileSync(join(cwd, ".agents/redhanded.json"), "utf8"));
  receipt.files[path] = fingerprintOf(content);
  writeFiles(cwd, { [path]: content, ".agents/redhanded.json": JSON.stringify(receipt) });
}

test("writes four identical real copies at the root, and nothing the second time", async () => {
  const root = makeRepository({ "src/a.js": "" });
  await install({ cwd: join(root, "src") });
  for (const folder of [".agents/skills", ".claude/skills", ".opencode/skill", ".opencode/skills"]) {
    expect(treeOf(join(root, folder))).toEqual(treeOf(join(projectRoot, "skills")));
  }
  expect(statSync(join(root, script)).mode & 0o777).toBe(0o755);
  const first = treeOf(root);
  expect(driftOf(await install({ cwd: root }))).toEqual([]);
  expect(treeOf(root)).toEqual(first);

  const other = makeFolder({ "src/a.js": "" });
  await install({ cwd: other });
  expect(treeOf(other)).toEqual(first);
});

test.each([undefined, "", "# Mine", "# Mine\n", "# Mine\r\n\r\nRules.\r\n", "caf\xe9\n\n\n", "\xef\xbb\xbf"])(
  "adds to the end of an AGENTS.md of %j, and uninstall restores every byte",
  async (own) => {
    const cwd = makeFolder(own === undefined ? {} : { "AGENTS.md": Buffer.from(own, "latin1") });
    mkdirSync(join(cwd, ".claude"));
    const before = treeOf(cwd);
    await install({ cwd });
    const text = treeOf(cwd)["AGENTS.md"];
    expect(text.startsWith(own ?? "")).toBe(true);
    expect(text.match(/^## Bug audit skill\r?$/gm)).toHaveLength(1);
    expect(/(?<!\r)\n/.test(text)).toBe(!own?.includes("\r"));
    expect(driftOf(await checkInstall({ cwd }))).toEqual([]);
    await uninstall({ cwd });
    expect(treeOf(cwd)).toEqual(before);
  },
);

test("updates what is unedited, removes what is no longer shipped, and keeps edits", async () => {
  const cwd = makeFolder();
  await install({ cwd });
  asInstalled(cwd, ".agents/skills/find-bugs/SKILL.md", "old");
  asInstalled(cwd, ".agents/skills/find-bugs/gone.md", "old");
  chmodSync(join(cwd, script), 0o644);
  appendFileSync(join(cwd, skill), "My rule.\n");
  rmSync(join(cwd, ".opencode/skill/fix-bugs/SKILL.md"));
  writeFileSync(join(cwd, "AGENTS.md"), treeOf(cwd)["AGENTS.md"].replace("follow it", "obey it"));

  const before = treeOf(cwd);
  const checked = await cli(cwd, ["install", "--check"]);
  expect([checked.exitCode, driftOf(checked.json).length]).toEqual([1, 6]);
  expect(treeOf(cwd)).toEqual(before);

  expect(driftOf(await install({ cwd }))).toEqual([
    ".agents/skills/find-bugs/SKILL.md outdated written",
    `${script} outdated written`,
    ".agents/skills/find-bugs/gone.md obsolete removed",
    `${skill} edited kept`,
    ".opencode/skill/fix-bugs/SKILL.md missing written",
    "AGENTS.md edited kept",
  ]);
  expect(treeOf(cwd)).toMatchObject({ [skill]: before[skill], "AGENTS.md": before["AGENTS.md"] });

  const forced = (await install({ cwd, force: true })).files.filter(({ backup }) => backup);
  expect(forced.map(({ backup }) => treeOf(cwd)[backup])).toEqual([before[skill], before["AGENTS.md"]]);
  expect((await cli(cwd, ["install", "--check"])).exitCode).toBe(0);
});

test("uninstall leaves edited files, added files and text after the section", async () => {
  const cwd = makeFolder({ "AGENTS.md": "# Mine\n" });
  await install({ cwd });
  appendFileSync(join(cwd, skill), "My rule.\n");
  appendFileSync(join(cwd, "AGENTS.md"), "Later.\n");
  writeFiles(cwd, { ".opencode/skill/find-bugs/mine.md": "Mine." });
  await uninstall({ cwd });
  const left = Object.entries(treeOf(cwd)).flatMap(([path, content]) => (content === null ? [] : path));
  expect(left.sort()).toEqual([".agents/redhanded.json", skill, ".opencode/skill/find-bugs/mine.md", "AGENTS.md"]);
  expect(treeOf(cwd)["AGENTS.md"]).toBe("# Mine\n\nLater.\n");
});

test("leaves someone else's skill and section of the same name whole", async () => {
  const cwd = makeFolder({ [skill]: "Theirs.", "AGENTS.md": "## Bug audit skill\n\nTheirs.\n\n## Next\n" });
  const before = treeOf(cwd);
  await install({ cwd });
  expect(treeOf(join(cwd, ".claude/skills/find-bugs"))).toEqual({ "SKILL.md": "Theirs." });
  await uninstall({ cwd });
  expect(treeOf(cwd)).toEqual(before);
  await install({ cwd, force: true });
  expect(treeOf(cwd)["AGENTS.md"]).toMatch(/^## Bug audit skill\n\nWhen asked[\s\S]*-->\n\n## Next\n$/);
});

test("remembers the chosen tools, and removes one of them alone", async () => {
  const cwd = makeFolder();
  await install({ cwd, tools: ["claude"] });
  expect((await install({ cwd })).folders).toEqual([".agents/skills", ".claude/skills"]);
  await uninstall({ cwd, tools: ["claude"] });
  expect(readdirSync(cwd).sort()).toEqual([".agents", "AGENTS.md"]);
});

test("follows links inside the project, and writes nothing if one leads out", async () => {
  const cwd = makeFolder({ "CLAUDE.md": "# Mine\n" });
  symlinkSync("CLAUDE.md", join(cwd, "AGENTS.md"));
  const outside = makeFolder();
  symlinkSync(outside, join(cwd, ".opencode"));
  const before = treeOf(cwd);
  await expect(install({ cwd })).rejects.toThrow("leads out of the project's files");
  expect([treeOf(cwd), treeOf(outside)]).toEqual([before, {}]);

  await install({ cwd, tools: ["claude"] });
  expect(treeOf(cwd)).toMatchObject({ "AGENTS.md": null, "CLAUDE.md": expect.stringContaining("## Bug audit skill") });
});

test("a receipt cannot have other files removed, and a damaged one is a usage error", async () => {
  const cwd = makeFolder();
  await install({ cwd });
  asInstalled(cwd, "a.js", "code");
  asInstalled(cwd, ".agents/skills/../../b.js", "code");
  await uninstall({ cwd });
  expect(treeOf(cwd)).toMatchObject({ "a.js": "code", "b.js": "code" });

  writeFiles(cwd, { ".agents/redhanded.json": '{"version":2}' });
  await expect(install({ cwd })).rejects.toThrow("written by a newer redhanded");
});

test("--global installs for the detected tools, and warns that the engine is not on PATH", async () => {
  const [cwd, HOME, PATH] = [makeFolder(), makeFolder(), makeFolder()];
  const run = (...args: string[]) => startCli(cwd, [...args, "--global"], { env: { HOME, PATH }, extendEnv: false });
  expect(await run("install")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("Found none of") });

  writeFiles(HOME, { ".codex/config.toml": "", ".config/opencode/opencode.json": "{}" });
  const before = treeOf(HOME);
  expect(await run("install")).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("is not on PATH") });
  const folders = [".agents/skills", ".config/opencode/skills", ".claude/skills"];
  expect(folders.map((folder) => existsSync(join(HOME, folder, "find-bugs/SKILL.md")))).toEqual([true, true, false]);

  writeFiles(PATH, { redhanded: "" });
  expect(await run("install", "--claude")).toMatchObject({ exitCode: 0, stderr: "" });
  await run("uninstall");
  expect([treeOf(HOME), treeOf(cwd)]).toEqual([before, {}]);
});

test("doctor gives a remedy for all that is absent or wrong", async () => {
  const cwd = makeFolder();
  await install({ cwd });
  rmSync(join(cwd, skill));
  const env = { HOME: makeFolder(), PATH: makeFolder() };
  const { exitCode, json } = await cli(cwd, ["doctor"], { env, extendEnv: false });
  expect(exitCode).toBe(0);
  expect([...new Set(json.checks.map(({ area }) => area))]).toEqual([
    "system",
    "agents",
    "sandbox",
    "toolchains",
    "skills",
  ]);
  expect(json.checks.filter(({ status, remedy }) => status !== "ok" && !remedy)).toEqual([]);
  expect(Object.fromEntries(json.checks.map(({ name, status }) => [name, status]))).toMatchObject({
    git: "absent",
    redhanded: "absent",
    claude: "absent",
    Python: "absent",
    project: "problem",
    user: "absent",
  });
  expect(json.checks.at(-2).detail).toBe(`1 file differs: ${skill} (missing)`);
});

test.each([
  ["loses its last line break", (text: string) => text.trimEnd(), "# Mine\n"],
  ["has text after it", (text: string) => `${text}\n## More\n`, "# Mine\n\n## More\n"],
])("a section that %s is still ours, and goes without a trace", async (_, edit, rest) => {
  const cwd = makeFolder({ "AGENTS.md": "# Mine\n" });
  await install({ cwd, tools: ["codex"] });
  writeFiles(cwd, { "AGENTS.md": edit(treeOf(cwd)["AGENTS.md"]) });
  expect(driftOf(await checkInstall({ cwd }))).toEqual([]);
  await uninstall({ cwd });
  expect(treeOf(cwd)).toEqual({ "AGENTS.md": rest });
});

test("uninstall keeps the files that another tool shares, and leaves no link dangling", async () => {
  const cwd = makeFolder();
  await install({ cwd, tools: ["claude"] });
  rmSync(join(cwd, ".claude/skills"), { recursive: true });
  symlinkSync("../.agents/skills", join(cwd, ".claude/skills"));
  await uninstall({ cwd, tools: ["claude"] });
  expect(await checkInstall({ cwd })).toMatchObject({ folders: [".agents/skills"] });
  expect(driftOf(await checkInstall({ cwd }))).toEqual([]);

  writeFiles(cwd, { "CLAUDE.md": treeOf(cwd)["AGENTS.md"] });
  rmSync(join(cwd, "AGENTS.md"));
  symlinkSync("CLAUDE.md", join(cwd, "AGENTS.md"));
  await uninstall({ cwd });
  expect(readFileSync(join(cwd, "AGENTS.md"), "utf8")).toBe("");
});

test("a folder of the engine's name is not the engine", () => {
  vi.stubEnv("PATH", makeFolder({ "redhanded/README.md": "" }));
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(engineOnPath().status).toBe("absent");
});
