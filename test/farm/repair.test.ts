import { expect, test } from "vitest";
import { lastEdits } from "../../src/farm/repair.js";
import { add, half } from "../fix/support.js";

test("the last patch that was tried is handed back, past tasks and attempts with none", () => {
  const tasks = [
    { finding: {}, failures: [] },
    { finding: add, failures: [half.patch, { edits: [] }] },
  ];
  expect(lastEdits(tasks)).toEqual(half.patch.edits);
});
