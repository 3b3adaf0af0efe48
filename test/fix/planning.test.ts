import { expect, test } from "vitest";
import { commitMessage, inert } from "../../src/fix/commits.js";
import { contractChange, lostAlias } from "../../src/fix/contract.js";
import { fixer } from "../../src/fix/fixer.js";
import { withFreePath } from "../../src/fix/screen.js";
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
  ["function f(xs: string[] = [], g: () => void = a)", ["function f(xs: string[] = [1], g: () => void = b)"], false],
  ["function f({ x = 1 } = {}, y = a < b)", ["function f({ x = 1 } = z, y = a > b)"], false],
  ["function f(a: T)", ["function f(a?: T, o?: Record<string, number>)"], false],
  ["function f(a?: T)", ["function f(a: T)"], true],
  ["def f(a, **kwargs)", ["def f(a, b=1, *, c=2, **kwargs)"], false],
  ["def f(a, *rest)", ["def f(a, b=1, *rest)"], true],
  ["def f(a)", ["def f(a, *, b)"], true],
  ["void f(int a)", ["void f(int a, int... rest)"], false],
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

test.each([
  ["see a/b/pull/12", "see a/b/pull/ 12"],
  ["`a`@kim and `@scope/name`", "`a`@ kim and `@scope/name`"],
  ["items[skip + 1] [no ci] [actions skip]", "items[skip + 1] (no ci) (actions skip)"],
])("%s is written as %s", (text, written) => {
  expect(inert(text)).toBe(written);
});

test.each([
  ["Breaking change", "breaking"],
  [true, "unclear"],
  ["none", null],
  [false, null],
])("the fixer's quarantine %j is read as %j", (quarantine, read) => {
  expect(fixer.answer.parse({ summary: "", edits: [], quarantine }).quarantine).toBe(read);
});

test("a Java test whose path is taken is renamed with its class", () => {
  const taken = { path: "a/SumTest.java", source: "class SumTest {}", failing: "SumTest.adds", control: "loads" };
  const { path, ...rest } = withFreePath({ worktree: { has: () => true } }, add, taken);
  const [, name] = /^a\/(Sum_\w{6}Test)\.java$/.exec(path);
  expect(rest).toEqual({ source: `class ${name} {}`, failing: `${name}.adds`, control: "loads" });
});

test.each([
  ["export { sum as add };", "export { sum as plus };", "add"],
  ["module.exports = { one, add: sum };", "module.exports = { one, sum };", "add"],
  ["exports.add = sum;", "exports.plus = sum;", "add"],
  ["export { sum as add };", "export const add = sum;", undefined],
])("%s to %s loses the export %s", (before, after, lost) => {
  expect(lostAlias(before, after)).toBe(lost);
});

test("a later overload is part of the contract", () => {
  const graph = (overload: string) => ({
    symbols: () => [{ ...graphWith("f(a)").symbols()[0], overloads: [overload] }],
  });
  expect(contractChange(graph("f(a, b)"), graph("f(a, b, c)"), ["a"])).toBe(
    "It changes `f(a, b)` in a to `f(a, b, c)`.",
  );
});
