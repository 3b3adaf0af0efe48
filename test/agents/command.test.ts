import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test, vi } from "vitest";
import { type AgentSettings, createAgent } from "../../src/agents/index.js";
import { makeFolder } from "../support/folders.js";
import { isRunning, makeContext, makeJob, useEnvironment } from "./jobs.js";

async function run(command: string, more: Partial<AgentSettings> = {}, job = makeJob(), context = makeContext()) {
  return (await createAgent({ name: "command", command, ...more })).answer(job, context);
}

function script(name: string, body: string): string {
  const path = join(makeFolder({ [name]: `#!/bin/sh\n${body}` }), name);
  chmodSync(path, 0o755);
  return path;
}

test("gets the job on stdin, whole and uninterpreted", async () => {
  const job = makeJob({ prompt: `$(exit 1) ${"é".repeat(500_000)}` });
  expect(await run("cat", {}, job)).toEqual({ kind: "answered", text: `${JSON.stringify(job)}\n` });
});

test("keeps the user's arguments, quotes, folder and environment, and need not read its input", async () => {
  useEnvironment({ PATH: process.env.PATH, OWN: "mine" });
  const path = relative(
    process.cwd(),
    script("agent", 'echo "$1|$2|$OWN|$REDHANDED_MODEL|$REDHANDED_EFFORT|$(pwd -P)"'),
  );
  const job = makeJob({ prompt: "x".repeat(1_000_000) });
  expect(await run(`${path} 'a b' "c'd"`, { models: { strong: "big" }, effort: "low" }, job)).toEqual({
    kind: "answered",
    text: `a b|c'd|mine|big|low|${process.cwd()}\n`,
  });
});

test("takes a path with spaces, quoted or not", async () => {
  const path = script("my agent", "echo ok");
  expect([await run(path), await run(`"${path}" --flag`)]).toMatchObject([{ text: "ok\n" }, { text: "ok\n" }]);
});

test.each([
  ["echo broken >&2; exit 1", { kind: "failed", reason: "The agent command exited with 1: broken" }],
  ["kill -9 $$", { kind: "failed", reason: "The agent command was killed." }],
  ["echo 'at line 429' >&2; exit 1", { kind: "failed" }],
  ["echo 'Quota exceeded' >&2; exit 1", { kind: "exhausted" }],
  ["echo 'Usage limit reached'; exit 1", { kind: "exhausted" }],
  ["echo 'Rate limit. Retry-After: 3' >&2; exit 1", { kind: "busy", retryAfterMs: 3000 }],
  ["echo 'quota exceeded'", { kind: "answered" }],
  ["exit 69", { kind: "exhausted" }],
  ["exit 75", { kind: "busy" }],
  ["exit 78", { kind: "misconfigured" }],
  ["A=1 no-such-program", { kind: "misconfigured" }],
  ["yes", { kind: "failed", reason: "The agent command printed more than 64 MB." }],
])("%s gives %j", async (command, reply) => {
  expect(await run(command)).toMatchObject(reply);
});

test("a missing command or program is a usage error at the start", async () => {
  const unrunnable = join(makeFolder({ agent: "" }), "agent");
  for (const command of [undefined, " ", "no-such-program --flag", "./no/such/file", unrunnable]) {
    await expect(createAgent({ name: "command", command }), command).rejects.toMatchObject({ name: "UsageError" });
  }
});

test("an interrupt ends every process, even one in its own session that ignores SIGTERM", async () => {
  const folder = makeFolder({
    "stubborn.cjs": `process.on("SIGTERM", () => {});
      setInterval(() => {}, 1000);
      if (process.argv[2]) require("fs").writeFileSync(__dirname + "/pids", process.pid + " " + process.ppid);
      else require("child_process").spawn(process.execPath, [__filename, "child"], { detached: true });`,
  });
  const pidsFile = join(folder, "pids");
  const interrupt = new AbortController();
  const reply = run(`node ${folder}/stubborn.cjs`, {}, makeJob(), makeContext({ signal: interrupt.signal }));
  await vi.waitUntil(() => existsSync(pidsFile) && readFileSync(pidsFile, "utf8"), { timeout: 60_000 });
  const pids = readFileSync(pidsFile, "utf8").split(" ").map(Number);
  expect(pids.map(isRunning)).toEqual([true, true]);

  interrupt.abort(new Error("Interrupted"));

  await expect(reply).rejects.toThrow("Interrupted");
  expect(pids.map(isRunning)).toEqual([false, false]);
});

test("a process left in the background neither delays the answer nor survives it", async () => {
  const reply = await run("sleep 1000 & echo $!");
  expect(reply.kind === "answered" && isRunning(Number(reply.text))).toBe(false);
  expect(reply.kind).toBe("answered");
});

test("fails at the time limit", async () => {
  expect(await run("sleep 1000", { timeoutMinutes: 0.002 })).toEqual({
    kind: "failed",
    reason: "The agent command did not answer within 0.002 minutes (timeoutMinutes).",
  });
});
