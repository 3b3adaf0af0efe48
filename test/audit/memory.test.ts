// What one audit must remember for the next.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli, hunted, scriptedAgent } from "../support/cli.js";
import { makeRepository, writeFiles } from "../support/folders.js";
import { ageBug, audit, cart, findsData, statuses, sumBug } from "./support.js";

test("a bug that a guard has fixed is gone, even if the run that first missed it was cut short", async () => {
  const root = makeRepository(cart);
  const agent = scriptedAgent({ hunter: findsData }, [ageBug]);
  await audit(root, agent);
  writeFiles(root, { "src/age.js": `// Guarded.\n${cart["src/age.js"]}`, "src/sum.js": `${cart["src/sum.js"]}\n` });
  agent.rewrite({ hunter: findsData }, [sumBug]);
  expect((await audit(root, agent, "--max-jobs", "1")).json).toMatchObject({ status: "partial", gone: [] });
  expect((await audit(root, agent)).json.gone).toMatchObject([{ title: ageBug.title }]);
});

test("a finding of another pass outlives runs that review nothing anew, and a dry run fails on none", async () => {
  const root = makeRepository(cart);
  const agent = scriptedAgent(
    { hunter: (job) => ({ findings: job.prompt.includes("reported symptom") ? data : [] }) },
    [ageBug],
  );
  await audit(root, agent);
  await audit(root, agent, "--issue", "Eighteen is refused.");
  expect(statuses((await audit(root, agent, "--refresh")).json)).toEqual({ [ageBug.title]: "confirmed" });
  expect((await audit(root, agent, "--dry-run", "--fail-on", "low")).exitCode).toBe(0);
});

test("a finding keeps its id when its line occurs twice and both move", async () => {
  const code = "export function a(x) {\n  return x - 1;\n}\nexport function b(x) {\n  return x - 1;\n}\n";
  const root = makeRepository({ "a.js": code });
  const agent = scriptedAgent({ hunter: findsData }, [hunted("a.js", 5, "return x - 1;")]);
  const [{ id }] = (await audit(root, agent)).json.findings;
  writeFiles(root, { "a.js": `//\n//\n//\n${code}` });
  agent.rewrite({ hunter: findsData }, [hunted("a.js", 8, "return x - 1;")]);
  expect((await audit(root, agent)).json.findings).toMatchObject([{ id, startLine: 8 }]);
});

test("a dismissal keeps a quoted secret out of its file, and still holds, here and in a clone", async () => {
  const secret = ["ghp", "aB3".repeat(12)].join("_");
  const files = { "key.js": `export const token = "${secret}";\n` };
  const root = makeRepository(files);
  const agent = scriptedAgent({ hunter: findsData }, [hunted("key.js", 1, `token = "${secret}"`, { title: "A key" })]);
  const [{ id }] = (await audit(root, agent)).json.findings;
  await cli(root, ["dismiss", id, "--why", "Revoked."]);
  const dismissals = readFileSync(join(root, "redhanded.dismissed.json"), "utf8");
  expect(dismissals).not.toContain(secret);
  for (const place of [root, makeRepository({ ...files, "redhanded.dismissed.json": dismissals })]) {
    expect((await audit(place, agent)).json.findings).toMatchObject([{ id, status: "dismissed" }]);
  }
});

test("the model of the repository never takes the last job from the review", async () => {
  const files = Object.fromEntries(Array.from({ length: 22 }, (_, n) => [`m${n}.js`, `export const a${n} = "";\n`]));
  const agent = scriptedAgent();
  expect((await audit(makeRepository(files), agent, "--max-jobs", "3")).exitCode).toBe(0);
  expect(agent.jobs().map(({ role }) => role)).toEqual(["hunter"]);
});
