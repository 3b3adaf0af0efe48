import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { projectRoot } from "../support/folders.js";
import { testWith } from "../support/needs.js";
import { check, digest, needs } from "./support.js";

const goMod = "module example.test/m\n\ngo 1.20\n";
const withGo = testWith(needs("go", "version"));

withGo("Go's compile errors are errors, in tests too, and vet gives leads", async () => {
  const files = {
    "svc/go.mod": goMod,
    "svc/a/a.go": "package a\n\nvar N int = misspelt\n",
    "svc/b/b.go": "package b\n\nfunc F(n int) int {\n\tn = n\n\treturn n\n}\n",
    "svc/c/c_test.go": 'package c\n\nvar n int = "one"\n',
  };
  expect(digest(await check(files))).toEqual([
    ...["go build in svc: found", "error svc/a/a.go:3"],
    ...["go vet in svc: found", "error svc/c/c_test.go:3", "lead svc/b/b.go:4"],
  ]);
});

withGo("what Go lacks is no bug", async () => {
  const usesName = "package a\n\nvar N = Name\n";
  const files = {
    "dependency/go.mod": `${goMod}require example.test/absent v1.0.0\n`,
    "dependency/a.go": 'package a\n\nimport _ "example.test/absent"\n',
    "generated/go.mod": goMod,
    "generated/.gitignore": "*.pb.go\n",
    "generated/a.go": usesName,
    "graph/go.mod": "module m\n\ngo 1.15\n\nrequire example.test/absent v1.0.0\n",
    "graph/go.sum": `example.test/absent v1.0.0/go.mod h1:${"A".repeat(43)}=\n`,
    "graph/a.go": 'package a\n\nimport _ "example.test/absent"\n',
    "newer/go.mod": "module m\n\ngo 1.99\n",
    "newer/a.go": usesName,
    "platform/go.mod": goMod,
    "platform/a.go": usesName,
    "platform/a_windows.go": "package a\n\nconst Name = 1\n",
  };
  expect(digest(await check(files, { only: ["go build"] }))).toEqual(
    ["dependency", "generated", "graph", "newer", "platform"].map((dir) => `go build in ${dir}: unavailable`),
  );
});

const crate = (name: string, rest = "") => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${rest}`;
const withRust = testWith(needs("cargo"), needs("cargo-clippy"));

withRust("a Cargo workspace is checked once, and a denied lint is a lead", async () => {
  const files = {
    "one/Cargo.toml": '[workspace]\nmembers = ["a"]\nresolver = "2"\n',
    "one/a/Cargo.toml": crate("a"),
    "one/a/src/lib.rs": 'pub fn f() -> u8 {\n    "one"\n}\n',
    "two/Cargo.toml": crate("b"),
    "two/src/lib.rs": "pub fn f(n: u8) -> bool {\n    n == n\n}\n",
  };
  expect(digest(await check(files))).toEqual([
    ...["cargo check in one: found", "error one/a/src/lib.rs:2 E0308", "cargo clippy in one: unavailable"],
    ...["cargo check in two: passed", "cargo clippy in two: found", "lead two/src/lib.rs:2 clippy::eq_op"],
  ]);
});

withRust("what Rust lacks is no bug", async () => {
  const files = {
    "dependency/Cargo.toml": crate("a", '[dependencies]\nnot-installed-here = "1"\n'),
    "dependency/src/lib.rs": "pub use not_installed_here::f;\n",
    "generated/Cargo.toml": crate("b"),
    "generated/.gitignore": "bindings.rs\n",
    "generated/src/lib.rs": "mod bindings;\npub use bindings::f;\n",
    "newer/Cargo.toml": crate("c", 'rust-version = "1.999"\n'),
    "newer/src/lib.rs": "pub fn f() { newer }\n",
    "variable/Cargo.toml": crate("d"),
    "variable/src/lib.rs": 'pub const KEY: &str = env!("SET_BY_THE_BUILD");\n',
  };
  expect(digest(await check(files, { only: ["cargo check"] }))).toEqual(
    ["dependency", "generated", "newer", "variable"].map((dir) => `cargo check in ${dir}: unavailable`),
  );
});

const java = "class A {\n  int n = misspelt;\n}\n";

testWith(needs("javac", "-version"))("javac, with no build file", async () => {
  const runs = await check({ "a b/A.java": java });
  expect(digest(runs)).toEqual(["javac in .: found", "error a b/A.java:2"]);
  expect(runs[0].diagnostics[0].message).toBe("cannot find symbol symbol: variable misspelt location: class A");
  const lacking = { "A.java": java, "B.java": "import not.installed.C;\nclass B extends C {}\n" };
  expect(digest(await check(lacking))).toEqual(["javac in .: unavailable"]);
});

/** Each build file gets the same faulty source. */
function checkBuilds(builds: Record<string, string>) {
  const sources = Object.fromEntries(Object.keys(builds).map((path) => [`${path[0]}/src/main/java/A.java`, java]));
  return check({ ...builds, ...sources });
}

testWith(needs("mvn"))("Maven", async () => {
  const pom = readFileSync(join(projectRoot, "test/tools/toolchains/pom.xml"), "utf8");
  const absent = "<dependency><groupId>x</groupId><artifactId>absent</artifactId><version>1</version></dependency>";
  const runs = await checkBuilds({
    "a/pom.xml": pom,
    "b/pom.xml": pom.replace("<build>", `<dependencies>${absent}</dependencies><build>`),
    "c/pom.xml": pom.replace(">17<", ">99<"),
  });
  expect(digest(runs)).toEqual([
    "maven in a: found",
    "error a/src/main/java/A.java:2",
    "maven in b: unavailable",
    "maven in c: unavailable",
  ]);
});

testWith(needs("gradle"))("Gradle", async () => {
  const runs = await checkBuilds({
    "a/build.gradle": "apply plugin: 'java'\n",
    "b/build.gradle": "apply plugin: 'java'\ndependencies { implementation 'x:absent:1' }\n",
  });
  expect(digest(runs)).toEqual(["gradle in a: found", "error a/src/main/java/A.java:2", "gradle in b: unavailable"]);
});

testWith(needs("kotlinc", "-version"))("kotlinc, with no build file, gives leads", async () => {
  expect(digest(await check({ "a.kt": '\nval n: Int = "one"\n' }))).toEqual(["kotlinc in .: found", "lead a.kt:2"]);
});

testWith(needs("dotnet"))(".NET", async () => {
  const project = (framework: string, items = "") =>
    `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>${framework}</TargetFramework><TreatWarningsAsErrors>true</TreatWarningsAsErrors></PropertyGroup><ItemGroup>${items}</ItemGroup></Project>`;
  const source = 'class A {\n  int F() { int unused = 1;\n    return "one"; }\n}\n';
  const files = {
    "a/A.csproj": project("net10.0"),
    "a/A.cs": source,
    "b/B.csproj": project("net10.0", '<PackageReference Include="Not.Installed" Version="1.0.0" />'),
    "b/A.cs": source,
    "c/C.csproj": project("net99.0"),
    "c/A.cs": source,
  };
  expect(digest(await check(files))).toEqual([
    ...["dotnet build in a: found", "error a/A.cs:3 CS0029", "lead a/A.cs:2 CS0219"],
    ...["dotnet build in b: unavailable", "dotnet build in c: unavailable"],
  ]);
});
