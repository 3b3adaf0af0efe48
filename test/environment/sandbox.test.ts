import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { makeFolder, writeFiles } from "../support/folders.js";
import { bubblewrap, program, testWith } from "../support/needs.js";
import { npm, packageNeeding, prepare, printed, ready, startRegistry, withoutMachineSettings } from "./support.js";

withoutMachineSettings();
const test = testWith(bubblewrap, npm);
const app = { "package.json": packageNeeding({ double: "1.0.0" }) };
const slots = () => readdirSync(join(process.env.XDG_CACHE_HOME ?? "", "redhanded/environments"));

test("installs once for each fingerprint, even when asked twice at once, and tests are offline", async () => {
  const registry = await startRegistry();
  const both = await Promise.all([prepare(app), prepare({ ...app, "a.js": "other source" })]);
  expect(both.map((each) => ready(each).cached).sort()).toEqual([false, true]);
  expect(registry.downloads()).toBe(1);

  const script = `node -p 'require("double")(21)'; node -e 'fetch("${registry.address}").catch(() => console.log("offline"))'`;
  expect(await printed(both[0], script)).toBe("42\noffline");
  await printed(both[0], "echo 'module.exports = () => 0' > node_modules/double/index.js");
  expect(await printed(both[1], script)).toBe("42\noffline");

  expect(ready(await prepare({ "package.json": packageNeeding({ double: "^1.0.0" }) })).cached).toBe(false);
  expect(registry.downloads()).toBe(2);
});

test("an install script sees no home and no token, and the mirror gets no credentials", async () => {
  const secret = ["not", "for", "scripts"].join("-");
  const home = makeFolder({ "notes.txt": secret, "bin/deploy": secret, ".m2/repository/private.txt": secret });
  const look = `(env; cat "$npm_config_userconfig" ${home}/notes.txt ${home}/.npmrc ${home}/bin/deploy ${home}/.m2/repository/*) > seen.txt 2>&1; true`;
  const { address, requests } = await startRegistry(look);
  writeFiles(home, {
    ".npmrc": `registry=${address.replace("//", `//me:${secret}@`)}/\n${address.slice(5)}/:_authToken=${secret}\n`,
  });
  vi.stubEnv("npm_config_registry", undefined);
  vi.stubEnv("HOME", home);
  vi.stubEnv("PATH", `${process.env.PATH}:${home}/bin`);
  for (const name of ["GITHUB_TOKEN", "NPM_TOKEN", "npm_config__auth"]) vi.stubEnv(name, secret);

  const seen = await printed(await prepare(app), "cat node_modules/double/seen.txt");
  expect(seen).toContain(`registry=${address}/\n`);
  expect(seen).toContain(`${home}/notes.txt: No such file`);
  expect(seen).not.toContain(secret);
  expect(requests.map(({ authorization }) => authorization)).toEqual([undefined, undefined]);
});

test("a link that an install leaves does not bring a folder of the user's into the copy", async () => {
  await startRegistry();
  const other = join(makeFolder({ "node_modules/private/index.js": "private" }), "node_modules");
  const postinstall = `mkdir -p node_modules && ln -s ${other}/private node_modules/private && ln -s ${other} examples/node_modules`;
  const environment = await prepare({
    "package.json": packageNeeding({}, { scripts: { postinstall } }),
    "examples/package.json": "{}",
  });
  const script = "cat node_modules/private/index.js examples/node_modules/private/index.js 2>/dev/null; echo $?";
  expect(await printed(environment, script)).toBe("1");
});

test("a workspace package leads to the current source, not to what was there at the install", async () => {
  await startRegistry();
  const files = (value: number) => ({
    "package.json": packageNeeding({}, { workspaces: ["lib"] }),
    "lib/package.json": '{ "name": "lib", "version": "1.0.0" }',
    "lib/index.js": `module.exports = ${value};`,
  });
  await prepare(files(1));
  const later = ready(await prepare(files(2)));
  expect([later.cached, await printed(later, `node -p 'require("lib")'`)]).toEqual([true, "2"]);
});

test("what will not install is unbuildable and is not kept, and a lesser package is only a gap", async () => {
  await startRegistry();
  const broken = packageNeeding({ absent: "1.0.0" });
  expect(await prepare({ "package.json": broken })).toEqual({
    kind: "unbuildable",
    reason: "`npm install` exited with status 1.",
    output: expect.stringContaining("404"),
  });
  expect(slots()).toEqual([]);
  expect(ready(await prepare({ ...app, "tool/package.json": broken })).gaps).toEqual([
    "`npm install` in tool exited with status 1.",
  ]);
});

test("an interrupted install leaves nothing that passes for a finished one", async () => {
  const registry = await startRegistry("sleep 600");
  const controller = new AbortController();
  const installing = prepare(app, "sandbox", controller.signal);
  await vi.waitUntil(() => registry.downloads() === 1, 100_000);
  controller.abort(new Error("Interrupted"));
  await expect(installing).rejects.toThrow("Interrupted");
  expect(slots()).toEqual([]);
});

const python = program("python3 with venv", ["python3", "-c", "import ensurepip"], "apt install python3-venv");

function zip(archive: string, files: Record<string, string>) {
  const script = "import sys, zipfile\nwith zipfile.ZipFile(sys.argv[1], 'w') as z: [z.write(f) for f in sys.argv[2:]]";
  execFileSync("python3", ["-c", script, archive, ...Object.keys(files)], { cwd: makeFolder(files) });
}

testWith(bubblewrap, python)("pip installs from a folder of wheels into a virtualenv", async () => {
  const wheels = makeFolder();
  zip(join(wheels, "double-1.0-py3-none-any.whl"), {
    "double.py": "def of(n): return n * 2",
    "double-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: double\nVersion: 1.0\n",
    "double-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "double-1.0.dist-info/RECORD": "",
  });
  vi.stubEnv("PIP_NO_INDEX", "1");
  vi.stubEnv("PIP_FIND_LINKS", wheels);
  const environment = await prepare({ "requirements.txt": "double==1.0\n" });
  expect(await printed(environment, "python3 -c 'import double; print(double.of(21))'")).toBe("42");
});

testWith(
  bubblewrap,
  python,
  program("go", ["go", "version"], "install Go"),
)("Go fills a module cache of its own", async () => {
  const mod = "module example.com/double\n";
  const proxy = makeFolder({
    "example.com/double/@v/v1.0.0.mod": mod,
    "example.com/double/@v/v1.0.0.info": '{"Version":"v1.0.0"}',
  });
  zip(join(proxy, "example.com/double/@v/v1.0.0.zip"), {
    "example.com/double@v1.0.0/go.mod": mod,
    "example.com/double@v1.0.0/double.go": "package double\n",
  });
  vi.stubEnv("GOPROXY", `file://${proxy}`);
  vi.stubEnv("GOSUMDB", "off");
  const environment = await prepare({ "go.mod": "module app\ngo 1.21\nrequire example.com/double v1.0.0\n" });
  expect(await printed(environment, "GOSUMDB=off go list -mod=mod -f '{{.Dir}}' example.com/double")).toBe(
    "/redhanded/stores/go/example.com/double@v1.0.0",
  );
});
