import { expect, test } from "vitest";
import { suspectsOf } from "../../src/integrations/suspects.js";
import { decideGate, passGate } from "../../src/jobs/gates.js";
import { makeFolder } from "../support/folders.js";

test("a yes to one question is no yes to another about the same clusters", async () => {
  const session = { folders: { cache: makeFolder() } };
  const gate = { name: "CLUSTERS", shown: "cl-001", question: "Accept? Nothing will be repaired." };
  await passGate(session, gate);
  decideGate(session.folders, gate.name, { verdict: "approved", via: "flag" });
  expect(await passGate(session, gate)).toMatchObject({ verdict: "approved" });
  expect(await passGate(session, { ...gate, question: "Repair it?" })).toBeUndefined();
});

test("no part of a secret in an error reaches the signature", () => {
  const secret = ["xoxb", "123456789012", "1234567890123", "QwErTyUiOpAsDfGhJkLzXcVb"].join("-");
  const tests = [{ name: "posts", status: "fail", errors: [`Error: Slack refused ${secret}`] }];
  const matrix = { cells: [{ host: "a", scenario: "x", status: "fail", tests }] };
  expect(suspectsOf({ matrix, shots: {} }, undefined)[0].signature).toBe("Error: Slack refused [masked]");
});
