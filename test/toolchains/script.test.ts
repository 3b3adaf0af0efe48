import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, makeFolder, makeRepository, projectRoot } from "../support/folders.js";
import { testWith } from "../support/needs.js";
import { needs, usePythonTools, withModules } from "./support.js";

usePythonTools();
const script = join(projectRoot, "skills/find-bugs/scripts/run_static_checks.sh");

/** Every run must exit 0, keep stderr quiet and remove its copy. */
function run(cwd: string, env: Record<string, string> = {}, args: string[] = []) {
  const temporary = makeFolder();
  const { status, stdout, stderr } = spawnSync(script, args, {
    cwd,
    encoding: "utf8",
    env: { ...process.env, TMPDIR: temporary, ...env },
  });
  const copies = readdirSync(temporary).filter((name) => name.startsWith("static-checks"));
  expect({ status, stderr, copies }).toEqual({ status: 0, stderr: "", copies: [] });
  return {
    stdout,
    rows: stdout
      .split("\n")
      .filter((line) => line.startsWith("| "))
      .slice(1),
  };
}

/** A PATH with the script's own needs, and no `timeout`, git, Node or toolchain. */
function barePath(...more: string[]) {
  const bin = makeFolder();
  for (const name of [
    ..."bash sh awk cat chmod find grep gzip head ln mkdir mktemp rm sed sleep sort tar tr".split(" "),
    ...more,
  ]) {
    symlinkSync(["/usr/bin", "/bin"].map((dir) => join(dir, name)).find(existsSync), join(bin, name));
  }
  return bin;
}

const everyToolchain = {
  "web app/tsconfig.json": '{"compilerOptions":{"types":[],"lib":["es5"],"incremental":true}}',
  "web app/a.ts": 'export const n: number = "one";\n',
  "a.py": "print(misspelt)\n",
  "go/go.mod": "module m\n\ngo 1.20\n",
  "go/a.go": "package main\n\nfunc main() { misspelt() }\n",
  "rust/Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n',
  "rust/src/lib.rs": 'pub fn f() -> u8 { "one" }\n',
  "A.java": "class A { int n = misspelt; }\n",
  "net/A.csproj":
    '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup></Project>',
  "net/A.cs": 'class A { int n = "one"; }\n',
  "-a.php": "<?php $a = ;\n",
  "é.rb": "1 +* 2\n",
};

test("an empty folder, and one that is not there", () => {
  const folder = makeFolder();
  expect(run(folder).stdout).toBe("# Static analysis\n\nNo checks were run: no known toolchain was detected.\n");
  expect(run(folder, {}, ["absent"]).stdout).toContain("`absent` is not a folder.");
  expect(readdirSync(folder)).toEqual([]);
});

test("with no tools, each toolchain is unavailable", () => {
  const { rows } = run(makeFolder(everyToolchain), { PATH: barePath() });
  expect(rows.map((row) => /unavailable: `(\w+)`/.exec(row)?.[1]).join(" ")).toBe(
    "tsc python3 ruff go go cargo cargo javac dotnet php ruby",
  );
});

const tools = ["ruff", "cargo", "dotnet", "php", "ruby"].map((name) => needs(name));
testWith(
  ...tools,
  needs("go", "version"),
  needs("javac", "-version"),
)("finds a fault with each toolchain, and leaves no trace", () => {
  const root = withModules(everyToolchain, join(projectRoot, "node_modules"));
  const before = git(root, "status", "--porcelain", "--ignored");
  const { stdout } = run(root);
  for (const place of [
    "a.ts(1,14)",
    "a.py:1:7: F821",
    "a.go:3:15",
    "src/lib.rs:1:20",
    "A.java:1",
    " net/A.cs(1,19)",
    "-a.php on line 1",
    "é.rb:1",
  ]) {
    expect(stdout).toContain(place);
  }
  expect(stdout).not.toContain("static-checks.");
  expect(git(root, "status", "--porcelain", "--ignored")).toBe(before);
});

testWith(needs("make"))("stops a slow check without `timeout`, and runs no fixing command", () => {
  const root = makeRepository({
    "a/Makefile": "lint:\n\t@echo changed > Makefile; sleep 600\n",
    "b/Makefile": "lint:\n\teslint --fix .\n",
    "c/Makefile": "lint:\n\t@printf '\\033[31m```\\n# one\\ntwo\\n'; exit 1\n",
    "d/Makefile": "lint:\n\tnot-a-program-here; exit 1\n",
  });
  const { rows, stdout } = run(root, { PATH: barePath("make"), CHECK_TIMEOUT: "5", MAX_LINES: "2" });
  expect(rows).toEqual([
    "| make lint | `a` | timed out after 5 s |",
    "| make lint | `b` | not run: it has a fixing mode |",
    "| make lint | `c` | reported problems |",
    "| make lint | `d` | incomplete: something is not installed, so its errors may not be bugs |",
  ]);
  expect(stdout).toContain("\n\n    ```\n    # one\n\n2 more lines are not shown.\n");
  expect(git(root, "status", "--porcelain")).toBe("");
});
