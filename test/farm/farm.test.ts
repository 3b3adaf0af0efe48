import { expect, test } from "vitest";
import { commandOf, findingsSettled } from "../../src/farm/farm.js";

test("a draft settles only the bugs that it fixes", () => {
  const target = { bugs: [{ id: "a" }, { id: "b" }], repair: { fixed: [{ id: "b" }] } };
  expect(findingsSettled(target, { outcome: "draft" })).toEqual(["b"]);
  expect(findingsSettled(target, { outcome: "advisory" })).toEqual(["a", "b"]);
});

test("another model makes another command, and another limit does not", () => {
  expect(commandOf({ model: "a" })).not.toBe(commandOf({ model: "b" }));
  expect(commandOf({ model: "a", maxJobs: 1 })).toBe(commandOf({ model: "a" }));
});
