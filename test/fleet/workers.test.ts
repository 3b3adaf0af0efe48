// One server, and workers of each test's own, on a task queue of its own.
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { fleetAudit, fleetStatus } from "../../src/fleet/index.js";
import { inputOf } from "../../src/fleet/parcels.js";
import { withServer } from "../../src/fleet/server.js";
import { type MockRequest, startMockModel } from "../agents/mock-model.js";
import { cliEnvironment, clis } from "../agents/real-clis.js";
import { bulkyFiles } from "../audit/support.js";
import { npm, packageNeeding, startRegistry, withoutMachineSettings } from "../environment/support.js";
import { hunted, scriptedAgent } from "../support/cli.js";
import { makeFolder, makeRepository } from "../support/folders.js";
import { bubblewrap, testWith } from "../support/needs.js";
import { startServer, startWorker, until } from "./cluster.mjs";
import { fleet, listOf, temporal } from "./support.js";

let server: Awaited<ReturnType<typeof startServer>>;
beforeAll(async () => {
  if (temporal.present) server = await startServer(makeFolder());
});
afterAll(() => server?.stop());
withoutMachineSettings();

const on = (queue: string) => ["--temporal", server.address, "--task-queue", queue];

async function hire(queue: string, flags: string[], env = {}) {
  const worker = await startWorker(makeFolder(), [...on(queue), "--concurrency", "1", ...flags], env);
  onTestFinished(async () => void (await worker.stop()));
  return worker;
}

const quote = "exports.quadruple = (n) => double(n);";
const source = `const { test } = require("node:test");
const { equal } = require("node:assert");
const { quadruple } = require("../src/a.js");
test("one", () => equal(quadruple(1), 4));
test("none", () => equal(quadruple(0), 0));
`;

/** The hunter of src/a.js first runs a script that needs the repository's dependency. */
function playRoles(prompt: string, { toolResults }: MockRequest) {
  const role = /# You are the (\w+)/.exec(prompt)?.[1];
  const id = /"id": ?"([^"]+)"/.exec(prompt)?.[1];
  if (role === "hunter" && toolResults.length === 0) {
    return { tool: "try_script", input: { language: "sh", source: `node -p '"Got " + require("double")(21)'` } };
  }
  return JSON.stringify(
    {
      hunter: { findings: [hunted("src/a.js", 3, quote)] },
      referee: { rulings: [{ id, verdict: "bug", severity: "high", confidence: "high", reason: "It doubles." }] },
      skeptic: { rulings: [{ id, verdict: "stands", reason: "It doubles." }] },
      prover: {
        proofs: [
          {
            id,
            test: { path: "test/a.test.js", source, runner: "node-test", failing: "one", control: "none" },
            expectation: "The comment in src/a.js says four times n.",
            edits: [{ file: "src/a.js", find: "=> double(n)", replace: "=> double(double(n))" }],
          },
        ],
      },
    }[role] ?? {},
  );
}

testWith(
  temporal,
  bubblewrap,
  npm,
  clis.claude,
)("a real agent CLI experiments and proves on a worker, with the dependencies that --env installs", async () => {
  await startRegistry();
  const mock = await startMockModel(playRoles);
  const env = cliEnvironment("claude", mock);
  await hire("real", ["--agent", "claude"], { ...env, PATH: `${env.PATH}:${process.env.PATH}` });
  const root = makeRepository({
    "package.json": packageNeeding({ double: "1.0.0" }),
    "src/a.js": `const double = require("double");\n/** Four times n. */\n${quote}\n`,
  });

  const { exitCode, json, stderr } = await fleet(["audit", listOf(root), ...on("real"), "--env", "sandbox"]);

  expect(exitCode, stderr).toBe(0);
  expect(json.repos[0].findings).toMatchObject([{ quote, status: "proven" }]);
  expect(mock.requests[1].toolResults).toEqual([expect.stringContaining("Got 42")]);
  expect(json.usage.inputTokens).toBe(mock.requests.length * 1000);
});

testWith(temporal)("failures in a row stop the jobs that a repository has queued already", async () => {
  const agent = scriptedAgent({ hunter: () => process.exit(1) });
  await hire("failing", agent.flags);
  const list = listOf(makeRepository(bulkyFiles(14)));
  const { json } = await fleet(["audit", list, ...on("failing"), "--no-prove"]);
  expect(json.repos).toMatchObject([{ status: "partial", reason: expect.stringContaining("8 jobs failed in a row") }]);
  // A job may start while the eighth failure is on its way to the workflow.
  expect(agent.jobs("hunter").length).toBeLessThan(12);
});

testWith(temporal)("an audit that is refused starts nothing and leaves the rate limit alone", async () => {
  const queue = { temporal: server.address, taskQueue: "unstaffed" };
  const audit = { ...queue, repos: ["/a"], cwd: makeFolder({ taken: "" }) };
  await expect(fleetAudit({ ...audit, out: "taken" })).rejects.toThrow(`Cannot write ${join(audit.cwd, "taken")}`);

  const leave = new AbortController();
  const said: string[] = [];
  const onEvent = (event) => said.push(event.message);
  const first = fleetAudit({ ...audit, jobsPerMinute: 60, onEvent, signal: leave.signal }).catch(() => {});
  await until(() => said.some((message) => /^(Started|Joined)/.test(message)));
  leave.abort();
  await first;
  expect(said).toContainEqual(expect.stringMatching(/^Started/));

  await expect(fleetAudit({ ...audit, jobsPerMinute: 6, maxJobs: 1 })).rejects.toThrow("with other options");
  expect((await fleetStatus(queue)).jobsPerMinute).toBe(60);
});

testWith(temporal)("a namespace that the server does not know is waited for, not taken for an empty one", () =>
  withServer({ temporal: server.address }, async (connected) => {
    expect(await inputOf(connected, "absent")).toBeUndefined();
    const given = AbortSignal.abort(new Error("Gave up"));
    await expect(inputOf({ ...connected, namespace: "unknown" }, "absent", given)).rejects.toThrow("Gave up");
  }),
);
