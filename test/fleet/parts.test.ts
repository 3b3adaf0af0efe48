import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { nameOf, planRepos, readRepoList } from "../../src/fleet/repos.js";
import { withServer } from "../../src/fleet/server.js";
import { settingsFor, staffFor } from "../../src/fleet/worker/crew.js";
import { hide, seal, secretsOf, unsealer } from "../../src/fleet/worker/seal.js";
import { fetchPinned, pinRemote, remoteAddress } from "../../src/repo/remote.js";
import { commitAll, git, makeFolder, makeRepository, writeFiles } from "../support/folders.js";
import { snapshotOf } from "../support/snapshot.js";

afterEach(() => void vi.unstubAllEnvs());

test("a list may have a BOM, CRLF, comments, and paths from its own folder or the current one", () => {
  const cwd = makeFolder({
    "lists/beside.txt": "\ufeff# Ours\r\n\r\n  a  # the old one\r\nc#sharp\r\n",
    "lists/here.txt": "b\n",
    "lists/a/x": "",
    "b/x": "",
  });
  expect(readRepoList("lists/beside.txt", cwd)).toEqual({ repos: ["a", "c#sharp"], cwd: join(cwd, "lists") });
  expect(readRepoList("lists/here.txt", cwd)).toEqual({ repos: ["b"], cwd });
});

test.each([
  ["https://me:SECRET@example.test/a.git", "https://example.test/a.git", "queued"],
  ["https://SECRET@example.test/a.git", "https://example.test/a.git", "queued"],
  ["https://me:p@SECRET@example.test/a.git", "https://example.test/a.git", "queued"],
  ["https://example.test/a.git?token=SECRET", "https://example.test/a.git", "queued"],
  ["ssh://git:SECRET@example.test:2222/a", "ssh://git@example.test:2222/a", "queued"],
  ["https://example.test:8443/@scope/a", "https://example.test:8443/@scope/a", "queued"],
  ["git@example.test:org/a.git", "git@example.test:org/a.git", "queued"],
  ["https://me:SEC/RET@example.test/a.git", "https://example.test/a.git", "failed"],
  ["https://me:SEC?R/ET@example.test/a.git", "https://example.test/a.git", "failed"],
  ["https://me:123/SECRET@example.test/a.git", "https://example.test/a.git", "failed"],
  ["https://me:p@SEC/RET@example.test/a.git?token=SECRET", "https://example.test/a.git", "failed"],
  ["https://SEC/RET@example.test/a.git", "https://example.test/a.git", "failed"],
  ["https://example.test:8443/a@2", "https://example.test:8443/a@2", "queued"],
  ["ext::helper", "ext::helper", "failed"],
])("%s is audited as %s, and starts %s", (line, repo, status) => {
  const warnings: unknown[] = [];
  const planned = planRepos([line, line], "/", (event) => warnings.push(event));
  expect(planned).toMatchObject([{ repo, address: repo, status }]);
  expect(JSON.stringify([planned, warnings])).not.toContain("SEC");
});

test("too long a list is refused, and any address names a plain folder", () => {
  const many = Array.from({ length: 2001 }, (_, index) => `repo-${index}`);
  expect(() => planRepos(many, "/", () => {})).toThrow("at most 2000 repositories");
  expect(["git@host:a.git", "/x/b/.git/", "/x/..", "https://h/c d/"].map(nameOf)).toEqual([
    "a",
    "b",
    "repository",
    "c_d",
  ]);
  fc.assert(fc.property(fc.string({ unit: "binary" }), (address) => /^[^./\\-][^/\\\0]*$/.test(nameOf(address))));
});

test("a sealed answer holds no secret, and only the same repository restores it", async () => {
  const keyLine = randomBytes(48).toString("base64").replace(/^\+/, "A");
  const marker = (word: string) => `-----${word} PRIVATE KEY-----`;
  const files = {
    "key.js": `export const key = \`${marker("BEGIN")}\n${keyLine}\n${marker("END")}\`;\n`,
    "login.js": `const password = "${"mask"}ed";\nconst passwd = "${"a(b"}+c$&9";\n`,
  };
  const secrets = secretsOf(await snapshotOf(files));
  const answer = { quote: files["login.js"], list: [`It starts ${keyLine}.`], line: 1 };
  const foreign = `ghp_${randomBytes(18).toString("hex")}`;

  const sealed = seal({ ...answer, aside: foreign }, secrets);
  for (const secret of [keyLine, "a(b+c", foreign]) expect(JSON.stringify(sealed)).not.toContain(secret);
  expect(unsealer(secrets)(sealed)).toEqual({ value: { ...answer, aside: "[masked]" }, isWhole: true });
  const changed = secretsOf(await snapshotOf({ ...files, "login.js": `${files["login.js"]}\n` }));
  expect(unsealer(changed)(sealed).isWhole).toBe(false);
});

test("the audit's agent wins, and can bring no command and no waiver of the sandbox", () => {
  const worker = { agent: "claude", model: "big" } as const;
  expect(settingsFor(worker, {})).toEqual(worker);
  expect(settingsFor(worker, { model: "small" })).toEqual({ agent: "claude", model: "small" });
  expect(settingsFor(worker, { agent: "codex" })).toEqual({ agent: "codex" });
  expect(settingsFor({}, {})).toEqual({ agent: "none" });
  expect(settingsFor({}, { agent: "command", agentCommand: "x", unsandboxed: true } as never)).toEqual({
    agent: "command",
  });
});

test("a pinned commit is fetched after its branch has moved, and no hook runs", async () => {
  const origin = makeRepository({ "a.txt": "one\n" });
  git(origin, "tag", "-a", "v1", "-m", "One");
  const pin = await pinRemote(origin);
  expect(pin).toEqual({ commit: git(origin, "rev-parse", "HEAD"), branch: "main" });
  writeFiles(origin, { "a.txt": "two\n" });
  commitAll(origin);
  expect(await pinRemote(origin, "v1")).toEqual({ ...pin, branch: null });

  const hooks = makeFolder();
  writeFileSync(join(hooks, "post-checkout"), `#!/bin/sh\ntouch ${hooks}/ran\n`, { mode: 0o755 });
  git(origin, "config", "--global", "core.hooksPath", hooks);
  const dir = join(makeFolder(), "copy");
  await fetchPinned(origin, pin, dir);
  expect(readFileSync(join(dir, "a.txt"), "utf8")).toBe("one\n");
  expect(existsSync(join(hooks, "ran"))).toBe(false);
  await expect(fetchPinned(origin, { commit: "1".repeat(40), branch: null }, `${dir}2`)).rejects.toThrow(
    "no longer has",
  );
  expect(existsSync(`${dir}2`)).toBe(false);
});

test.each(["ext::helper", "--upload-pack=x", "ssh://-oOption=x/a", "ftp://example.test/a", "a\nb"])(
  "git is never given %j",
  (address) => expect(() => remoteAddress(address, "/")).toThrow("is not an address"),
);

test("the model in a worker's environment goes only with the worker's agent", async () => {
  vi.stubEnv("REDHANDED_MODEL", "big");
  const worker = { agent: "claude", agentCommand: "cat" } as const;
  expect(settingsFor(worker, {}).model).toBe("big");
  const { agents } = await staffFor(settingsFor(worker, { agent: "command" }));
  expect(agents.map((agent) => agent.model("strong"))).toEqual([undefined]);
});

test("a result keeps its paths, and loses a worker's key that only looks like one", () => {
  const [key, folder] = [`/${randomBytes(12).toString("hex")}`, makeFolder()];
  vi.stubEnv("TEAM_KEY", key);
  vi.stubEnv("KEY_FOLDER", folder);
  expect(hide({ file: "service42/a.js", what: `service42 ${key} ${folder}` }, [["service42", "unused"]])).toEqual({
    file: "service42/a.js",
    what: `[masked] [masked] ${folder}`,
  });
});

test.each(["me:SECRET@example.test:7233", "me:SE/CRET@example.test:7233"])("%s is refused unseen", async (temporal) => {
  await expect(withServer({ temporal }, async () => {})).rejects.toMatchObject({
    problem: "example.test:7233 is not a Temporal address.",
  });
});
