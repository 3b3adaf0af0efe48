import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { ageBug, cart } from "../audit/support.js";
import { cli, cliPath, scriptedAgent, startCli } from "../support/cli.js";
import { makeRepository, writeFiles } from "../support/folders.js";
import { bubblewrap, testWith } from "../support/needs.js";

const vote = 'import { isAdult } from "./age.js";\nexport const mayVote = (age) => isAdult(age);\n';

async function connect(root: string, ...args: string[]) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [cliPath, "mcp", "-C", root, ...args],
      env: process.env,
    }),
  );
  onTestFinished(() => client.close());
  const call = async (name, input = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: input }, undefined, { timeout: 200_000 });
    if (isError) throw new Error(content[0].text);
    return content[0].text;
  };
  return {
    call,
    json: async (name, input) => JSON.parse(await call(name, input)),
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
  };
}

test("the official client queries a graph that follows the working tree", async () => {
  const root = makeRepository(cart);
  const { call } = await connect(root);
  expect(await call("graph_callers", { symbol: "isAdult" })).not.toContain("vote.js");
  writeFiles(root, { "src/vote.js": vote });
  expect(await call("graph_callers", { symbol: "isAdult" })).toContain("src/vote.js:2");
  await expect(call("graph_callers", { symbol: "nothing" })).rejects.toThrow("nothing");
});

test("the official client hosts a whole audit and reads its findings", async () => {
  const { json, names } = await connect(makeRepository(cart));
  const replies = {
    hunter: () => ({ findings: [ageBug] }),
    skeptic: ([{ id }]) => ({ rulings: [{ id, verdict: "stands", reason: "So it is." }] }),
    referee: ([{ id }]) =>
      JSON.stringify({ rulings: [{ id, verdict: "bug", severity: "high", confidence: "high", reason: "Yes." }] }),
  };
  let step = await json("start_audit", { prove: false });
  while (step.status === "waiting") {
    const job = await json("get_job", { id: step.jobs[0].id });
    await json("answer_job", { id: job.id, answer: replies[job.role](job.findings) });
    step = await json("resume");
  }
  const { total, findings } = await json("list_findings", { severity: "high" });
  expect([step.status, total, (await json("list_findings", { severity: "critical" })).total]).toEqual([
    "complete",
    1,
    0,
  ]);
  expect(await json("get_finding", { id: findings[0].id })).toMatchObject({ ...ageBug, status: "confirmed" });
  expect((await names()).filter((name) => /gate|approve/.test(name))).toEqual([]);
});

test("it will not resume a run that spends money", async () => {
  const root = makeRepository(cart);
  await cli(root, ["audit", "--max-jobs", "0", ...scriptedAgent().flags]);
  await expect((await connect(root)).call("resume")).rejects.toThrow("spends money");
});

testWith(bubblewrap)("a job's server experiments on the run's snapshot, and shows no findings", async () => {
  const root = makeRepository(cart);
  await cli(root, ["audit", "--agent", "host"]);
  writeFiles(root, { "src/sum.js": "export const sum = () => 0;\n" });
  const { call, names } = await connect(root, "--for-job");
  expect(
    await call("try_script", { source: 'import { sum } from "./src/sum.js";\nconsole.log("sum is", sum(5, 3));' }),
  ).toContain("sum is 2");
  expect((await names()).filter((name) => !name.startsWith("graph_"))).toEqual([
    "read_source",
    "list_files",
    "search",
    "try_script",
  ]);
});

test("it refuses to audit another repository, whose jobs it could not list", async () => {
  const { call } = await connect(makeRepository(cart));
  await expect(call("start_audit", { paths: [makeRepository(cart)] })).rejects.toThrow("redhanded mcp -C");
});

test("a message past the transport's limit ends the server with the cause", async () => {
  const { exitCode, stderr } = await startCli(makeRepository(), ["mcp"], { input: "x".repeat(11 * 1024 * 1024) });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("larger than 10 MB")]);
});
