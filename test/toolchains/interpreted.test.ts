import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { makeFolder, projectRoot } from "../support/folders.js";
import { testWith } from "../support/needs.js";
import { check, digest, needs, usePythonTools } from "./support.js";

usePythonTools();
const withPython = testWith(needs("python3"));
const withPythonTools = testWith(needs("ruff"), needs("mypy"), needs("pyflakes"));
const wrong = 'def f(count: int) -> int:\n    return count\n\nf("one")\n';

withPython("Python's syntax errors are errors, but Python 2 and fixtures are not", async () => {
  const files = {
    "-é b.py": "x = 1\ndef f(:\n",
    "outside.py": "return 1\n",
    "old.py": 'print "hello"\n',
    "newer.py": "type Pair[T = int] = tuple[T, T]\n",
    "tests/fixtures/broken.py": "def\n",
  };
  expect(digest(await check(files, { only: ["python"] }))).toEqual([
    "python in .: found",
    "error -é b.py:2",
    "error outside.py:1",
    "lead old.py:1",
  ]);
});

withPython("a Python that is too old for the project is unavailable", async () => {
  const files = { "pyproject.toml": '[project]\nrequires-python = ">=3.99"\n', "a.py": "x = a ?? b\n" };
  const runs = await check(files, { only: ["python"] });
  expect(digest(runs)).toEqual(["python in .: unavailable"]);
  expect(runs[0].reason).toContain("needs version 3.99");
});

withPythonTools("ruff never fixes, and a type checker that the project has not adopted gives leads", async () => {
  const files = { "ruff.toml": "fix = true\nfix-only = true\n", "a.py": `${wrong}print(wrong is "a")\n` };
  expect(digest(await check(files))).toEqual([
    "python in .: passed",
    ...["ruff in .: found", "lead a.py:5 F632", "lead a.py:5 F821"],
    ...["mypy in .: found", "lead a.py:4 arg-type", "lead a.py:5 name-defined"],
  ]);
});

withPythonTools("pyflakes stands in for ruff", async () => {
  const bin = makeFolder();
  const tools = join(projectRoot, ".tools/python-checks/bin");
  symlinkSync(join(tools, "pyflakes"), join(bin, "pyflakes"));
  vi.stubEnv("PATH", `${bin}:/usr/bin:/bin`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const runs = await check({ "a.py": "import os\nprint(wrong)\n" }, { only: ["ruff"] });
  expect(digest(runs)).toEqual(["ruff in .: found", "lead a.py:2"]);
});

withPythonTools("an adopted type checker gives errors, unless an import is missing", async () => {
  const files = {
    "a/pyproject.toml": "[tool.mypy]\nstrict = true\n[tool.pyright]\n",
    "a/app/__init__.py": `${wrong}def untyped(): pass\n`,
    "b/pyproject.toml": "[tool.mypy]\n[tool.pyright]\n",
    "b/app.py": `import not_installed\n${wrong}`,
  };
  expect(digest(await check(files, { only: ["mypy", "pyright"] }))).toEqual([
    ...["mypy in a: found", "error a/app/__init__.py:4 arg-type", "lead a/app/__init__.py:5 no-untyped-def"],
    ...["pyright in a: found", "error a/app/__init__.py:4 reportArgumentType"],
    ...["mypy in b: unavailable", "pyright in b: unavailable"],
  ]);
});

testWith(needs("php"))("PHP", async () => {
  const files = {
    "a b.php": "<?php\n$a = ;\n",
    "good.php": "<?php\nclass A extends NotInstalled {}\n",
    "newer.php": "<?php\nclass B { const string NAME = 'b'; }\n",
    "next/composer.json": '{"require":{"php":"^99.0"}}',
    "next/a.php": "<?php\n$a = ;\n",
  };
  expect(digest(await check(files))).toEqual(["php in .: found", "error a b.php:2", "php in next: unavailable"]);
});

testWith(needs("ruby"), needs("rubocop"))("Ruby", async () => {
  const files = {
    "a.rb": "def f\n  1 +* 2\nend\n",
    "newer.rb": "def f(*)\n  g(*)\nend\n",
    "lint/.rubocop.yml": "AllCops:\n  NewCops: disable\n",
    "lint/b.rb": "require 'not_installed'\nputs({ a: 1, a: 2 })\n",
  };
  expect(digest(await check(files))).toEqual([
    ...["ruby in .: found", "error a.rb:2"],
    ...["rubocop in lint: found", "lead lint/b.rb:2 Lint/DuplicateHashKey"],
  ]);
});
