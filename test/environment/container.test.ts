import { chmodSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { dockerfileFor } from "../../src/environment/image.js";
import { Tree } from "../../src/environment/tree.js";
import { makeFolder, projectRoot, writeFiles } from "../support/folders.js";
import { bubblewrap, testWith } from "../support/needs.js";
import { npm, packageNeeding, prepare, printed, ready, startRegistry, withoutMachineSettings } from "./support.js";

withoutMachineSettings();

/** Names the stand-in as the engine, so that no test reaches a real one. */
function standIn(info = "Security Options:\n  seccomp\n") {
  const state = makeFolder({ info });
  const script = join(projectRoot, "test/environment/engine.mjs");
  writeFiles(state, { docker: `#!/bin/sh\nexec '${process.execPath}' '${script}' '${state}' "$@"\n` });
  chmodSync(join(state, "docker"), 0o755);
  vi.stubEnv("REDHANDED_CONTAINER_ENGINE", join(state, "docker"));
  const calls = (verb: string): string[][] =>
    readFileSync(join(state, "calls.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
      .filter(([first]) => first === verb);
  return { state, calls };
}

const valuesOf = (call: string[] = [], option: string) => call.filter((_, index) => call[index - 1] === option);

testWith(bubblewrap, npm)("builds one image, installs once, and gives only the install a network", async () => {
  const { state, calls } = standIn();
  const registry = await startRegistry();
  const secret = ["not", "for", "containers"].join("-");
  vi.stubEnv("GITHUB_TOKEN", secret);
  vi.stubEnv("XDG_CACHE_HOME", join(makeFolder(), "a, b"));
  const app = { "package.json": packageNeeding({ double: "1.0.0" }) };
  await prepare(app, "container");
  const again = ready(await prepare(app, "container"));
  expect([again.cached, calls("build").length, registry.downloads()]).toEqual([true, 1, 1]);
  expect(await printed(again, `node -p 'require("double")(21)'`)).toBe("42");

  const runs = calls("run");
  const online = runs.filter((call) => valuesOf(call, "--network").length === 0);
  expect(online.map((call) => call.slice(-2))).toEqual([["npm", "install"]]);
  for (const call of runs) {
    expect(["--cpus", "--memory", "--pids-limit"].map((cap) => Number(valuesOf(call, cap)) > 0)).toEqual([
      true,
      true,
      true,
    ]);
    expect(valuesOf(call, "--env")).toContain("HTTPS_PROXY=");
  }
  expect(JSON.stringify(runs)).not.toContain(secret);
  const mounts = valuesOf(runs.at(-1), "--mount");
  const [volume = ""] = readdirSync(state).filter((name) => name.startsWith("redhanded-"));
  expect(mounts.filter((mount) => !mount.startsWith(`type=bind,"source=${process.env.XDG_CACHE_HOME}/`))).toEqual([
    `type=volume,source=${volume},target=/redhanded/stores,readonly`,
  ]);

  rmSync(join(state, volume), { recursive: true });
  expect(ready(await prepare(app, "container")).cached).toBe(false);
});

testWith(bubblewrap)("removes a container whose time ran out, and tells a missing program", async () => {
  const { calls } = standIn("host:\n  security:\n    rootless: true\n");
  const { sandbox, source } = ready(await prepare({ "a.txt": "" }, "container"));
  const workspace = await sandbox.open(source);
  expect([await workspace.which("sleep"), await workspace.which("absent")]).toEqual(["sleep", undefined]);
  expect(await workspace.run({ argv: ["absent"], timeoutMs: 60_000 })).toMatchObject({ kind: "missing" });
  expect(valuesOf(calls("run").at(-1), "--user")).toEqual(["0:0"]);
  expect(await workspace.run({ argv: ["sleep", "600"], timeoutMs: 4000 })).toMatchObject({ kind: "timed-out" });
  expect(calls("rm")).toEqual([["rm", "--force", ...valuesOf(calls("run").at(-1), "--name")]]);
  await workspace.dispose();
});

test("an engine that is absent or does not answer is the machine's fault, not the repository's", async () => {
  rmSync(join(standIn().state, "info"));
  await expect(prepare({ "a.txt": "" }, "container")).rejects.toThrow("docker does not answer");
  vi.stubEnv("REDHANDED_CONTAINER_ENGINE", "no-such-engine");
  await expect(prepare({ "a.txt": "" }, "container")).rejects.toMatchObject({
    problem: "--env container needs Docker or Podman. no-such-engine is not installed.",
  });
});

test("the image has the toolchains and libraries that the manifests call for, and no foreign command", () => {
  const files = {
    "requirements.txt": "python-ldap==3.4\n",
    ".python-version": "3.11.4\n",
    "apt.txt": "ffmpeg\n# a comment\nx; touch y\n--allow-unauthenticated\ncurl-\n",
  };
  expect(dockerfileFor(new Tree(makeFolder(files))).split("\n")).toEqual([
    "FROM docker.io/library/buildpack-deps:bookworm",
    "COPY --from=docker.io/library/python:3.11-bookworm /usr/local /usr/local",
    "RUN ldconfig",
    "RUN apt-get update && apt-get install --yes --no-install-recommends ffmpeg libldap2-dev libsasl2-dev",
    "RUN mkdir -p /redhanded/stores && chmod 1777 /redhanded/stores",
    "",
  ]);
});
