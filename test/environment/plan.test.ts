import { expect, test } from "vitest";
import { fingerprintOf } from "../../src/environment/cache.js";
import { classifyFailure } from "../../src/environment/index.js";
import { installers } from "../../src/environment/installers/index.js";
import { Tree } from "../../src/environment/tree.js";
import type { TestResult, TestRun } from "../../src/runners/index.js";
import { projectOf } from "../../src/runners/project.js";
import { snapshotOf } from "../support/snapshot.js";

/** The first try of each step. */
async function planFor(files: Record<string, string>) {
  const snapshot = await snapshotOf(files);
  const context = { tree: new Tree(snapshot.dir), project: projectOf(snapshot), tools: "T" };
  return installers.flatMap((installer) =>
    installer
      .packages(context.tree)
      .flatMap((dir) => installer.steps(dir, context).map(({ tries }) => `${dir}: ${tries[0]?.join(" ")}`))
      .map((line) => line.replace(/\S+python -m pip install --no-input \S+/, "pip")),
  );
}

test.each<[string, Record<string, string>, string[]]>([
  [
    "a workspace is installed from its top, and examples and fixtures not at all",
    {
      "package.json": '{ "workspaces": ["a"] }',
      "package-lock.json": "{}",
      "a/package.json": "{}",
      "examples/b/go.mod": "module b",
      "test/fixtures/go.mod": "module c",
    },
    [".: npm ci"],
  ],
  [
    "pnpm's version follows the lock file, never a URL in the manifest",
    { "package.json": '{ "packageManager": "pnpm@https://x.test/p.tgz" }', "pnpm-lock.yaml": "lockfileVersion: '6.0'" },
    [".: npm install --force --prefix T pnpm@8", ".: pnpm install --frozen-lockfile"],
  ],
  [
    "Python gets its test extras and groups",
    {
      "pyproject.toml":
        '[project.optional-dependencies]\ntest = []\ndev = []\n[project]\nname = "a"\n[dependency-groups]\ndev = ["pytest-mock", { include-group = "x" }]',
    },
    [".: python3 -m venv .venv", ".: pip --editable .[test]", ".: pip -- pytest-mock", ".: pip pytest"],
  ],
  [
    "a package outside the workspace's globs is installed by itself",
    {
      "package.json": '{ "workspaces": { "packages": ["./libs/*/", "!libs/own"] } }',
      "libs/a/package.json": "{}",
      "libs/a/esm/package.json": "{}",
      "libs/own/package.json": "{}",
      "web/package.json": "{}",
    },
    [".: npm install", "web: npm install", "libs/own: npm install"],
  ],
  [
    "pnpm's globs count too",
    { "package.json": "{}", "pnpm-workspace.yaml": "packages:\n  - a", "a/package.json": "{}", "b/package.json": "{}" },
    [".: npm install --force --prefix T pnpm@10", ".: pnpm install --frozen-lockfile", "b: npm install"],
  ],
  [
    "a requirements folder serves its parent",
    { "requirements/base.txt": "a", "requirements/test.txt": "b" },
    [
      ".: python3 -m venv .venv",
      ".: pip --requirement requirements/base.txt",
      ".: pip --requirement requirements/test.txt",
    ],
  ],
  [
    "the tests' requirements serve their parent",
    { "tests/requirements.txt": "a" },
    [".: python3 -m venv .venv", ".: pip --requirement tests/requirements.txt"],
  ],
  [
    "included groups are installed, even in a cycle",
    {
      "pyproject.toml":
        '[dependency-groups]\ntest = ["a", { include-group = "x" }]\nx = ["b", { include-group = "test" }]',
    },
    [".: python3 -m venv .venv", ".: pip -- a b"],
  ],
  [
    "Poetry's dev-dependencies are installed, but never a namesake of a local one",
    { "pyproject.toml": '[tool.poetry.dev-dependencies]\na = "*"\nb = { path = "b" }' },
    [".: python3 -m venv .venv", ".: pip -- a"],
  ],
  [
    "setup.py's dev extra stands in for a test extra",
    { "setup.py": 'setup(extras_require={"dev": ["a"]})' },
    [".: python3 -m venv .venv", ".: pip --editable .[test,tests,testing,dev]"],
  ],
  [
    "setup.py's dev extra is left out beside a test extra",
    { "setup.py": 'setup(extras_require={"dev": ["a"], "test": ["b"]})' },
    [".: python3 -m venv .venv", ".: pip --editable .[test,tests,testing]"],
  ],
  ["vendored Go needs nothing", { "go.mod": "module a", "vendor/modules.txt": "# a" }, []],
])("%s", async (_name, files, expected) => {
  expect(await planFor(files)).toEqual(expected);
});

test("a fingerprint follows manifests, lock files and the image, and not the source", async () => {
  async function of(more = {}, image = "one") {
    const snapshot = await snapshotOf({ "package.json": "{}", ...more });
    return fingerprintOf(new Tree(snapshot.dir), projectOf(snapshot), "docker", image);
  }
  expect(await of({ "index.js": "1" })).toBe(await of());
  const others = [of({ "yarn.lock": "a" }), of({ "yarn.lock": "b" }), of({ "a/package.json": "{}" }), of({}, "two")];
  expect(new Set(await Promise.all([of(), ...others])).size).toBe(5);
});

test("a baseline failure is the code's or the environment's", () => {
  const finished = (...tests: Partial<TestResult>[]) => ({ kind: "finished", output: "", tests }) as TestRun;
  const lacking = { outcome: "failed", cause: "environment" } as const;
  const runs: TestRun[] = [
    finished({ outcome: "passed" }),
    finished({ outcome: "passed" }, lacking),
    finished(lacking, { outcome: "failed", cause: "code" }),
    { kind: "unavailable", reason: "go is not installed", output: "" },
    { kind: "crashed", reason: "died", output: "error while loading shared libraries: libx.so" },
    { kind: "crashed", reason: "died", output: "SyntaxError" },
  ];
  expect(runs.map(classifyFailure)).toEqual([undefined, "environment", "code", "environment", "environment", "code"]);
});
