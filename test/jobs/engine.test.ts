import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { hunter } from "../../src/audit/roles/hunter.js";
import { settle } from "../../src/jobs/attempts.js";
import { Budget, nothingSpent } from "../../src/jobs/budget.js";
import { Journal } from "../../src/jobs/journal.js";
import { jsonValuesIn } from "../../src/jobs/json-values.js";
import { acquireLock, thisProcess } from "../../src/jobs/lock.js";
import { readReply } from "../../src/jobs/role.js";
import { makeFolder } from "../support/folders.js";

const waits = vi.hoisted(() => []);
vi.mock("node:timers/promises", () => ({ setTimeout: async (ms) => waits.push(ms) }));
afterEach(() => waits.splice(0));

function settleWith(...replies) {
  const agent = { answer: async () => (replies.length > 1 ? replies.shift() : replies[0]) };
  return settle(
    { id: "ab", prompt: "" },
    { agent, role: hunter, context: {}, journal: new Journal(makeFolder()), emit() {} },
  );
}
const spend = { inputTokens: 10, outputTokens: 1, costUsd: null };

test("a busy agent is retried after its Retry-After, and every attempt is paid for", async () => {
  const settled = await settleWith(
    { kind: "busy", reason: "429", retryAfterMs: 7000, spend },
    { kind: "answered", text: '{"findings":[]}', spend },
  );
  expect([settled.kind, settled.spend, waits]).toEqual([
    "answered",
    { inputTokens: 20, outputTokens: 2, costUsd: null },
    [7000],
  ]);
});

test("back-off grows and is bounded; a very long Retry-After stops the run instead", async () => {
  expect(await settleWith({ kind: "busy", reason: "503" })).toMatchObject({
    kind: "failed",
    reason: "503 (tried 5 times)",
  });
  expect(waits).toHaveLength(4);
  expect(waits).toEqual(waits.toSorted((a, b) => a - b));
  expect((await settleWith({ kind: "busy", reason: "429", retryAfterMs: 3_600_000 })).kind).toBe("exhausted");
});

test("any JSON object is found in any prose without braces", () => {
  const prose = fc.string().filter((text) => !text.includes("{"));
  fc.assert(
    fc.property(prose, fc.dictionary(fc.string(), fc.jsonValue()), prose, (before, value, after) => {
      const json = JSON.stringify(value);
      expect(jsonValuesIn(before + json + after)).toEqual([JSON.parse(json)]);
    }),
    { seed: 1 },
  );
});

test("an answer whose findings are all malformed is invalid, not empty", () => {
  expect(readReply(hunter, '{"findings":[{"file":"a.js"}]}').kind).toBe("invalid");
});

test("token, cost and time limits stop the next job, with a share kept back", () => {
  const budget = new Budget({ maxTokens: 100, maxCost: 2 }, { ...nothingSpent, inputTokens: 60, outputTokens: 15 });
  expect([budget.refusal(), budget.refusal({ share: 0.3, jobs: 2 })]).toEqual([
    undefined,
    "the rest of --max-tokens 100 was kept back to verify findings",
  ]);
  budget.startJob();
  budget.endJob({ inputTokens: 1, outputTokens: 1, costUsd: 2 }, true);
  expect(budget.refusal()).toBe("--max-cost 2 was reached");
  expect(new Budget({ maxMinutes: 1 }, { ...nothingSpent, activeMs: 60_000 }).refusal()).toBe(
    "--max-minutes 1 was reached",
  );
});

test("a lock is cleared only when its owner is known to be dead", () => {
  const path = join(makeFolder(), "lock");
  const heldBy = (owner) => writeFileSync(path, JSON.stringify({ version: 1, ...thisProcess(), ...owner }));
  const deadPid = spawnSync("true").pid;
  heldBy({});
  expect(() => acquireLock(path)).toThrow("Another run");
  heldBy({ pid: deadPid, host: "another-machine" });
  expect(() => acquireLock(path)).toThrow("Another run");
  heldBy({ pid: deadPid });
  acquireLock(path);
  expect(() => acquireLock(path)).toThrow(`process ${process.pid}`);
});
