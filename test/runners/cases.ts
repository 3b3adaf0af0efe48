// For each runner: a monorepo whose package `pkg` has a bug in `double`, a proof of it, and a small suite.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { projectRoot } from "../support/folders.js";
import { type Need, npmTool, program } from "../support/needs.js";

export interface Case {
  runner: string;
  needs: Need[];
  files: Record<string, string>;
  cited: { file: string; startLine: number; endLine: number };
  /** Lines of the same file that the proof does not run. Absent where the runner gives no coverage. */
  unreached?: number;
  proof: { path: string; source: string; failing: string; control: string };
  offered: string[];
  /** `id: outcome`, and `/cause` for a failure. */
  suite: string[];
  /** A file of the suite, and how many of the results are its own. */
  narrowed: [string, number];
}

const installer = "bash .ci/install/runners.sh";
export const python = program("Python", ["python3", "-V"], installer);
export const go = program("Go", ["go", "version"], installer);
export const cargo = program("Cargo", ["cargo", "-V"], installer);
const surefire = join(homedir(), ".m2/repository/org/apache/maven/surefire/surefire-junit-platform/3.2.5");
export const maven = [
  program("Maven", ["mvn", "-v"], installer),
  { name: "JUnit", present: existsSync(surefire), howToGet: installer },
];

const whole = "(the file as a whole)";

function javascript(
  runner: string,
  script: string,
  header: string,
  equal: (actual: string, expected: number) => string,
): Case {
  const esm = runner === "vitest";
  const load = (name: string, from: string) =>
    esm ? `import { ${name} } from "${from}";` : `const { ${name} } = require("${from}");`;
  const start = `${header}\n${load("double", "../src/math.js")}\n`;
  const body = "function double(n) {\n  return n + 2;\n}\nfunction half(n) {\n  return n / 2;\n}\n";
  return {
    runner,
    needs: runner === "node-test" ? [] : [npmTool("runners", runner)],
    files: {
      "package.json": '{ "workspaces": ["pkg"], "scripts": { "test": "npm test --workspaces" } }',
      "pkg/package.json": JSON.stringify({
        scripts: { test: "eslint . && npm run unit", unit: `SHOP=open ${script}` },
      }),
      "pkg/src/math.js": `${body}${esm ? "export" : "module.exports ="} { double, half };\n`,
      "pkg/test/math.test.js": `${start}describe("math", () => {
        it("two", () => ${equal("double(2)", 4)});
        it("two", () => ${equal("process.env.SHOP.length", 4)});
        it("three", () => ${equal("double(3)", 6)});
        it.skip("later", () => {});
      });`,
      "pkg/test/broken.test.js": "const = ;",
      "pkg/test/needy.test.js": `${load("x", "not-installed")} x();`,
    },
    cited: { file: "pkg/src/math.js", startLine: 1, endLine: 3 },
    unreached: esm ? undefined : 5,
    proof: {
      path: "pkg/test/double.test.js",
      source: `${start}describe("double", () => {
        it("of 3 (n > 2)", () => ${equal("double(3)", 6)});
        it("of 2", () => ${equal("double(2)", 4)});
      });`,
      failing: "of 3 (n > 2)",
      control: "double > of 2",
    },
    offered: [
      runner,
      ...["node-test", "vitest", "jest", "mocha"].filter((id) => id !== runner && runner !== "node-test"),
    ],
    suite: [
      `pkg/test/broken.test.js > ${whole}: failed/code`,
      "pkg/test/math.test.js > math > later: skipped",
      "pkg/test/math.test.js > math > three: failed/code",
      "pkg/test/math.test.js > math > two #2: passed",
      "pkg/test/math.test.js > math > two: passed",
      `pkg/test/needy.test.js > ${whole}: failed/environment`,
    ],
    narrowed: ["pkg/test/math.test.js", 4],
  };
}

const assertEqual = (actual: string, expected: number) => `require("node:assert").strictEqual(${actual}, ${expected})`;
const toBe = (actual: string, expected: number) => `expect(${actual}).toBe(${expected})`;

function pythonCase(runner: string, tests: string, group: string): Case {
  const source = `from shop.math import double\n${tests}`;
  return {
    runner,
    needs: [python, program("pytest", ["python3", "-m", "pytest", "--version"], installer)],
    files: {
      "pkg/pyproject.toml": runner === "pytest" ? '[tool.pytest.ini_options]\naddopts = "-x"\n' : "",
      "pkg/src/shop/__init__.py": "",
      "pkg/src/shop/math.py": "def double(n):\n    return n + 2\n\ndef half(n):\n    return n / 2\n",
      "pkg/tests/test_math.py": source,
      "pkg/tests/test_broken.py": "def (",
      "pkg/tests/test_needy.py": "import not_installed",
    },
    cited: { file: "pkg/src/shop/math.py", startLine: 1, endLine: 2 },
    unreached: 5,
    proof: {
      path: "pkg/tests/test_double.py",
      source,
      failing: "test_three",
      control: group ? "Math.test_two" : "test_two",
    },
    offered: runner === "pytest" ? ["pytest", "unittest"] : ["unittest", "pytest"],
    suite: [
      `pkg/tests/test_broken.py > ${whole}: failed/code`,
      `pkg/tests/test_math.py > ${group}test_three${group ? "" : "[3]"}: failed/code`,
      `pkg/tests/test_math.py > ${group}test_two: passed`,
      `pkg/tests/test_needy.py > ${whole}: failed/environment`,
    ],
    narrowed: ["pkg/tests/test_math.py", 2],
  };
}

const goTests = (suffix: string) => `package math
import "testing"
func TestThree${suffix}(t *testing.T) { if got := double(3); got != 6 { t.Errorf("got %v, want %v", got, 6) } }
func TestTwo${suffix}(t *testing.T) { t.Run("small", func(t *testing.T) { if double(2) != 4 { t.Fail() } }) }
`;
const rustTests =
  "#[test]\nfn three() { assert_eq!(shop::double(3), 6); }\n#[test]\nfn two() { assert_eq!(shop::double(2), 4); }\n";
const javaTests = (name: string) => `package shop;
import static org.junit.jupiter.api.Assertions.assertEquals;
import org.junit.jupiter.api.Test;
class ${name} {
  @Test void three() { assertEquals(6, Sums.twice(3)); }
  @Test void two() { assertEquals(4, Sums.twice(2)); }
}`;
const pom = readFileSync(join(projectRoot, "test/tools/runners/pom.xml"), "utf8");
const coordinates = (name: string) => `<groupId>example</groupId><artifactId>${name}</artifactId><version>1</version>`;
const modulePom = (name: string, more = "") =>
  `<project><modelVersion>4.0.0</modelVersion><parent>${coordinates("parent")}</parent><artifactId>${name}</artifactId>${more}</project>`;

export const cases: Case[] = [
  javascript("node-test", "node --test test/*.test.js", 'const { describe, it } = require("node:test");', assertEqual),
  javascript("vitest", "vitest run --coverage", 'import { describe, expect, it } from "vitest";', toBe),
  javascript("jest", "jest -i --bail", "", toBe),
  javascript("mocha", "nyc --reporter=text mocha -R dot --bail 'test/*.js'", "", assertEqual),
  pythonCase(
    "pytest",
    'import pytest\n@pytest.mark.parametrize("n", [3])\ndef test_three(n):\n    assert double(n) == 6\ndef test_two():\n    assert double(2) == 4\n',
    "",
  ),
  pythonCase(
    "unittest",
    "import unittest\nclass Math(unittest.TestCase):\n    def test_three(self):\n        self.assertEqual(double(3), 6)\n    def test_two(self):\n        self.assertEqual(double(2), 4)\n",
    "Math > ",
  ),
  {
    runner: "go",
    needs: [go],
    files: {
      "pkg/go.mod": "module example.com/shop\n\ngo 1.19\n",
      "pkg/math/math.go":
        "package math\nfunc double(n int) int {\n\treturn n + 2\n}\nfunc half(n int) int {\n\treturn n / 2\n}\n",
      "pkg/math/math_test.go": goTests(""),
      "pkg/broken/broken_test.go": "package broken\nvar n int = missing\n",
    },
    cited: { file: "pkg/math/math.go", startLine: 2, endLine: 4 },
    unreached: 6,
    proof: {
      path: "pkg/math/double_test.go",
      source: goTests("Again"),
      failing: "TestThreeAgain",
      control: "TestTwoAgain",
    },
    offered: ["go"],
    suite: [
      `pkg/broken > ${whole}: failed/code`,
      "pkg/math > TestThree: failed/code",
      "pkg/math > TestTwo > small: passed",
      "pkg/math > TestTwo: passed",
    ],
    narrowed: ["pkg/math/math_test.go", 3],
  },
  {
    runner: "cargo",
    needs: [cargo],
    files: {
      "Cargo.toml": '[workspace]\nmembers = ["pkg"]\nresolver = "2"\n',
      "pkg/Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
      "pkg/src/lib.rs":
        "/// ```\n/// assert_eq!(shop::double(2), 4);\n/// ```\npub fn double(n: i32) -> i32 {\n    n + 2\n}\n#[cfg(test)]\nmod tests {\n    #[test]\n    #[ignore]\n    fn later() {}\n}\n",
      "pkg/tests/math.rs": rustTests,
    },
    cited: { file: "pkg/src/lib.rs", startLine: 5, endLine: 5 },
    proof: { path: "pkg/tests/double.rs", source: rustTests, failing: "three", control: "two" },
    offered: ["cargo"],
    suite: [
      "pkg > pkg/src/lib.rs - double: passed",
      "pkg/src/lib.rs > tests > later: skipped",
      "pkg/tests/math.rs > three: failed/code",
      "pkg/tests/math.rs > two: passed",
    ],
    narrowed: ["pkg/tests/math.rs", 2],
  },
  {
    runner: "junit",
    needs: maven,
    files: {
      "pom.xml": pom.replace(
        "<properties>",
        "<packaging>pom</packaging><modules><module>core</module><module>pkg</module></modules>$&",
      ),
      "core/pom.xml": modulePom("core"),
      "core/src/main/java/shop/Sums.java":
        "package shop;\npublic class Sums {\n  static int twice(int n) { return n + 2; }\n}\n",
      "pkg/pom.xml": modulePom("pkg", `<dependencies><dependency>${coordinates("core")}</dependency></dependencies>`),
      "pkg/src/test/java/shop/SumsTest.java": javaTests("SumsTest"),
    },
    cited: { file: "core/src/main/java/shop/Sums.java", startLine: 3, endLine: 3 },
    proof: {
      path: "pkg/src/test/java/shop/TwiceTest.java",
      source: javaTests("TwiceTest"),
      failing: "TwiceTest#three",
      control: "two",
    },
    offered: ["junit"],
    suite: [". > shop > SumsTest > three: failed/code", ". > shop > SumsTest > two: passed"],
    narrowed: ["pkg/src/test/java/shop/SumsTest.java", 2],
  },
];
