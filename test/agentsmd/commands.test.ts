import { expect, test } from "vitest";
import { outcomeOf } from "../../src/agentsmd/commands.js";

test.each([
  ["make: clang-format: No such file or directory\nmake: *** [Makefile:2: lint] Error 127", "unverified"],
  ["make: *** No rule to make target 'check'.  Stop.", "unverified"],
  ["curl: (6) Could not resolve host: example.test", "unverified"],
  ["make: *** [Makefile:2: lint] Error 1", "failed"],
])("a command that prints %j is %s", (stderr, outcome) => {
  expect(outcomeOf({ kind: "exited", code: 2, stdout: "", stderr }).outcome).toBe(outcome);
});
