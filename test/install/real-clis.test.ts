// The real CLIs, each with a new home and the loopback mock as its only model.
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { execa } from "execa";
import { describe, expect } from "vitest";
import { type MockModel, startMockModel } from "../agents/mock-model.js";
import { cliEnvironment, clis } from "../agents/real-clis.js";
import { cliPath, startCli } from "../support/cli.js";
import { makeFolder, makeRepository, projectRoot } from "../support/folders.js";
import { testWith } from "../support/needs.js";

const chat = { claude: ["-p"], codex: ["exec", "-"], opencode: ["run", "--title", "t"] };
const descriptions = ["Find bugs in the codebase. Use when", "Fix bugs in the codebase, on a new git branch."];
const namesOnly = ["- find-bugs: (file: ", "- fix-bugs: (file: "];
const sent = (mock: MockModel) => JSON.stringify(mock.requests.map(({ body }) => body));

describe.each(["claude", "codex", "opencode"] as const)("%s", (name) => {
  for (const [scope, flags] of Object.entries({ project: [], user: ["--global"] })) {
    testWith(clis[name])(`offers the model the skills installed for the ${scope}`, async () => {
      const mock = await startMockModel(() => "Done.");
      const cwd = makeRepository({ "a.js": "" });
      const options = { cwd, env: cliEnvironment(name, mock), extendEnv: false };
      expect((await startCli(cwd, ["install", ...flags], options)).exitCode).toBe(0);
      await execa(name, chat[name], { ...options, input: "Hello." });
      for (const entry of name === "codex" ? namesOnly : descriptions) expect(sent(mock)).toContain(entry);
    });
  }
});

for (const [name, call] of [
  ["claude", "/find-bugs"],
  ["codex", "$find-bugs"],
] as const) {
  testWith(clis[name])(`${name} loads the skill when it is called as ${call}`, async () => {
    const mock = await startMockModel(() => "Done.");
    const cwd = makeRepository({ "a.js": "" });
    await startCli(cwd, ["install"]);
    const input = `${call} -b topic --prose`;
    await execa(name, chat[name], { cwd, env: cliEnvironment(name, mock), extendEnv: false, input });
    expect(sent(mock)).toContain("### Phase 8: Short summary");
    expect(sent(mock)).toContain("-b topic --prose");
  });
}

testWith(clis.claude)("Claude Code validates the plugin, and installs it from the marketplace", async () => {
  const ourTools = "mcp__plugin_redhanded_redhanded__";
  // The server connects in the background, so the model keeps the conversation going until its tools appear.
  const mock = await startMockModel((_, { body, toolResults }) =>
    JSON.stringify(body).includes(ourTools) || toolResults.length > 100
      ? "Done."
      : setTimeout(500, { tool: "Read", input: { file_path: "absent.txt" } }),
  );
  const source = makeFolder();
  for (const part of [".claude-plugin", "skills"])
    cpSync(join(projectRoot, part), join(source, part), { recursive: true });
  const env = cliEnvironment("claude", mock);
  const claude = (...args: string[]) => execa("claude", args, { cwd: makeFolder(), env, extendEnv: false, input: "" });

  for (const manifest of ["plugin.json", "marketplace.json"]) {
    const { stdout } = await claude("plugin", "validate", join(source, ".claude-plugin", manifest));
    expect(stdout).toMatch(/Validation passed$/m);
  }
  await claude("plugin", "marketplace", "add", source);
  await claude("plugin", "install", "redhanded@redhanded");
  symlinkSync(cliPath, join(env.PATH, "redhanded"));
  await claude("-p", "Hello.");
  expect(sent(mock)).toContain("redhanded:find-bugs");
  expect(sent(mock)).toContain(ourTools);
});
