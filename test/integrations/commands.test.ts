import { execFileSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commandSchema, invocationOf } from "../../src/integrations/command.js";
import { fenceFor } from "../../src/integrations/fence.js";
import { playwrightCommands } from "../../src/integrations/playwright-commands.js";
import { profileSchema, requireNarrowFences } from "../../src/integrations/profile.js";
import { makeFolder } from "../support/folders.js";
import { npmTool, testWith } from "../support/needs.js";
import { profileOf } from "./support.js";

test.each([
  [["bash", "-c", "-e", "run {host}"], false],
  [["sh", "-c", "--", "run {host}"], false],
  [["bash", "-Eec", "run {host}"], false],
  [["bash", "-c", "-o", "pipefail", "run {host}"], false],
  [["sh", "-c", 'run "$1"', "sh", "{host}"], true],
])("%j is accepted: %s", (argv, isAccepted) => {
  expect(commandSchema.safeParse(argv).success).toBe(isAccepted);
});

test("no fix may edit a script that any of the profile's commands names, or a runner's configuration", () => {
  const given = profileOf(["a", "b"]);
  const commands = {
    full: "node hosts/b/all.js; echo",
    cell: ["node", "hosts/{host}/run.js", "{scenario}"],
    rebake: ["node", "hosts/b/bake.js", "{host}", "{scenario}"],
  };
  const standingOf = fenceFor(profileSchema.parse({ ...given, commands }), ["b"]);
  const files = ["all.js", "run.js", "bake.js", "pytest.ini", ".mocharc.json", "app.js"];
  expect(files.filter((file) => standingOf(`hosts/b/${file}`) === "allowed")).toEqual(["app.js"]);
});

test("nor a script that is named by its scenario or through quoted variables", () => {
  const commands = { ...profileOf([]).commands, cell: 'node hosts/"$REDHANDED_HOST"/"$REDHANDED_SCENARIO".js' };
  const standingOf = fenceFor(
    profileSchema.parse(profileOf(["b"], { commands })),
    ["b"],
    [{ host: "b", scenario: "menu" }],
  );
  const files = ["menu.js", "jest.setup.js", "vitest.workspace.ts", "tox.ini", "app.js", "pyproject.toml"];
  expect(files.filter((file) => standingOf(`hosts/b/${file}`) === "allowed")).toEqual(["app.js", "pyproject.toml"]);
});

test.each([
  [["node", "-e", "run('{host}')"], "vue 3", true],
  [["node", "-e", "run('{host}')"], "it's", false],
  [["npx", "--call=run {host}"], "a;b", false],
  [["python3", "-c", "run()", "{host}"], "it's", true],
])("%j is run for %j: %s", (argv, host, isRun) => {
  expect(invocationOf(argv, { host }) !== undefined).toBe(isRun);
});

test.each([
  [["npx", "playwright", "test", "-c", "hosts/{host}/playwright.config.ts", "-g", "{scenario}"]],
  [["ruby", "-S", "rspec", "spec/{host}", "-e", "{scenario}"]],
])("%j is run for a scenario with punctuation", (argv) => {
  expect(invocationOf(argv, { host: "vue", scenario: "Ada's cart (empty)" })?.argv.at(-1)).toBe("Ada's cart (empty)");
});

test("a profile whose fence allows every file with an ending opens, but that host is not repaired", () => {
  const fences = { ...profileOf(["b"]).fences, a: { allowed: ["**/*.*"], forbidden: [], shared: [] } };
  const profile = profileSchema.parse(profileOf(["a", "b"], { fences }));
  expect(() => requireNarrowFences(profile, ["b"])).not.toThrow();
  expect(() => requireNarrowFences(profile, ["a", "b"])).toThrow(/The fence of a in .* would allow every file/);
});

const playwright = npmTool("playwright", "@playwright/test");

testWith(playwright)("the drafted command of a cell runs that cell alone, from the folder of its config", () => {
  const scenarios = ["menu", "admin/menu", "admin/tests/menu", "menu.mobile", "[id] (c++)"];
  const spec = 'require("@playwright/test").test("t", () => {});';
  const root = makeFolder({
    "my e2e/playwright.config.js": 'module.exports = { testDir: "tests", projects: [{ name: "a" }, { name: "b" }] };',
    ...Object.fromEntries(scenarios.map((name) => [`my e2e/tests/${name}.spec.js`, spec])),
  });
  symlinkSync(playwright.modules, join(root, "my e2e/node_modules"));
  const { cell } = playwrightCommands("my e2e/playwright.config.js", "my e2e/tests");
  const results = join(root, "report.json");
  for (const scenario of ["menu", "[id] (c++)"]) {
    const { argv, env } = invocationOf(`${cell} --list`, { host: "b", scenario, concurrency: "1", results });
    execFileSync(argv[0], argv.slice(1), { cwd: root, env: { ...process.env, ...env } });
    const { suites } = JSON.parse(readFileSync(results, "utf8"));
    expect(suites.map(({ file, specs }) => [file, specs.length])).toEqual([[`${scenario}.spec.js`, 1]]);
  }
});
