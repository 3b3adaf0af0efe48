// Everything in the benchmark that is executed: the hidden checks, and the projects' own tests.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { benchDir } from "../corpus.mjs";
import { dependencies, release } from "./releases.mjs";

const timeout = 20 * 60_000;
const notSource = /^(\.git|\.bugaudit|\.venv|node_modules)$/;
const isTest = /(^|\/)(tests?\/|test_[^/]*\.py$|tests?\.py$)|_test\.(go|py)$/;

/** The ids of the cases whose check passes on the code in `dir`. */
export function passingChecks(target, dir, cases = target.cases, version = target.version) {
  return inCopy(target, dir, version, (root, execute) =>
    cases.filter((bug) => checkers[target.ecosystem](bug, root, execute)).map(({ id }) => id),
  );
}

const checkers = {
  npm({ check }, root, execute) {
    const cwd = root.slice(0, root.lastIndexOf("/node_modules/"));
    writeFileSync(join(cwd, "check.mjs"), check);
    return execute([process.execPath, "check.mjs"], cwd).passed;
  },
  pypi({ check }, root, execute) {
    writeFileSync(join(root, "../check.py"), check);
    return execute(["python", "../check.py"]).passed;
  },
  go({ check, checkPath, race }, root, execute) {
    writeFileSync(join(root, checkPath), check);
    const flags = ["-count=1", "-vet=off", "-run", "^TestCheck", ...(race ? ["-race"] : [])];
    const { passed, output } = execute(["go", "test", ...flags, `./${dirname(checkPath)}`]);
    rmSync(join(root, checkPath));
    return passed && !output.includes("no tests to run");
  },
};

/** The release's own tests that pass on it and fail on the code in `dir`. Null where it ships none that can run. */
export function brokenTests(target, dir) {
  if (!target.suite) return null;
  const original = release(target);
  const failuresOn = (code) =>
    inCopy(target, code, target.version, (root, execute) => {
      // An arm may have changed a test to suit its fix, or added its own.
      const testsIn = (folder) => readdirSync(folder, { recursive: true }).filter((path) => isTest.test(path));
      for (const path of testsIn(root)) rmSync(join(root, path), { recursive: true, force: true });
      for (const path of testsIn(original)) cpSync(join(original, path), join(root, path), { recursive: true });
      const { passed, output } = execute(target.suite);
      const named = [...output.matchAll(/^(?:\s*--- FAIL:|FAILED|ERROR:?|FAIL:) (\S+)/gm)].map(([, name]) => name);
      return passed || named.length > 0 ? named : ["the whole suite"];
    });
  const after = failuresOn(dir);
  const before = after.length > 0 ? failuresOn(original) : [];
  return after.filter((name) => !before.includes(name));
}

/** The cases that do not fail on the buggy release, or do not pass on the fixed one. */
export function unsoundCases(target) {
  const passesAnyway = passingChecks(target, release(target));
  const passesWhenFixed = [...new Set(target.cases.map(({ fixed }) => fixed))].flatMap((version) => {
    const cases = target.cases.filter(({ fixed }) => fixed === version);
    return passingChecks(target, release(target, version), cases, version);
  });
  return target.cases.map(({ id }) => id).filter((id) => passesAnyway.includes(id) || !passesWhenFixed.includes(id));
}

/** The copy's path is the same each time, so that Go's build cache serves it. */
function inCopy(target, dir, version, work) {
  const home = join(benchDir, "checks", target.id);
  const root = join(home, target.ecosystem === "npm" ? `node_modules/${target.package}` : "code");
  const installed = dependencies(target, version);
  rmSync(home, { recursive: true, force: true });
  mkdirSync(home, { recursive: true });
  if (target.ecosystem === "npm") cpSync(installed.path, join(home, "node_modules"), { recursive: true });
  cpSync(dir, root, { recursive: true, filter: (path) => path === dir || !notSource.test(basename(path)) });
  if (target.ecosystem === "pypi") symlinkSync(installed.path, join(root, installed.name));
  const execute = ([program, ...args], cwd = root) => {
    const env = { ...process.env, ...environmentOf(root) };
    const { status, stdout, stderr } = spawnSync(program, args, {
      cwd,
      env,
      timeout,
      encoding: "utf8",
      maxBuffer: 2 ** 28,
    });
    return { passed: status === 0, output: `${stdout}${stderr}` };
  };
  try {
    return work(root, execute);
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

/** What makes `python` run the copy in `root` with its dependencies. */
export function environmentOf(root) {
  return {
    PATH: [join(root, ".venv/bin"), process.env.PATH].join(delimiter),
    PYTHONPATH: [root, join(root, "src")].join(delimiter),
  };
}
