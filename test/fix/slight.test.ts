import { expect } from "vitest";
import { cli, hunted, scriptedAgent } from "../support/cli.js";
import { bubblewrap, testWith } from "../support/needs.js";
import { half, read, repository } from "./support.js";

declare const data: object;

testWith(bubblewrap)("a bug that is low and rare costs no proof, until fix is given its id", async () => {
  const root = repository();
  const agent = scriptedAgent(
    {
      hunter: { findings: [hunted("math.js", 3, "n / 3")] },
      referee: (_job, each) => ({
        rulings: each({ verdict: "bug", severity: "low", likelihood: "rare", confidence: "high" }),
      }),
      prover: (_job, each) => ({ proofs: each(data) }),
    },
    { test: half.proof.test, expectation: "Its name says so.", edits: half.patch.edits },
  );
  const [{ id, status, reason }] = (await cli(root, ["audit", ...agent.flags])).json.findings;
  expect([status, reason]).toEqual(["possible", "Too slight and too rare to be worth a proof: Scripted."]);
  expect(read(await cli(root, ["fix", ...agent.flags])).status[id]).toBe("possible");
  expect(agent.jobs("prover")).toEqual([]);

  expect(read(await cli(root, ["fix", id, ...agent.flags])).status[id]).toBe("fixed");
});
