import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { packagePath } from "../../src/contract/package.js";
import { bubblewrap as confinement } from "../../src/sandbox/bubblewrap.js";
import { unsandboxed } from "../../src/sandbox/index.js";
import { sandboxOf } from "../../src/sandbox/workspace.js";
import { makeFolder, writeFiles } from "../support/folders.js";
import { bubblewrap, program, testWith } from "../support/needs.js";
import { bestSandbox, open } from "./support.js";

const venv = program("Python's venv", ["python3", "-c", "import venv"], "apt install python3");
const kinds = [
  { name: "bubblewrap", sandbox: bestSandbox, needs: [bubblewrap] },
  {
    name: "an older bubblewrap",
    sandbox: sandboxOf(confinement("bwrap", { sizes: false, overlays: false })),
    needs: [bubblewrap],
  },
  { name: "unsandboxed", sandbox: unsandboxed, needs: [] },
];

/** A sleep that can be told from every other process by its length. */
function markedSleep() {
  const command = `sleep 300.${String(Math.random()).slice(2, 10)}`;
  const count = () =>
    execFileSync("ps", ["-axo", "args="], { encoding: "utf8" })
      .split("\n")
      .filter((line) => line.trim() === command).length;
  return { command, reaches: (expected: number) => expect.poll(count, { timeout: 60_000 }).toBe(expected) };
}

describe.each(kinds)("$name", ({ sandbox, needs }) => {
  const it = testWith(...needs);

  it("runs in a clean environment and reports the exit status", async () => {
    process.env.SOME_TOKEN = "hidden";
    const { workspace, sh } = await open({ "a b/c.txt": "text" }, undefined, sandbox);
    expect(await sh('cat c.txt; echo "[$SOME_TOKEN$ADDED]" >&2; exit 3', { cwd: "a b", env: { ADDED: "x" } })).toEqual({
      ...{ kind: "exited", code: 3, stdout: "text", stderr: "[x]\n", truncated: false },
    });
    expect(await sh("kill -s KILL $$")).toMatchObject({ kind: "exited", code: 137 });
    expect(await workspace.run({ argv: ["no-such-tool"], timeoutMs: 1000 })).toMatchObject({
      kind: "missing",
      program: "no-such-tool",
    });
  });

  it("undoes every kind of change on reset, and keeps build caches", async () => {
    const { workspace, dir, sh } = await open(
      { "a.txt": "a", "b.txt": "b", "d/c.txt": "c", "e/f.txt": "f" },
      undefined,
      sandbox,
    );
    await workspace.write(`${workspace.scratch}/report`, "r");
    await sh(`cp -p a.txt old; printf z >a.txt; touch -r old a.txt; rm b.txt; rm -r d; echo >d; mkdir -p n/n; chmod 500 n e
      echo kept >"$XDG_CACHE_HOME/built"; echo >"$HOME/left"`);
    await workspace.reset();
    const after = await sh('find . -type f | sort; cat a.txt b.txt d/c.txt "$XDG_CACHE_HOME/built"; ls "$HOME"');
    expect(after.stdout).toBe("./a.txt\n./b.txt\n./d/c.txt\n./e/f.txt\nabckept\n");
    expect(await workspace.read(`${workspace.scratch}/report`)).toBeUndefined();
    expect(readFileSync(join(dir, "a.txt"), "utf8")).toBe("a");
  });

  it("reads and writes nothing through a link that leaves the copy", async () => {
    const outside = makeFolder({ "file.txt": "outside" });
    const { workspace, sh } = await open({ "a.txt": "a" }, undefined, sandbox);
    await sh('ln -s "$OUT" folder; ln -s "$OUT/file.txt" file; mkfifo pipe', { env: { OUT: outside } });
    for (const path of ["file", "folder/file.txt", "pipe", join(outside, "file.txt"), "../blank"]) {
      expect(await workspace.read(path)).toBeUndefined();
    }
    await workspace.write("file", "inside");
    await workspace.write("folder/file.txt", "inside");
    await expect(workspace.write("../file", "")).rejects.toThrow("not in the workspace");
    expect(readFileSync(join(outside, "file.txt"), "utf8")).toBe("outside");
  });

  it("keeps a frozen file as it was", async () => {
    const { workspace, sh } = await open({ "t/a.txt": "a" }, undefined, sandbox);
    expect(await sh("echo b >t/a.txt", { frozen: ["t/a.txt"] })).not.toMatchObject({ kind: "exited", code: 0 });
    expect(await sh("mv t u; mkdir t; echo b >t/a.txt", { frozen: ["t/a.txt"] })).toMatchObject({
      reason: "changed t/a.txt, which is frozen",
    });
    expect(String(await workspace.read("t/a.txt"))).toBe("a");
  });

  it("limits time, memory, processes, output and file size", async () => {
    const { workspace, sh } = await open({}, undefined, sandbox);
    expect(await sh("sleep 100", { timeoutMs: 200 })).toMatchObject({ kind: "timed-out", limitMs: 200 });
    const hog = `node -e "const held = Buffer.alloc(300e6, 1); setInterval(() => held, 1000)"`;
    expect(await sh(hog, { limits: { memoryBytes: 200 * 2 ** 20 } })).toMatchObject({
      reason: "used more than 200 MB of memory",
    });
    const crowd = "for i in $(seq 30); do sleep 100 & done; wait";
    expect(await sh(crowd, { limits: { processes: 20 } })).toMatchObject({ reason: "started more than 20 processes" });
    expect(await sh("seq 100000", { limits: { outputBytes: 14 } })).toMatchObject({
      stdout: "1\n2\n3\n4\n[588881 bytes cut]\n100000\n",
      truncated: true,
    });
    await sh("head -c 100000 /dev/zero >big", { limits: { fileBytes: 1024 } });
    expect((await workspace.read("big"))?.length).toBeLessThanOrEqual(2048);
  });

  it("ends every child when the command exits or is aborted", async () => {
    const { sh } = await open({}, undefined, sandbox);
    const sleep = markedSleep();
    await sh(`${sleep.command} &`);
    await sleep.reaches(0);
    const controller = new AbortController();
    const running = sh(`${sleep.command} & ${sleep.command}; :`, { signal: controller.signal });
    await sleep.reaches(2);
    controller.abort(new Error("stop"));
    await expect(running).rejects.toThrow("stop");
    await sleep.reaches(0);
  });

  it("shares node_modules at each level, takes cache writes, and leads workspace links into the copy", async () => {
    const files = {
      "package.json": "{}",
      "packages/lib/index.js": "module.exports = 'original'",
      "packages/app/package.json": "{}",
    };
    const { workspace, origin, sh } = await open(
      files,
      (origin) => {
        writeFiles(origin, {
          "node_modules/outer/index.js": "module.exports = 'outer'",
          "packages/app/node_modules/@scope/inner/index.js": "module.exports = 'inner'",
        });
        symlinkSync("../packages/lib", join(origin, "node_modules/relative"));
        symlinkSync(join(origin, "packages/lib"), join(origin, "node_modules/absolute"));
      },
      sandbox,
    );
    await workspace.write("packages/lib/index.js", "module.exports = 'copy'");
    const script = `mkdir node_modules/.vite && node -p "['outer', '@scope/inner', 'relative', 'absolute'].map(require).join()"`;
    expect((await sh(script, { cwd: "packages/app" })).stdout).toBe("outer,inner,copy,copy\n");
    expect(readdirSync(join(origin, "packages/app/node_modules"))).toEqual(["@scope"]);
    expect(String(await workspace.read("node_modules/outer/index.js"))).toBe("module.exports = 'outer'");
    await workspace.reset();
    expect(readdirSync(join(origin, "node_modules/outer"))).toEqual(["index.js"]);
  });

  testWith(...needs, venv)("leads an editable install into the copy", async () => {
    const install = (origin: string) => {
      execFileSync("python3", ["-m", "venv", "--without-pip", ".venv"], { cwd: origin });
      const [python = ""] = readdirSync(join(origin, ".venv/lib"));
      writeFiles(origin, { [`.venv/lib/${python}/site-packages/shop.pth`]: `${origin}/code\n` });
    };
    const { workspace, sh } = await open({ "code/shop.py": "print('original')" }, install, sandbox);
    await workspace.write("code/shop.py", "print('copy')");
    expect(await workspace.which("python")).toBe(`${workspace.root}/.venv/bin/python`);
    expect((await sh("python -c 'import shop'")).stdout).toBe("copy\n");
  });
});

test.each(["best", "unsandboxed"])(
  "a killed owner leaves no process, and its copy is cleared later (%s)",
  async (kind) => {
    const sleep = markedSleep();
    const dir = makeFolder();
    const script = `
    const { findSandbox, unsandboxed } = await import(process.argv[1]);
    const sandbox = (process.argv[2] === "best" && (await findSandbox()).sandbox) || unsandboxed;
    const workspace = await sandbox.open({ dir: ".", origin: "." });
    await workspace.run({ argv: ["sh", "-c", process.argv[3] + " & wait"], timeoutMs: 100000 });`;
    const args = ["--input-type=module", "-e", script, packagePath("dist/sandbox/index.js"), kind, sleep.command];
    const owner = spawn(process.execPath, args, { cwd: dir, stdio: "inherit" });
    await sleep.reaches(1);
    const parent = dirname(dirname((await open({}, undefined, unsandboxed)).workspace.root));
    const owned = () => readdirSync(parent).filter((name) => name.includes(`-${owner.pid}-`));
    expect(owned()).toHaveLength(1);

    owner.kill("SIGKILL");
    await once(owner, "exit");
    await sleep.reaches(0);
    await open({});
    expect(owned()).toEqual([]);
  },
);

test("dispose removes the copy", async () => {
  const { workspace } = await open({}, (origin) => mkdirSync(join(origin, "node_modules")), unsandboxed);
  await workspace.dispose();
  expect(existsSync(dirname(workspace.root))).toBe(false);
});
