// Work that was not done is named, and is never taken for a clean result.
import { expect, test } from "vitest";
import { issueText } from "../../src/audit/options.js";
import { readLockFiles } from "../../src/audit/research/locks.js";
import { Source } from "../../src/audit/source.js";
import { readingTools } from "../../src/audit/tools.js";
import { openWorkbench } from "../../src/audit/workbench.js";
import { hunted, scriptedAgent } from "../support/cli.js";
import { makeFolder, makeRepository, writeFiles } from "../support/folders.js";
import { snapshotOf } from "../support/snapshot.js";
import { ageBug, audit, cart, sumBug } from "./support.js";

const application = Object.fromEntries(Array.from({ length: 22 }, (_, n) => [`m${n}.sh`, `echo ${n}\n`]));
const noRoutes = (result) => result.run.limitations.filter((text) => text.includes("no routes were walked"));

test("a failed model of the repository is named, and asked for again only with --refresh", async () => {
  const root = makeRepository(application);
  const agent = scriptedAgent({ context: () => "No." });
  await audit(root, agent);
  const { json } = await audit(root, agent);
  expect([json.usage.jobs, noRoutes(json)]).toEqual([0, [expect.stringContaining("--refresh asks again")]]);
  agent.rewrite({});
  expect(noRoutes((await audit(root, agent, "--refresh")).json)).toEqual([]);
});

test("a model of the repository that failed along with the review is asked for again", async () => {
  const root = makeRepository(application);
  const agent = scriptedAgent({ context: () => "No.", hunter: () => "No." });
  await audit(root, agent);
  agent.rewrite({});
  expect(noRoutes((await audit(root, agent)).json)).toEqual([]);
});

test("a model of the repository that the budget skips is named", async () => {
  const { json } = await audit(makeRepository(application), scriptedAgent(), "--max-jobs", "3");
  expect(noRoutes(json)).toEqual([expect.stringContaining("the budget went to the review")]);
});

test("a deep hunt that goes on with the smaller reserve finishes its rounds", async () => {
  const hunter = (job) => ({
    findings: job.prompt.includes("Your concern is security") ? [data[+job.prompt.includes(data[0].title)]] : [],
  });
  const agent = scriptedAgent({ hunter }, [ageBug, sumBug]);
  const { json } = await audit(makeRepository(cart), agent, "--depth", "deep", "--max-jobs", "21");
  expect([json.status, json.usage.jobs]).toEqual(["complete", 18]);
  expect(json.run.method).toContain("Deep hunt: 3 rounds of hunters with one concern each.");
});

test("a finding below the end of a skim, or in a file that the rules cannot parse, is not gone", async () => {
  const notes = `${"Some words that only take up room.\n".repeat(300)}Wrong.\n`;
  const code = "export const sorted = (list) => [...list].sort((a, b) => a > b);\n";
  const root = makeRepository({ "notes.md": notes, "a.js": code });
  const agent = scriptedAgent({ hunter: { findings: [hunted("notes.md", 301, "Wrong.")] } });
  const before = (await audit(root, agent)).json.findings.map(({ id }) => id);
  writeFiles(root, { "notes.md": `Title\n${notes}`, "a.js": `${code}function (\n` });
  agent.rewrite({});
  const { json } = await audit(root, agent);
  expect([before.length, json.gone]).toEqual([2, []]);
  expect(json.findings.map(({ id }) => id)).toEqual(expect.arrayContaining(before));
});

test("a job's tools see dot folders, and no graph when that is switched off", async () => {
  const root = makeFolder({ ".github/a.js": "", "redhanded.config.json": '{"stages":{"graph":false}}' });
  const bench = await openWorkbench({ root, name: "a", isGit: false }, {});
  const list = readingTools(new Source(bench.snapshot)).find(({ name }) => name === "list_files");
  expect([await list.run({ under: ".github" }), (await bench.graph()).files()]).toEqual([".github/a.js", []]);
  await bench.close();
});

test("an issue may be a URL", () => {
  expect(issueText("https://example.com/bug.md", makeFolder())).toBe("https://example.com/bug.md");
});

test.each([
  ["old/requirements.txt", "a==1\n", [], "no supported lock file is in scope"],
  ["old/Pipfile.lock", '{"default":{"a":{"version":"==1"}}}', [], "no supported lock file is in scope"],
  ["requirements.txt", "a==1\n-e git+https://example.com/b#egg=b\n", ["a"], "1 not locked"],
  ["Pipfile.lock", '{"_meta":{"a":1},"docs":{"a":{"version":"==1"},"b":{}}}', ["a"], "1 not locked"],
  ["pdm.lock", '[[package]]\nname = "a"\nversion = "1"\ngit = "https://example.com/a"\n', [], "1 not locked"],
  [
    "package-lock.json",
    '{"lockfileVersion":3,"packages":{"node_modules/a":{"version":"1.0.0","resolved":"https://example.com/a/v1.tar.gz"}}}',
    [],
    "1 not locked",
  ],
])("only registry releases in scope are looked up: %s", async (path, text, names, limitation) => {
  const { locked, limitations } = await readLockFiles(await snapshotOf({ [path]: text }, { exclude: ["old"] }));
  expect([locked.map((entry) => entry.package), limitations]).toEqual([names, [expect.stringContaining(limitation)]]);
});
