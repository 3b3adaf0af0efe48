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
  [
    "a pre-release of a package manager keeps its suffix",
    { "package.json": '{ "packageManager": "pnpm@9.0.0-rc.1+sha1.abc" }' },
    [".: npm install --force --prefix T pnpm@9.0.0-rc.1", ".: pnpm install --frozen-lockfile"],
  ],
  [
    "a folder that only matches a workspace's glob is no member",
    { "package.json": '{ "workspaces": ["libs/*"] }', "libs/group/a/package.json": "{}" },
    [".: npm install", "libs/group/a: npm install"],
  ],
  [
    "a Poetry project that is no package gets its dependencies, at their locked versions",
    {
      "pyproject.toml":
        '[build-system]\n[tool.poetry]\npackage-mode = false\n[tool.poetry.dependencies]\npython = "^3.9"\na = "^0.2.3"\nb = { version = "~1.2", extras = ["x"] }\nc = { version = "1", source = "corp" }\nd = [{ path = "d" }]\n[tool.poetry.group.test.dependencies]\ne = "^1 || ^2"\nf = ">=1, <3"',
      "poetry.lock": '[[package]]\nname = "a"\nversion = "0.2.5"',
    },
    [
      ".: python3 -m venv .venv",
      `.: sh -c printf '%s\\n' "$@" >.venv/pins.txt sh a==0.2.5`,
      ".: pip --constraint=.venv/pins.txt -- a>=0.2.3,<0.3 b[x]>=1.2,<1.3",
      ".: pip --constraint=.venv/pins.txt -- e f>=1,<3",
    ],
  ],
  [
    "a Pipfile and a dev folder's requirements are installed",
    { Pipfile: '[packages]\na = "==1"\n[dev-packages]\nb = "*"', "dev/requirements.txt": "c" },
    [".: python3 -m venv .venv", ".: pip --requirement dev/requirements.txt", ".: pip -- a==1", ".: pip -- b"],
  ],
  [
    "a test command is no test extra",
    { "setup.py": 'setup(extras_require={"dev": ["a"]}, cmdclass={"test": Run})' },
    [".: python3 -m venv .venv", ".: pip --editable .[test,tests,testing,dev]"],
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

test("a project that the workspace above it leaves out is installed by itself", async () => {
  const files = {
    "Cargo.toml": '[workspace]\nmembers = ["in"]\nexclude = ["out"]',
    "pom.xml": "<module>in</module><!-- <module>out</module> -->",
    "in/src/it/sample/pom.xml": "",
    "pyproject.toml": '[tool.uv.workspace]\nmembers = ["i*"]',
    "uv.lock": "",
  };
  const below = ["in", "out"].flatMap((dir) =>
    ["Cargo.toml", "pom.xml", "setup.py"].map((name) => [`${dir}/${name}`, ""]),
  );
  const tree = new Tree((await snapshotOf({ ...files, ...Object.fromEntries(below) })).dir);
  const found = Object.fromEntries(installers.map(({ name, packages }) => [name, packages(tree).join()]));
  expect(found).toEqual({ Node: "", Go: "", Python: ".,out", Cargo: ".,out", Maven: ".,out" });
});
