import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { loopTest, model, outcomes, shop, world } from "./support.js";

const issue = ["farm", "--issue", "acme/shop#1"];
const harmless = {
  route: ["The user passes two numbers (math.js:1)."],
  harm: "A wrong sum.",
  gain: "little",
  routine: true,
};
const finder = (assessor: unknown) => model({ finding: { tags: ["security"] }, roles: { assessor } }).flags;

loopTest("a security bug passes its own gates, and its advisory is saved only after review", async () => {
  const { mock, run, answer, advisories, localBranches } = await world({
    "acme/shop": shop({ "SECURITY.md": "# Security\n\nReport holes privately.\n" }),
  });
  await run(...issue, ...finder(harmless));
  const gates = [];
  for (let gate = "RECON"; gate !== "ADVISORY-REVIEW"; gate = (await answer(gate)).json.gate) gates.push(gate);
  expect([gates, advisories()]).toEqual([["RECON", "TRIAGE", "SECURITY-ROUTE", "DISPATCH-CHANNEL"], []]);
  const done = await answer("ADVISORY-REVIEW");
  expect([outcomes(done), mock.writes(), localBranches()]).toEqual([{ "acme/shop#1": "advisory" }, [], []]);
  const advisory = readFileSync(done.json.targets[0].file, "utf8");
  for (const part of [
    "1. The user passes two numbers",
    "failed twice",
    "a + b",
    'SECURITY.md:3: "Report holes privately."',
  ])
    expect(advisory).toContain(part);
});

for (const [name, assessor, fields, gate] of [
  ["nothing speaks against it", harmless, {}, "DIFF"],
  ["the attacker may gain", { ...harmless, gain: "unsure" }, {}, "ADVISORY-REVIEW"],
  ["the patch is not routine", { ...harmless, routine: false }, {}, "ADVISORY-REVIEW"],
  ["the assessor fails", {}, {}, "ADVISORY-REVIEW"],
  ["private reporting is on", harmless, { privateReports: true }, "ADVISORY-REVIEW"],
] as const) {
  loopTest(`--auto stops at ${gate} when ${name}`, async () => {
    const { run } = await world({ "acme/shop": shop({}, fields) });
    expect((await run(...issue, "--auto", ...finder(assessor))).json.gate).toBe(gate);
  });
}

loopTest(
  "--auto-bypass saves an advisory even for a harmless one that only the issue calls a vulnerability",
  async () => {
    const issues = [{ number: 1, title: "A vulnerability in add" }];
    const { mock, run, advisories } = await world({ "acme/shop": shop({}, { issues }) });
    const done = await run(...issue, "--auto-bypass", ...model({ roles: { assessor: harmless } }).flags);
    expect([done.exitCode, advisories(), mock.writes()]).toEqual([0, ["acme/shop/issue-1.md"], []]);
  },
);

loopTest("no to a public channel leads to an advisory, and no to the security track to an ordinary patch", async () => {
  const { run, answer } = await world({ "acme/shop": shop() });
  await run(...issue, ...finder(harmless));
  for (const gate of ["RECON", "TRIAGE", "SECURITY-ROUTE"]) await answer(gate);
  expect((await answer("DISPATCH-CHANNEL", "--reject")).json.gate).toBe("ADVISORY-REVIEW");
  expect(outcomes(await answer("ADVISORY-REVIEW", "--reject"))).toEqual({ "acme/shop#1": "rejected" });

  await run(...issue, "--again", ...finder(harmless));
  for (const gate of ["RECON", "TRIAGE"]) await answer(gate);
  expect((await answer("SECURITY-ROUTE", "--reject")).json.gate).toBe("DIFF");
});
