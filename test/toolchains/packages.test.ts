import { join } from "node:path";
import { expect, test } from "vitest";
import { detectChecks } from "../../src/checks/toolchains/index.js";
import { Project } from "../../src/checks/toolchains/project.js";
import { Session } from "../../src/checks/toolchains/session.js";
import { projectRoot } from "../support/folders.js";
import { testWith } from "../support/needs.js";
import { snapshotOf } from "../support/snapshot.js";
import { check, digest, needs, usePythonTools, withModules } from "./support.js";

usePythonTools();

test("a package that the build above it leaves out is checked on its own", async () => {
  const snapshot = await snapshotOf({
    "pom.xml": "<modules><module>./in/</module><!-- <module>out</module> --></modules>",
    "Cargo.toml": '[workspace]\nexclude = ["out"]\n',
    ...Object.fromEntries(
      ["in", "out"].flatMap((dir) =>
        ["pom.xml", "A.java", "Cargo.toml", "a.rs"].map((name) => [`${dir}/${name}`, "# a\n"]),
      ),
    ),
    "web/tsconfig.json": '{"extends": "./base.json", "references": [ // The app.\n{"path": "./app"}]}',
    "web/a.ts": "a;\n",
  });
  const checks = detectChecks(snapshot, []).filter(({ tool }) => tool !== "cargo clippy");
  expect(checks.map(({ command, dir }) => `${command.split(" ", 2).join(" ")} in ${dir}`)).toEqual([
    "tsc --build in web",
    ...["cargo check in .", "cargo check in out"],
    ...["mvn --offline in .", "mvn --offline in out"],
  ]);
});

test("a fixing flag is seen wherever the command reaches it", async () => {
  const scripts = (table: Record<string, string>) => JSON.stringify({ scripts: table });
  const runs = await check({
    "a/Makefile": "lint:\n\ttrue\n\n# Then:\n\teslint --fix; true\n",
    "b/Makefile": "lint:\n\tgofmt -w .\nlint: other\n",
    "c/package.json": scripts({ lint: "run-s 'lint:*'", "lint:js": "sh -c 'eslint --fix'" }),
  });
  expect(runs.map(({ outcome }) => outcome)).toEqual(["not-run", "not-run", "not-run"]);
});

test("a lead may use the words that tools use for what is missing", async () => {
  const configured = [
    { name: "words", command: "echo 'offline.txt:1: could not find a use'; exit 1" },
    { name: "lacks", command: "echo \"offline.txt(1,1): Cannot find module 'a'\"; exit 1" },
  ];
  expect(digest(await check({ "offline.txt": "a\n" }, { configured }))).toEqual([
    "words in .: found",
    "lead offline.txt:1",
    "lacks in .: unavailable",
  ]);
});

test("the root is taken out of a message only where a path starts", async () => {
  const workspace = { root: "/app", scratch: "/scratch" };
  const session = new Session(workspace, new Project(await snapshotOf({ a: "a" })), ".", { timeoutMs: 1 });
  expect(session.portable("/app/src/app/a.ts /apple ./app/b in /app")).toBe("src/app/a.ts /apple ./app/b in .");
});

test("a dependency that is missing outside the scope casts doubt inside it", async () => {
  const files = {
    "tsconfig.json": '{"compilerOptions":{"strict":true,"types":[],"lib":["es5"],"module":"preserve"}}',
    "a.ts": 'export { each } from "not-installed";\n',
    "b.ts": 'import { each } from "./a.js";\neach((item) => item);\n',
  };
  const runs = await check(withModules(files, join(projectRoot, "node_modules")), { scope: { paths: ["b.ts"] } });
  expect(digest(runs)).toEqual(["tsc in .: unavailable"]);
});

testWith(needs("go", "version"))(
  "Go: another system's field is no bug, and go.work need not list a module",
  async () => {
    const files = {
      "go.work": "go 1.20\nuse ./a\n",
      "a/go.mod": "module a\ngo 1.20\n",
      "a/a.go": 'package a\nimport "syscall"\nvar A = syscall.SysProcAttr{HideWindow: true}\n',
      "b/go.mod": "module b\ngo 1.20\n",
      "b/b.go": 'package b\nvar B int = "one"\n',
    };
    expect(digest(await check(files, { only: ["go build"] }))).toEqual([
      "go build in a: unavailable",
      "go build in b: found",
      "error b/b.go:2",
    ]);
  },
);

testWith(needs("mypy"))("a project's own stub is source", async () => {
  const files = { "mypy.ini": "[mypy]\nfiles = .\n", "a.py": "a = 1\n", "b.pyi": "b: Misspelt\n" };
  expect(digest(await check(files, { only: ["mypy"] }))).toEqual(["mypy in .: found", "error b.pyi:1 name-defined"]);
});
