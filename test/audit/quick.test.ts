import { expect, test } from "vitest";
import { cli, scriptedAgent } from "../support/cli.js";
import { makeRepository } from "../support/folders.js";
import { ageBug, audit, bulkyFiles, cart, statuses, sumBug } from "./support.js";

test("a quick audit asks no skeptic, and the referee alone dismisses nothing", async () => {
  const referee = (job) => ({
    rulings: job.findings.map(({ id, file }) => ({
      id,
      verdict: file === "src/age.js" ? "bug" : "not-a-bug",
      severity: "high",
      confidence: "high",
      reason: "Scripted.",
    })),
  });
  const agent = scriptedAgent({ hunter: { findings: [ageBug, sumBug] }, referee });
  const { json } = await audit(makeRepository(cart), agent, "--depth", "quick");
  expect(agent.jobs().map(({ role }) => role)).toEqual(["hunter", "referee"]);
  expect(statuses(json)).toEqual({ "Eighteen is not adult": "confirmed", "Sum subtracts": "possible" });
  expect(json.run.method.join("\n")).toContain("2 findings went to a referee alone");
});

test("a quick audit's jobs grow once the code is over a megabyte", async () => {
  const jobsFor = async (files: number) =>
    (await cli(makeRepository(bulkyFiles(files)), ["audit", "--dry-run", "--depth", "quick"])).json.plan.length;
  expect([await jobsFor(12), await jobsFor(24)]).toEqual([12, 8]);
});

test("a reported symptom keeps its skeptic, and is never too rare", async () => {
  const referee = (_job, each) => ({
    rulings: each({ verdict: "bug", severity: "low", likelihood: "rare", confidence: "high" }),
  });
  const agent = scriptedAgent({ hunter: { findings: [ageBug] }, referee });
  const { json } = await audit(makeRepository(cart), agent, "--depth", "quick", "--issue", "I am 18, and was refused.");
  expect(agent.jobs().map(({ role }) => role)).toEqual(["hunter", "skeptic", "referee"]);
  expect(statuses(json)).toEqual({ "Eighteen is not adult": "confirmed" });
});
