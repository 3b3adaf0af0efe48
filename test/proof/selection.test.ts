import { expect } from "vitest";
import { checkProof } from "../../src/audit/proof/check.js";
import { project } from "../runners/support.js";
import { npmTool, testWith } from "../support/needs.js";

testWith(npmTool("runners", "mocha"))("a name that selects no test is not taken for a crash", async () => {
  const { workspace } = await project({ "package.json": "{}", "a.js": "exports.a = () => 1;\n" }, true);
  const source = 'const { a } = require("./a.js");\nit("control", () => { a(); });\nit("adds(1)", () => { a(); });\n';
  const test = { path: "a.test.js", source, runner: "mocha", failing: "adds", control: "control" };
  const edits = [{ file: "a.js", find: "1", replace: "2" }];
  const outcome = await checkProof(workspace, { test, edits }, { file: "a.js", startLine: 1, endLine: 1 });
  expect(outcome.kind).toMatch(/^(rejected|passes-untouched)$/);
});
