import { once } from "node:events";
import { chmodSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { afterEach, expect, vi } from "vitest";
import { findSandbox } from "../../src/sandbox/index.js";
import { makeFolder, writeFiles } from "../support/folders.js";
import { bubblewrap, testWith } from "../support/needs.js";
import { open } from "./support.js";

const test = testWith(bubblewrap);
afterEach(() => vi.unstubAllEnvs());

test("a server outside is out of reach, and one started inside works", async () => {
  const server = createServer((socket) => socket.end()).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { workspace } = await open({
    "connect.cjs": `const net = require("net");
      const inside = net.createServer((socket) => socket.end()).listen(0, "127.0.0.2", () => {
        net.connect(+process.argv[2], "127.0.0.1").on("connect", () => process.exit(1)).on("error", (error) => {
          net.connect(inside.address().port, "127.0.0.2", () => { console.log(error.code, "inside"); process.exit(); });
        });
      });`,
  });
  const { port } = server.address() as AddressInfo;
  const { stdout } = await workspace.run({ argv: ["node", "connect.cjs", String(port)], timeoutMs: 60_000 });
  server.close();
  expect(stdout).toBe("ECONNREFUSED inside\n");
});

test("toolchains under the home are readable, and its credentials are not", async () => {
  const node = ".nvm/versions/node/v1";
  const hidden = [
    ".npmrc",
    ".ssh/key",
    ".m2/settings.xml",
    ".cargo/credentials.toml",
    `${node}/etc/npmrc`,
    "project/.env",
  ];
  const shown = [".m2/repository/a.jar", ".cargo/registry/a.crate", "go/pkg/mod/a.go", `${node}/lib/node_modules/a.js`];
  const home = makeFolder({
    ...Object.fromEntries([...hidden, ...shown].map((path) => [path, `${path}\n`])),
    [`${node}/bin/tool`]: "#!/bin/sh\necho tool\n",
    "project/bin/other": "",
  });
  chmodSync(join(home, node, "bin/tool"), 0o755);
  vi.stubEnv("HOME", home);
  for (const name of ["CARGO_HOME", "GOPATH", "GOMODCACHE"]) vi.stubEnv(name, "");
  vi.stubEnv("PATH", `${home}/${node}/bin:${home}/project/bin:${home}:${process.env.PATH}`);
  const { sh } = await open({});
  const { stdout } = await sh(`tool; cd "$REAL"; cat ${[...hidden, ...shown].join(" ")}; touch go/pkg/mod/new`, {
    env: { REAL: home },
  });
  expect(stdout).toBe(["tool", ...shown, ""].join("\n"));
  expect(readdirSync(join(home, "go/pkg/mod"))).toEqual(["a.go"]);
});

test("the origin's ignored files are hidden, and nothing written reaches it", async () => {
  const elsewhere = makeFolder({ "key.txt": "key" });
  const { origin, sh } = await open({ "a.txt": "a" }, (origin) => {
    writeFiles(origin, { ".env": "secret", "node_modules/dep/index.js": "dep" });
    symlinkSync(elsewhere, join(origin, "vendor"));
  });
  const { stdout } = await sh('cd "$ORIGIN"; ls -A; echo b >a.txt; echo b >node_modules/dep/index.js', {
    env: { ORIGIN: origin },
  });
  expect(stdout).toBe("a.txt\nnode_modules\n");
  expect(["a.txt", "node_modules/dep/index.js"].map((path) => readFileSync(join(origin, path), "utf8"))).toEqual([
    "a",
    "dep",
  ]);
  expect((await sh("cat node_modules/dep/index.js")).stdout).toMatch(/^dep$/);
});

test("a link left in place of a mount point's parent stops the next command until a reset", async () => {
  const { workspace, sh } = await open({ "app/package.json": "{}" }, (origin) =>
    writeFiles(origin, { "app/node_modules/a": "" }),
  );
  await sh("mv app moved; ln -s moved app");
  expect(await sh("true")).toMatchObject({
    kind: "killed",
    reason: "would reach a shared or frozen path through a link",
  });
  await workspace.reset();
  expect(await sh("true")).toMatchObject({ kind: "exited", code: 0 });
});

test("a bubblewrap that cannot start is unavailable, with its own words", async () => {
  const bin = makeFolder({ bwrap: "#!/bin/sh\necho 'no user namespaces' >&2; exit 1\n" });
  chmodSync(join(bin, "bwrap"), 0o755);
  vi.stubEnv("PATH", bin);
  expect(await findSandbox()).toMatchObject({
    kind: "unavailable",
    reason: "bubblewrap is installed but cannot start: no user namespaces",
  });
});

test("a command's variables reach nothing that starts outside the sandbox", async () => {
  const outside = makeFolder();
  const { sh } = await open({});
  // With these, the dynamic loader writes a file for each program that it starts.
  const { stdout } = await sh("echo $LD_DEBUG", { env: { LD_DEBUG: "libs", LD_DEBUG_OUTPUT: join(outside, "log") } });
  expect(stdout).toMatch(/^libs$/m);
  expect(readdirSync(outside)).toEqual([]);
});

test("no spelling of the home on PATH shows it", async () => {
  const real = makeFolder({
    "key.txt": "key",
    ".local/share/key.txt": "key",
    ".local/lib/node_modules/a": "",
    ".local/bin/a": "",
  });
  const home = join(makeFolder(), "home");
  symlinkSync(real, home);
  vi.stubEnv("HOME", home);
  vi.stubEnv("PATH", `${home}/:${real}:${home}/.local/bin:${process.env.PATH}`);
  const { sh } = await open({});
  const { stdout } = await sh(
    `for home in "${home}" "${real}"; do cat "$home/key.txt" "$home/.local/share/key.txt"; done`,
  );
  expect(stdout).toBe("");
});

test("a folder that is tracked only for a placeholder still gets its packages", async () => {
  const { sh } = await open({ "vendor/.gitkeep": "" }, (origin) => writeFiles(origin, { "vendor/a/b.txt": "b" }));
  expect((await sh("cat vendor/a/b.txt")).stdout).toBe("b");
});
