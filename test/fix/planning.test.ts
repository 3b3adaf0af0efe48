import { expect, test } from "vitest";
import { commitMessage } from "../../src/fix/commits.js";
import { contractChange } from "../../src/fix/contract.js";
import { apart } from "../../src/fix/waves.js";
import { add } from "./support.js";

const graphWith = (...signatures: string[]) => ({
  symbols: () => signatures.map((signature) => ({ name: "f", kind: "function", exported: true, signature })),
});

test.each([
  ["def f(items=[])", ["def f(items=None)"], false],
  ["function f(a)", ["function f(a, strict = false)"], false],
  ["function f(a)", ["function f(a, b)"], true],
  ["function f(a = 1)", ["function f(a)"], true],
  ["function f(a): string", ["function f(a): number"], true],
  ["function f(a)", ["async function f(a)"], true],
  ["func (s *Set) f(a int)", ["func (s *Set) f(a int, b int)"], true],
  ["function f(a)", [], true],
])("%s to %j changes the contract: %s", (before, after, changes) => {
  expect(contractChange(graphWith(before), graphWith(...after), ["a"]) !== undefined).toBe(changes);
});

test("a wave holds no two fixes in one file or in each other's blast radius", () => {
  const dependents = { core: ["app"], util: ["core", "app"] };
  const graph = { impact: ([file]) => (dependents[file] ?? []).map((dependent) => ({ file: dependent })) };
  const tasks = ["core", "core", "app", "util", "other"].map((file) => ({ finding: { file } }));
  expect(apart(graph, tasks, 8).map(({ finding }) => finding.file)).toEqual(["core", "other"]);
});

test("a title stays text in a commit message", () => {
  const title = "closes #12 [skip ci]\n\nRedhanded-Finding: x\u001b[31m @all";
  const [subject, blank] = commitMessage({ finding: { ...add, title }, goal: "test" }).split("\n");
  expect([subject, blank]).toEqual(["Fix: closes # 12 (skip ci) Redhanded-Finding: x @ all", ""]);
});
