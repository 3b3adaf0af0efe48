import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { ageBug, cart } from "../audit/support.js";
import { scriptedAgent } from "../support/cli.js";
import { commitAll, git, makeFolder, makeRepository, writeFiles } from "../support/folders.js";
import { testWith } from "../support/needs.js";
import { onMachine, startServer, startWorker, until } from "./cluster.mjs";
import { fleet, isAlive, listOf, temporal } from "./support.js";

declare const data: { gates: string };
declare const fs: typeof import("node:fs");

/** Says that it has begun, and answers once the test lets it. */
async function gated(job, each) {
  fs.writeFileSync(`${data.gates}/${job.role}.begun`, JSON.stringify([process.pid, process.env.HOME]));
  while (!fs.existsSync(`${data.gates}/${job.role}.go`)) await new Promise((resolve) => setTimeout(resolve, 100));
  return { rulings: each({ verdict: job.role === "skeptic" ? "stands" : "bug", severity: "low", confidence: "high" }) };
}

testWith(temporal)(
  "an audit outlives its client, a worker and the server, and asks no finished job again",
  async () => {
    const gates = makeFolder();
    const agent = scriptedAgent({ hunter: { findings: [ageBug] }, skeptic: gated, referee: gated }, { gates });
    const begun = (role: string): Promise<[number, string]> =>
      until(() => {
        const path = join(gates, `${role}.begun`);
        return existsSync(path) && JSON.parse(readFileSync(path, "utf8") || "0");
      });
    const server = await startServer(makeFolder());
    onTestFinished(server.stop);
    const at = ["--temporal", server.address];
    const workers = await Promise.all([1, 2].map(() => startWorker(makeFolder(), [...at, ...agent.flags])));
    onTestFinished(async () => void (await Promise.all(workers.map((worker) => worker.stop("SIGKILL")))));
    const root = makeRepository(cart);
    const pinned = git(root, "rev-parse", "HEAD");
    const args = ["audit", listOf(root), ...at, "--no-prove"];

    const client = onMachine(makeFolder(), ["fleet", ...args]);
    const [orphan, home] = await begun("skeptic");
    client.kill("SIGINT");
    expect(await client).toMatchObject({ exitCode: 130, stderr: expect.stringContaining("goes on without") });
    const joined = fleet(args);

    writeFiles(root, { "src/age.js": "export const moved = true;\n" });
    commitAll(root);
    await workers.find((worker) => worker.home === home).stop("SIGKILL");
    process.kill(orphan, "SIGKILL");
    writeFiles(gates, { "skeptic.go": "" });

    const [referee] = await begun("referee");
    await server.stop();
    writeFiles(gates, { "referee.go": "" });
    await until(() => !isAlive(referee));
    await server.start();

    const { exitCode, json, stderr } = await joined;
    expect(exitCode, stderr).toBe(0);
    expect(stderr).toContain("Joined");
    expect(json.repos).toMatchObject([{ commit: pinned, findings: [{ status: "confirmed", severity: "low" }] }]);
    expect(agent.jobs().map(({ role }) => role)).toEqual(["hunter", "skeptic", "skeptic", "referee"]);
    expect(json.usage.jobs).toBe(3);
  },
);
