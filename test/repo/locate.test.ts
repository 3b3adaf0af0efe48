import { symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { locateRepository } from "../../src/repo/locate.js";
import { isTestPath, safeRelativePath } from "../../src/repo/paths.js";
import { makeFolder, makeRepository } from "../support/folders.js";

afterEach(() => vi.unstubAllEnvs());

const files = { "src/a.js": "", "src/deep/b.js": "", "lib/c.js": "" };

async function locate(paths: string[], cwd: string, options?: { mustExist: boolean }) {
  const located = await locateRepository(paths, cwd, options);
  return [located.repository.root, located.repository.isGit, located.paths];
}

test("paths are resolved once, against the work tree", async () => {
  const root = makeRepository(files);
  expect(await locateRepository([], root)).toEqual({
    repository: { root, name: basename(root), isGit: true },
    paths: [],
  });
  expect(await locate([], join(root, "src"))).toEqual([root, true, ["src"]]);
  expect(await locate(["deep\\b.js", "../lib/", "./a.js", "a.js"], join(root, "src"))).toEqual([
    root,
    true,
    ["src/deep/b.js", "lib", "src/a.js"],
  ]);
  expect(await locate(["..", "a.js"], join(root, "src"))).toEqual([root, true, []]);
  const elsewhere = makeFolder();
  symlinkSync(root, join(elsewhere, "link"));
  expect(await locate(["link/lib"], elsewhere)).toEqual([root, true, ["lib"]]);
});

test("a plain folder is the current one if that holds the paths, else the nearest that does", async () => {
  const root = makeFolder(files);
  expect(await locate(["src/a.js"], root)).toEqual([root, false, ["src/a.js"]]);
  expect(await locate([join(root, "src/a.js")], makeFolder())).toEqual([join(root, "src"), false, ["a.js"]]);
  expect(await locate(["deep", "../lib"], join(root, "src"))).toEqual([root, false, ["src/deep", "lib"]]);
});

test("the home folder is not taken for the repository of a project inside it", async () => {
  const home = makeFolder(files);
  vi.stubEnv("HOME", home);
  expect(await locate(["src"], home)).toEqual([join(home, "src"), false, []]);
});

test("without git, a work tree is a plain folder", async () => {
  const root = makeRepository(files);
  vi.stubEnv("PATH", makeFolder());
  expect(await locate(["src"], root)).toEqual([root, false, ["src"]]);
});

test("bad paths are usage errors", async () => {
  const root = makeRepository(files);
  await expect(locate(["gone/x.js"], root)).rejects.toMatchObject({ problem: "gone/x.js does not exist." });
  expect(await locate(["gone/x.js"], root, { mustExist: false })).toEqual([root, true, ["gone/x.js"]]);
  await expect(locate(["src", makeRepository()], root)).rejects.toThrow("different repositories");
  await expect(locate([".git/config"], root)).rejects.toMatchObject({ name: "UsageError" });
  await expect(locate([], join(root, "nowhere"))).rejects.toThrow("is not a folder");
});

test("a model's path is normalised or refused", () => {
  const spellings = ["./src/a.js", "src\\a.js", "src//x/../a.js", "/repo/src/a.js"];
  expect(spellings.map((path) => safeRelativePath(path, "/repo/"))).toEqual(spellings.map(() => "src/a.js"));
  expect(safeRelativePath("C:\\repo\\a.js", "C:\\repo")).toBe("a.js");
  expect(safeRelativePath(".github/..a.js")).toBe(".github/..a.js");
  const outside = ["", ".", "..", "a/../../b", "/repo", "/repo2/a", "/repo/../a", "C:a", "\\\\host\\a", "a\0"];
  const internal = [".git", "a/.git/config", ".GIT/hooks/x", ".git./x", "git~1/x", ".g\u200cit/x"];
  expect([...outside, ...internal].filter((path) => safeRelativePath(path, "/repo") !== undefined)).toEqual([]);
});

test("tests are told from source by their path", () => {
  const tests =
    "test/a.js a.spec.tsx test.js a/__tests__/b.js a_test.go test_a.py conftest.py CartTest.java A.Tests/B.cs";
  const source =
    "latest.js contest/a.py src/testing.py attest.go Latest.java test-runner.js run-test.js dep-spec.js src/spec.ts SPLIT.java";
  expect(`${tests} ${source}`.split(" ").filter(isTestPath)).toEqual(tests.split(" "));
});
