import { expect, test } from "vitest";
import { describe } from "../../src/farm/description.js";
import { add } from "../fix/support.js";

const submission = { fixed: [add], policy: {}, issue: 3, tool: "redhanded" };

test.each([
  ["x", "I used AI tools for this PR."],
  ["x", "This PR contains **AI-generated** code"],
  [" ", "This PR is AI-free"],
  [" ", "I tested all AI-generated code locally"],
  [" ", "I used AI\n  and have checked every line"],
  [" ", "I updated CLAUDE.md"],
])("[%s] %s", (mark, label) => {
  const { body } = describe({ ...submission, policy: { template: `- [ ] ${label}` } });
  expect(/- \[(.)\]/.exec(body)[1]).toBe(mark);
});

test("a discreet fix does not name the bug", () => {
  const { title, message } = describe({ ...submission, isDiscreet: true });
  expect([title, message]).toEqual(["Fix: a small correction", `${title}\n\nWritten with AI assistance.\n`]);
});

test("a partial fix does not close the issue", () => {
  expect(describe({ ...submission, isPartial: true }).body.split("\n")[0]).toBe("Part of #3");
});

test.each([
  ["in a code block", "```sh\n# run the tests\n- [ ] a box\n```"],
  ["too long for GitHub", `# Boxes\n${`- [ ] ${"a".repeat(299)}\n`.repeat(30)}`.repeat(9)],
])("a template that is %s is left out", (_, template) => {
  expect(describe({ ...submission, policy: { template } })).toEqual(describe(submission));
});
