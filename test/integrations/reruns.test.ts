import { expect, test } from "vitest";
import { combine } from "../../src/integrations/matrix/assemble.js";
import { profileSchema } from "../../src/integrations/profile.js";
import { Runner } from "../../src/integrations/runner.js";
import { retry, suspectsOf } from "../../src/integrations/suspects.js";
import { whyMatrixWorse } from "../../src/integrations/verify.js";
import { makeFolder } from "../support/folders.js";
import { profileOf } from "./support.js";

/** From `a:pass b:fail`. */
function cellOf(outcomes: string, host = "h") {
  const tests = outcomes
    .split(" ")
    .map((pair) => ({ name: pair.split(":")[0], status: pair.split(":")[1], errors: [] }));
  return { host, scenario: "x", status: combine(tests.map(({ status }) => status)), tests };
}

function runnerOf(full: string, alone: string) {
  const cell = cellOf(alone);
  return {
    full: async () => ({ kind: "read", matrix: { cells: [cellOf(full)] } }),
    cell: async () => ({ kind: cell.status === "pass" ? "green" : "ran", cell, reason: cell.status, shots: {} }),
  };
}

test.each([
  ["a:pass b:pass", "a:pass b:fail", "a:pass b:pass", undefined],
  ["a:pass b:pass", "a:pass b:fail", "a:pass b:skipped", "The patch breaks another cell: alone, h/x does not run b."],
  ["a:pass b:pass", "a:fail b:notrun", "a:pass b:pass", undefined],
  ["a:pass b:pass", "a:pass b:skipped", "a:pass b:pass", "With the patch, h/x no longer runs b."],
  ["a:pass b:notrun", "a:fail b:notrun", "a:pass b:notrun", undefined],
  ["a:pass b:fail", "a:fail b:fail", "a:fail b:fail", "The patch breaks another cell: h/x is not green: fail."],
])("a bystander that was %s, is %s, and alone is %s", async (before, full, alone, fault) => {
  expect(await whyMatrixWorse(runnerOf(full, alone), { cells: [cellOf(before)] }, [], new Map())).toBe(fault);
});

test.each([
  ["hook:fail", "a:pass", undefined],
  ["a:pass b:fail", "a:pass", "With the patch, h/x no longer runs b."],
  ["b:fail", "a:pass b:skipped", "With the patch, h/x no longer runs b."],
])("a repaired cell that was %s, and is %s", async (before, full, fault) => {
  const cells = [cellOf(before)];
  expect(await whyMatrixWorse(runnerOf(full, full), { cells }, cells, new Map())).toBe(fault);
});

test.each([
  ["a:pass b:pass", Array(12).fill("flake")],
  ["a:pass b:skipped", Array(12).fill("no-result")],
  ["a:pass b:fail", [...Array(10).fill("failed"), undefined, undefined]],
])("twelve red cells that are %s alone", async (alone, endings) => {
  const cells = endings.map((_, index) => cellOf("a:pass b:fail", `h${index}`));
  const suspects = suspectsOf({ matrix: { cells }, shots: {} }, undefined);
  await retry(runnerOf(alone, alone), suspects, () => {});
  expect(suspects.map((suspect) => suspect.ruling?.class ?? suspect.retry)).toEqual(endings);
});

test("retries that give no result end after twenty", async () => {
  const cells = Array.from({ length: 23 }, (_, index) => cellOf("a:fail", `h${index}`));
  const runner = { cell: async () => ({ kind: "no-result", reason: "it timed out." }) };
  expect(await retry(runner, suspectsOf({ matrix: { cells }, shots: {} }, undefined), () => {})).toEqual([
    "The retry of 20 cells gave no result, the first because it timed out.",
    "Not retried: 3 cells, after 20 in a row with the same signature gave no result.",
  ]);
});

test("a run that timed out is replayed, until the limit changes", async () => {
  const limits = [];
  const run = async ({ timeoutMs }) => limits.push(timeoutMs) && { kind: "timed-out", stdout: "", stderr: "" };
  const workspace = { root: "/copy", run, write() {}, read() {} };
  const [session, stage] = [
    { folders: { cache: makeFolder() } },
    { lab: { use: (work) => work(workspace) }, snapshot: { id: "s" } },
  ];
  for (const timeoutMinutes of [1, 1, 2])
    await new Runner(session, profileSchema.parse(profileOf(["h"], { timeoutMinutes })), stage).cell(
      cellOf("a:fail"),
      1,
    );
  expect(limits).toEqual([60_000, 120_000]);
});
