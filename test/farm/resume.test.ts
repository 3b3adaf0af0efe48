import { expect } from "vitest";
import { cli } from "../support/cli.js";
import { makeFolder } from "../support/folders.js";
import { loopTest, model, shop, world } from "./support.js";

loopTest("a command that cannot start lends its flags to no unfinished run", async () => {
  const { env, run, localBranches } = await world({ "acme/shop": shop() });
  const command = ["farm", "--issue", "acme/shop#1", ...model().flags];
  expect((await run(...command)).json.gate).toBe("RECON");
  const refused = await cli(makeFolder(), [...command, "--auto-bypass"], {
    env: { ...env, GITHUB_API_URL: "nowhere" },
  });
  expect(refused.exitCode).toBe(2);
  expect([(await run("resume")).json.gate, localBranches()]).toEqual(["RECON", undefined]);
});
