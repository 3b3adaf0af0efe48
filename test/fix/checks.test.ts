// What a fix is held against: the project's commands, earlier regression tests, and the ledger's coverage.
import { expect } from "vitest";
import { cli } from "../support/cli.js";
import { makeRepository } from "../support/folders.js";
import { bubblewrap, testWith } from "../support/needs.js";
import { add, files, fixThese, half, proven, repository, withEdits } from "./support.js";

const test = testWith(bubblewrap);
const whenFixed = (command: string) => `if grep -q 'a + b' math.js; then ${command}; fi`;

for (const [name, config, reason] of [
  [
    "a command under fix holds with toolchains off",
    { stages: { toolchains: false }, fix: { build: whenFixed("exit 1") } },
    "now fails",
  ],
  ["a check that can no longer run is a regression", { fix: { typecheck: whenFixed("not-installed") } }, "now fails"],
  [
    "a regression test may not break the build",
    { fix: { build: whenFixed("echo 'test/add.test.js:1:1: no'; exit 1") } },
    "Its regression test does not suit the project's own checks",
  ],
  [
    "two checks with one name are each compared with their own baseline",
    { checks: [{ name: "lint", command: "exit 1" }], fix: { lint: whenFixed("echo 'math.js:1:1: plus'") } },
    "lint now reports math.js:1: plus",
  ],
] as const) {
  test(name, async () => {
    const run = await fixThese(repository({ "redhanded.config.json": JSON.stringify(config) }), [add]);
    expect([run.status.add, run.reason.add]).toEqual(["quarantined", expect.stringContaining(reason)]);
  });
}

test("earlier regression tests that no suite runs are run together, and still catch a fix that undoes one", async () => {
  const root = makeRepository({ "math.js": files["math.js"] });
  const two = proven("two", "math.js", ["() => 1", "() => 2"], ["m.one() === 2", "m.one() > 0"], { severity: "low" });
  const undoing = withEdits(two, ...two.patch.edits, { file: "math.js", find: "a + b", replace: "a - b" });
  const run = await fixThese(root, [add, half, undoing]);
  expect(run.status).toEqual({ add: "fixed", half: "fixed", two: "quarantined" });
  expect(run.reason.two).toContain('regression: the regression test "failing" in test/add.test.js fails.');
});

test("fix says so when no model read the code for the ledger that it works from", async () => {
  const root = repository();
  await cli(root, ["audit", "--agent", "none"]);
  const { json, stderr } = await cli(root, ["fix"]);
  const warning = "no model has reviewed 2 of 2 source files in their present state (math.js, text.js)";
  expect([stderr, ...json.run.limitations]).toEqual(Array(2).fill(expect.stringContaining(warning)));
});
