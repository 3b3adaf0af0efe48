import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli, hunted, scriptedAgent, startCli } from "../support/cli.js";
import { git, makeFolder, makeRepository, writeFiles } from "../support/folders.js";
import { bubblewrap, testWith } from "../support/needs.js";
import { ageBug, cart, report, statuses, sumBug } from "./support.js";

function proof(name: string, imports: string, failing: string, control: string, edit: object) {
  const source = `import assert from "node:assert/strict";\nimport test from "node:test";\n${imports}\ntest("bug", () => assert.equal(${failing}));\ntest("control", () => assert.equal(${control}));\n`;
  return {
    test: { path: `test/${name}.test.js`, source, runner: "node-test", failing: "bug", control: "control" },
    expectation: "README.md says so.",
    edits: [edit],
  };
}
const importAge = 'import { isAdult } from "../src/age.js";';
const ageEdit = { file: "src/age.js", find: "age > 18", replace: "age >= 18" };
const ageProof = proof("age", importAge, "isAdult(18), true", "isAdult(30), true", ageEdit);

/** `proofs` holds each finding's attempts, by its title. */
function agentWith(bugs: object[], proofs: Record<string, object[]>, hunter: unknown = { findings: bugs }) {
  const prover = (job) => ({
    proofs: job.findings.flatMap(({ id, title }) =>
      [data.proofs[title]?.[job.prompt.includes(`attempt at ${id}`) ? 1 : 0] ?? []]
        .flat()
        .map((sent) => ({ id, ...sent })),
    ),
  });
  return scriptedAgent({ hunter, prover }, { bugs, proofs });
}
const sandboxed = testWith(bubblewrap);

sandboxed("a proven finding ranks first, shows its test and patch, and reproduces with no model", async () => {
  const root = makeRepository(cart);
  const agent = agentWith([sumBug, ageBug], { [ageBug.title]: [ageProof] });
  const { json } = await cli(root, ["audit", ...agent.flags]);
  expect(json.findings).toMatchObject([
    { status: "proven", proof: { expected: "true", actual: "false", reached: "yes" }, patch: { kind: "code" } },
    { status: "confirmed", reason: "Not proven: the prover sent no proof." },
  ]);
  expect(report(root)).toContain("+  return age >= 18;");
  expect(git(root, "status", "--porcelain")).toBe("?? BUG_REPORT.md");
  expect((await cli(root, ["audit", ...agent.flags])).json).toMatchObject({
    usage: { jobs: 0 },
    findings: [{ status: "proven" }, {}],
  });

  const [{ id }] = json.findings;
  expect(await cli(root, ["reproduce", id])).toMatchObject({ exitCode: 0, json: { reproduced: true } });
  writeFiles(root, { "src/age.js": cart["src/age.js"].replace(">", ">="), [ageProof.test.path]: ageProof.test.source });
  expect(await cli(root, ["reproduce", id])).toMatchObject({
    exitCode: 3,
    json: { reproduced: false, outcome: "passes-untouched" },
  });
});

sandboxed("a failed attempt gets one more try, with the real output", async () => {
  const broken = proof(
    "age",
    'import { isAdult } from "../src/misspelt.js";',
    "isAdult(18), true",
    "isAdult(30), true",
    ageEdit,
  );
  const agent = agentWith([ageBug, sumBug], { [ageBug.title]: [broken, ageProof], [sumBug.title]: [broken, broken] });
  const { json } = await cli(makeRepository(cart), ["audit", ...agent.flags]);
  expect(statuses(json)).toEqual({ [ageBug.title]: "proven", [sumBug.title]: "confirmed" });
  expect(agent.jobs("prover").map(({ prompt }) => prompt.includes("Cannot find module"))).toEqual([false, true]);
});

sandboxed("an honest test that passes makes a finding possible; a docs fix needs no test", async () => {
  const docs = {
    expectation: "The code is right.",
    edits: [{ file: "README.md", find: "age of 18", replace: "age of 19" }],
  };
  const disguised = { ...docs, kind: "docs", edits: [ageEdit] };
  const bugs = ["Passes", "Docs", "Disguised"].map((title) => ({ ...ageBug, title }));
  const passes = proof("age", importAge, "isAdult(19), true", "isAdult(30), true", ageEdit);
  const { json } = await cli(makeRepository(cart), [
    "audit",
    ...agentWith(bugs, { Passes: [passes], Docs: [docs], Disguised: [disguised] }).flags,
  ]);
  const outcomes = json.findings.map(({ title, status, patch }) => [title, status, patch?.kind]).sort();
  expect(outcomes).toEqual([
    ["Disguised", "confirmed", undefined],
    ["Docs", "confirmed", "docs"],
    ["Passes", "possible", undefined],
  ]);
});

sandboxed("findings that one patch cures are one, and stay one on the next run", async () => {
  const root = makeRepository({
    ...cart,
    "src/vote.js": 'import { isAdult } from "./age.js";\nexport function mayVote(age) {\n  return isAdult(age);\n}\n',
  });
  const symptom = hunted("src/vote.js", 3, "return isAdult(age);", {
    title: "Eighteen may not vote",
    severity: "critical",
  });
  const workaround = { file: "src/vote.js", find: "return isAdult(age)", replace: "return age === 18 || isAdult(age)" };
  const voteProof = proof(
    "vote",
    'import { mayVote } from "../src/vote.js";',
    "mayVote(18), true",
    "mayVote(30), true",
    workaround,
  );
  const agent = agentWith([symptom, ageBug], { [ageBug.title]: [ageProof], [symptom.title]: [voteProof] });
  for (const jobs of [4, 0]) {
    const { json } = await cli(root, ["audit", ...agent.flags]);
    expect(json).toMatchObject({
      usage: { jobs },
      gone: [],
      findings: [{ title: ageBug.title, alsoAt: [{ file: "src/vote.js", title: symptom.title }] }],
    });
  }
  await cli(root, ["dismiss", (await cli(root, ["status"])).json.findings[0].id, "--why", "Adults are 19 here."]);
  expect(Object.values(statuses((await cli(root, ["audit", ...agent.flags])).json))).toEqual([
    "dismissed",
    "dismissed",
  ]);
});

sandboxed("an entry that takes a worse symptom's severity is named after that symptom", async () => {
  const bugs = [ageBug, { ...ageBug, title: "Adults are locked out" }];
  const narrow = { file: "src/age.js", find: "return age", replace: 'return age === "18" || age' };
  const textProof = proof("text", importAge, 'isAdult("18"), true', "isAdult(30), true", narrow);
  const agent = scriptedAgent(
    {
      hunter: { findings: bugs },
      referee: (job) => ({
        rulings: job.findings.map(({ id, title }) => ({
          id,
          verdict: "bug",
          confidence: "high",
          reason: "",
          severity: data[title].severity,
        })),
      }),
      prover: (job) => ({ proofs: job.findings.map(({ id, title }) => ({ id, ...data[title].proof })) }),
    },
    {
      [bugs[0].title]: { severity: "low", proof: ageProof },
      [bugs[1].title]: { severity: "critical", proof: textProof },
    },
  );
  expect((await cli(makeRepository(cart), ["audit", ...agent.flags])).json.findings).toMatchObject([
    {
      severity: "critical",
      title: "Adults are locked out (same fix: Eighteen is not adult)",
      patch: { edits: [ageEdit] },
    },
  ]);
});

sandboxed("a proven bug prompts a search for the same mistake elsewhere", async () => {
  const last = (list) => `export function last(${list}) {\n  return ${list}[${list}.length] ?? null;\n}\n`;
  const root = makeRepository({ ...cart, "src/one.js": last("items"), "src/two.js": last("rows") });
  const bugs = [
    hunted("src/one.js", 2, "return items[items.length] ?? null;", { title: "One" }),
    hunted("src/two.js", 2, "rows[rows.length]", { title: "Two" }),
  ];
  const edit = { file: "src/one.js", find: "items.length", replace: "items.length - 1" };
  const hunter = (job) => ({ findings: [data.bugs[job.prompt.includes("Alike: src/two.js:2.") ? 1 : 0]] });
  const agent = agentWith(
    bugs,
    { One: [proof("one", 'import { last } from "../src/one.js";', "last([7]), 7", "last([]), null", edit)] },
    hunter,
  );
  expect(statuses((await cli(root, ["audit", ...agent.flags])).json)).toEqual({ One: "proven", Two: "confirmed" });
});

sandboxed("`try` runs a script on a copy", async () => {
  const root = makeRepository(cart);
  const input = `import fs from "node:fs";\nimport { sum } from "./src/sum.js";\nfs.rmSync("README.md");\nconsole.log("sum is", sum(5, 3));`;
  expect((await startCli(root, ["try", "-"], { input })).stdout).toContain("sum is 2");
  expect(git(root, "status", "--porcelain")).toBe("");
});

test.runIf(process.platform === "linux")("with no sandbox nothing is proven, unless the user allows it", async () => {
  const bin = makeFolder({ bwrap: "#!/bin/sh\necho refused >&2\nexit 1\n" });
  chmodSync(join(bin, "bwrap"), 0o755);
  const env = { PATH: `${bin}:${process.env.PATH}` };
  const root = makeRepository({ ...cart, "redhanded.config.json": '{"checks":[{"name":"own","command":"true"}]}' });
  const agent = agentWith([ageBug], { [ageBug.title]: [ageProof] });

  const { json } = await cli(root, ["audit", ...agent.flags], { env });
  expect([statuses(json), agent.jobs("prover"), json.checks.at(-1).outcome]).toEqual([
    { [ageBug.title]: "confirmed" },
    [],
    "not-run",
  ]);
  expect(report(root)).toContain("run only in a sandbox");
  expect((await startCli(root, ["try", "-"], { env, input: "1" })).exitCode).toBe(2);
  expect(statuses((await cli(root, ["audit", "--unsandboxed", ...agent.flags], { env })).json)).toEqual({
    [ageBug.title]: "proven",
  });
});
