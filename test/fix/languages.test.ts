import { expect } from "vitest";
import { git, makeRepository } from "../support/folders.js";
import { bubblewrap, program, testWith } from "../support/needs.js";
import { add, commitsOn, fixThese } from "./support.js";

function findingIn(file: string, test: object) {
  const edits = [{ file, find: "a - b", replace: "a + b" }];
  return { ...add, file, proof: { ...add.proof, test }, patch: { ...add.patch, edits } };
}

testWith(bubblewrap, program("Python", ["python3", "--version"], "apt install python3"))(
  "a Python fix keeps its file's CRLF, under autocrlf and safecrlf",
  async () => {
    const root = makeRepository({ "calc.py": "def add(a, b):\r\n    return a - b\r\n" });
    git(root, "config", "core.autocrlf", "true");
    git(root, "config", "core.safecrlf", "true");
    const method = (name: string, call: string) =>
      `    def ${name}(self):\n        self.assertEqual(calc.add(${call})\n`;
    const source = `import unittest\nimport calc\n\nclass Add(unittest.TestCase):\n${method("test_sum", "1, 2), 3")}${method("test_zero", "1, 0), 1")}`;
    const test = { path: "test_add.py", source, runner: "unittest", failing: "test_sum", control: "test_zero" };
    const run = await fixThese(root, [findingIn("calc.py", test)]);
    expect(run.status).toEqual({ add: "fixed" });
    expect(git(root, "show", `${run.branch}:calc.py`)).toBe("def add(a, b):\r\n    return a + b");
  },
);

testWith(bubblewrap, program("Go", ["go", "version"], "install Go"))(
  "a Go test whose path is taken is committed beside it",
  async () => {
    const check = (name: string, wrong: string) =>
      `\nfunc ${name}(t *testing.T) {\n\tif ${wrong} {\n\t\tt.Fail()\n\t}\n}\n`;
    const head = 'package calc\n\nimport "testing"\n';
    const root = makeRepository({
      "go.mod": "module example.com/calc\n\ngo 1.19\n",
      "calc.go": "package calc\n\nfunc Add(a, b int) int { return a - b }\n",
      "calc_test.go": head + check("TestOld", "Add(0, 0) != 0"),
    });
    const source = head + check("TestSum", "Add(1, 2) != 3") + check("TestZero", "Add(1, 0) != 1");
    const test = { path: "calc_test.go", source, runner: "go", failing: "TestSum", control: "TestZero" };
    const run = await fixThese(root, [findingIn("calc.go", test)]);
    expect(run.status).toEqual({ add: "fixed" });
    expect(commitsOn(root, run.branch)).toEqual([["calc.go", expect.stringMatching(/^calc_\w{6}_test\.go$/)]]);
  },
);
