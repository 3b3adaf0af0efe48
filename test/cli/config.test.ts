import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { z } from "zod";
import { configSchema } from "../../src/contract/config.js";
import { loadConfig } from "../../src/repo/config.js";
import { ageBug, bulkyFiles, cart } from "../audit/support.js";
import { cli, scriptedAgent } from "../support/cli.js";
import { makeFolder, makeRepository, projectRoot } from "../support/folders.js";

const load = (content) => loadConfig(makeFolder({ "redhanded.config.json": content }));
const asUser = (config) => ({
  env: { XDG_CONFIG_HOME: makeFolder({ "redhanded/config.json": JSON.stringify(config) }) },
});

test("the published JSON Schema is the validator's (scripts/config-schema.mjs writes it)", () => {
  const { title: _, ...published } = JSON.parse(readFileSync(join(projectRoot, "redhanded.schema.json"), "utf8"));
  expect(published).toEqual(z.toJSONSchema(configSchema, { target: "draft-7", io: "input" }));
});

test("a config may have comments, trailing commas and any common encoding", () => {
  const text = '\uFEFF{\r\n  // Not ours.\r\n  "exclude": ["vendør/**",],\r\n}\r\n';
  for (const encoding of ["utf8", "utf16le"]) expect(load(Buffer.from(text, encoding)).exclude).toEqual(["vendør/**"]);
});

test.each([
  ['{\n"exclude": [\n“a”]}', "line 3"],
  ['{"exclud": []}', "exclud"],
  ['{"limits": {"maxJobs": "ten"}}', "limits.maxJobs"],
  ["[]", "expected object"],
])("the config %j is refused, naming %s", (content, cause) => {
  expect(() => load(content)).toThrow(cause);
});

test("a role can go to another agent than the rest", async () => {
  const [main, second] = [scriptedAgent({ hunter: { findings: [ageBug] } }), scriptedAgent()];
  const user = {
    agent: "command",
    agents: { command: { command: main.command } },
    roles: { skeptic: { name: "command", command: second.command } },
  };
  await cli(makeRepository(cart), ["audit", "--no-prove"], asUser(user));
  expect([main, second].map((agent) => agent.jobs().map(({ role }) => role))).toEqual([
    ["hunter", "referee"],
    ["skeptic"],
  ]);
});

test("a repository cannot raise its user's limit", async () => {
  const root = makeRepository({ ...bulkyFiles(3), "redhanded.config.json": '{"limits":{"maxJobs":100}}' });
  const { json } = await cli(root, ["audit", ...scriptedAgent().flags], asUser({ limits: { maxJobs: 1 } }));
  expect(json.usage.jobs).toBe(1);
});

test("the import check fails on an import that points up", async () => {
  const source = makeFolder({
    "repo/a.ts": 'export const load = () => import("../cli/main.js");\n',
    "cli/main.ts": 'import "../repo/a.js";\n',
  });
  const { exitCode, stdout } = await execa(process.execPath, ["scripts/check-imports.mjs", source], {
    cwd: projectRoot,
    reject: false,
  });
  expect([exitCode, stdout]).toEqual([1, "repo/a.ts imports ../cli/main.js, which is above it"]);
});
