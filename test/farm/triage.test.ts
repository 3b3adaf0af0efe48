import { expect, test } from "vitest";
import { withinBudget } from "../../src/farm/triage.js";

test("a file that is too large keeps no smaller one out of the review", () => {
  const files = [1_000, 200_000, 100_000, 20_000].map((bytes) => ({ bytes }));
  expect(withinBudget(files)).toEqual([files[0], files[2]]);
  expect(withinBudget(files.slice(1))).toEqual([files[1]]);
});
