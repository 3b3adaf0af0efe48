import { expect, test } from "vitest";
import { context } from "../../src/audit/roles/context.js";
import { hunter } from "../../src/audit/roles/hunter.js";
import { bounds } from "../../src/contract/bounds.js";
import { Asker } from "../../src/jobs/asker.js";
import { Budget, nothingSpent } from "../../src/jobs/budget.js";
import { Journal } from "../../src/jobs/journal.js";
import { readReply } from "../../src/jobs/role.js";
import { hireStaff } from "../../src/jobs/staff.js";
import { loadUserConfig } from "../../src/jobs/user-config.js";
import { makeFolder } from "../support/folders.js";

const spend = { inputTokens: 10, outputTokens: 1, costUsd: null };
const question = {
  role: hunter,
  subjects: [{ key: "a" }],
  draft: () => ({ label: "a", files: {}, sections: [] }),
  desk: { cwd: ".", tools: [], describe: () => "" },
};

function askerOf(answer, { journal = new Journal(makeFolder()), run = 1, signal = new AbortController().signal } = {}) {
  const agent = { name: "command", model: () => undefined, answer };
  const staff = { agents: [agent], agentFor: () => agent };
  const budget = new Budget({}, nothingSpent);
  return new Asker({ staff, journal, budget, run, signal, concurrency: 1, emit() {}, save() {} });
}

test("a stored answer that no longer fits its schema is asked again", async () => {
  const journal = new Journal(makeFolder());
  const answer = async () => ({ kind: "answered", text: '{"findings":[]}' });
  await askerOf(answer, { journal }).ask(question);
  journal.put({ ...journal.entries()[0], answer: { findings: 7 } });
  const outcomes = await askerOf(answer, { journal, run: 2 }).ask(question);
  expect(outcomes.get("a")).toMatchObject({ kind: "answered", run: 2 });
});

test("an interrupted job is charged for the attempts that it finished", async () => {
  const controller = new AbortController();
  const answer = async () => {
    controller.abort();
    return { kind: "busy", reason: "429", spend };
  };
  const asker = askerOf(answer, { signal: controller.signal });
  await expect(asker.ask(question)).rejects.toThrow("aborted");
  expect(asker.usage).toEqual({ jobs: 0, cachedJobs: 0, ...spend });
});

test.each([
  ["{}", {}],
  ['{"purpose":"A shop."} It returns {} when empty.', { purpose: "A shop." }],
  [`${'Not {"a": b}. '.repeat(50)}{"purpose":"A shop."}`, { purpose: "A shop." }],
  ['{"error":"overloaded"}', undefined],
  ['{"sinks":7} {}', undefined],
])("where every key is optional, the answer in %j is %j", (reply, value) => {
  expect(readReply(context, reply).value).toEqual(value);
});

test("a reply that is too large or too deep is invalid", () => {
  const deep = `{"findings":[],"more":${"[".repeat(100_000)}${"]".repeat(100_000)}}`;
  expect([deep, " ".repeat(bounds.replyBytes + 1)].map((reply) => readReply(hunter, reply).reason)).toEqual([
    "it is nested more than 1000 deep",
    "it is larger than 64 MB",
  ]);
});

test("the host has its own settings, and a role's models come before its agent's model", async () => {
  const user = {
    ...loadUserConfig(),
    agents: { host: { model: "mine", contextTokens: 9000 }, command: { command: "true", model: "any" } },
    roles: { skeptic: { name: "command", models: { strong: "best" } } },
  };
  const host = (await hireStaff({ agent: "host" }, user)).agentFor("hunter");
  const skeptic = (await hireStaff({ agent: "command" }, user)).agentFor("skeptic");
  expect([host.model("fast"), host.contextTokens]).toEqual(["mine", 9000]);
  expect([skeptic.model("fast"), skeptic.model("strong")]).toEqual(["any", "best"]);
});
