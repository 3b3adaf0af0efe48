import { expect, test } from "vitest";
import { fenceFor } from "../../src/integrations/fence.js";
import { profileSchema } from "../../src/integrations/profile.js";
import { cli, scriptedAgent } from "../support/cli.js";
import { git, makeFolder, writeFiles } from "../support/folders.js";
import { bubblewrap, testWith } from "../support/needs.js";
import { pass, profileOf, project } from "./support.js";

const sandboxed = testWith(bubblewrap);
const repairing = (ids) => ["integrations", "--from-ledger", ".bugaudit/integrations/ledger.json", "--clusters", ids];
const edit = (file, find, replace) => ({ summary: "Mended.", edits: [{ file, find, replace }] });
const failing = (word) => `x() { assert.equal("${word}", "right"); },\ny() { assert.ok(1); }`;

/** `answers` holds, for each host, the answer to each attempt. */
function repairerOf(answers) {
  const repairer = (job) => {
    const own = data[job.files[0].split("/")[1]];
    return own[Math.min(job.prompt.split("## Attempt").length, own.length) - 1];
  };
  return scriptedAgent({ repairer }, answers);
}

test.each([
  ["hosts/b/app.js", "allowed"],
  ["hosts/b/package.json", "allowed"],
  ["hosts/b/vendor/x.js", "forbidden"],
  ["hosts/b/app.spec.js", "forbidden"],
  ["hosts/b/playwright.config.ts", "forbidden"],
  ["run.cjs", "forbidden"],
  ["core/a.js", "shared"],
  ["hosts/a/app.js", "outside"],
  ["hosts/bb/app.js", "outside"],
])("for a fix in b, %s is %s", (file, standing) => {
  expect(fenceFor(profileSchema.parse(profileOf(["a", "b"])), ["b"])(file)).toBe(standing);
});

test.each([
  ["cl-002", "classed as drift"],
  ["cl-001,cl-009", "no cluster cl-009"],
  [",", "needs --clusters"],
])("--clusters %s is refused", async (ids, message) => {
  const cells = [{ host: "a", scenario: "x" }];
  const clusters = ["regression", "drift"].map((kind, n) => ({
    id: `cl-00${n + 1}`,
    class: kind,
    signature: "",
    cells,
  }));
  const root = makeFolder({ ".bugaudit/integrations/ledger.json": JSON.stringify({ clusters }) });
  expect(await cli(root, repairing(ids))).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
});

sandboxed("commits only what stays in its fence, turns its cells green and breaks nothing", async () => {
  const hosts = ["breaks", "escapes", "good", "shared", "skips"];
  const root = await project(
    { a: "x() {}", ...Object.fromEntries(hosts.map((host) => [host, failing(host)])) },
    { "core/a.cjs": "// one\n" },
  );
  const app = (host) => `hosts/${host}/app.cjs`;
  const mend = (host) => edit(app(host), `"${host}"`, '"right"');
  const agent = repairerOf({
    breaks: [{ summary: "Both.", edits: [...mend("breaks").edits, ...edit(app("breaks"), "ok(1)", "ok(0)").edits] }],
    escapes: [edit("hosts/escapes/../a/app.cjs", "x() {}", "x() { }"), mend("escapes")],
    good: [mend("good")],
    shared: [edit("core/a.cjs", "one", "two")],
    skips: [edit(app("skips"), "x() {", 'x() { return "skip";')],
  });
  const head = git(root, "rev-parse", "HEAD");
  writeFiles(root, { "notes.txt": "mine" });

  expect((await cli(root, ["integrations", ...agent.flags])).json.gate).toBe("CLUSTERS");
  expect(agent.jobs()).toEqual([]);
  const { exitCode, json } = await pass(root, "CLUSTERS");

  expect(exitCode).toBe(0);
  const hostOf = (id) => json.clusters.find((cluster) => cluster.id === id).cells[0].host;
  expect(Object.fromEntries(json.repairs.map((repair) => [hostOf(repair.cluster), repair]))).toMatchObject({
    breaks: { outcome: "failed", reason: expect.stringContaining("breaks another cell: breaks/y") },
    escapes: { outcome: "fixed", files: [app("escapes")] },
    good: { outcome: "fixed", files: [app("good")] },
    shared: { outcome: "needs-human", files: ["core/a.cjs"], diff: expect.stringContaining("+// two") },
    skips: { outcome: "failed", reason: expect.stringContaining("its status is skipped") },
  });
  expect(agent.jobs().some(({ prompt }) => prompt.includes("hosts/a/app.cjs, outside the fence"))).toBe(true);
  expect(json.branch).toMatch(/^redhanded\/integrations-\d{8}-\d{6}$/);
  expect(git(root, "log", "--format=%s", `main..${json.branch}`)).toBe("Repair escapes/x\nRepair good/x");
  expect(git(root, "diff", "--name-only", "main", json.branch)).toBe(`${app("escapes")}\n${app("good")}`);
  expect([git(root, "rev-parse", "HEAD"), git(root, "status", "--porcelain")]).toEqual([head, "?? notes.txt"]);
  expect(git(root, "worktree", "list").split("\n")).toHaveLength(1);
});

sandboxed("a repair that has waited starts from the HEAD of now", async () => {
  const root = await project({ a: "x() {}", b: failing("b") });
  await cli(root, ["integrations", "--triage-only"]);
  await cli(root, repairing("cl-001"));
  git(root, "commit", "--allow-empty", "-m", "Later");
  const agent = repairerOf({ b: [edit("hosts/b/app.cjs", '"b"', '"right"')] });
  const { json } = await cli(root, ["resume", ...agent.flags]);
  expect(git(root, "log", "-2", "--format=%s", json.branch)).toBe("Repair b/x\nLater");
});

sandboxed("repairs only the named clusters, and goes on once there is an agent", async () => {
  const root = await project({ a: "x() {}", b: failing("b"), c: failing("c") });
  await cli(root, ["integrations", "--triage-only"]);
  expect(await cli(root, repairing("cl-002"))).toMatchObject({
    exitCode: 3,
    json: { repairs: [{ cluster: "cl-002", outcome: "not-attempted" }] },
  });

  expect((await cli(root, ["resume", "--agent", "host"])).exitCode).toBe(4);
  const { jobs } = (await cli(root, ["jobs"])).json;
  expect(jobs).toMatchObject([{ role: "repairer", files: ["hosts/c/app.cjs"] }]);
  await cli(root, ["answer", jobs[0].id, "-"], { input: JSON.stringify(edit("hosts/c/app.cjs", '"c"', '"right"')) });
  const { json } = await cli(root, ["resume"]);
  expect(json.repairs).toMatchObject([{ cluster: "cl-002", outcome: "fixed" }]);

  git(root, "merge", json.branch);
  expect((await cli(root, repairing("cl-002"))).json.repairs[0].outcome).toBe("already-green");
});
