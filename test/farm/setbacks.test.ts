import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { files, half, harmful } from "../fix/support.js";
import { hunted, scriptedAgent } from "../support/cli.js";
import { git, writeFiles } from "../support/folders.js";
import { loopTest, model, outcomes, shop, world } from "./support.js";

const unattended = ["farm", "--auto-bypass", "--env", "none"];

loopTest("a bug that is left unfixed is named, and the patch that is held applies in any encoding", async () => {
  const legacy = Buffer.from(`// caf\xe9\n${files["math.js"]}`, "latin1");
  const repository = shop({ "CONTRIBUTING.md": "A human must review AI output.\n", "math.js": legacy });
  const { run } = await world({ "acme/shop": repository });
  const agent = scriptedAgent(
    {
      hunter: () => ({ findings: data.map(({ found }) => found) }),
      prover: (job) => ({
        proofs: job.findings.map(({ id, title }) => ({ id, ...data.find(({ found }) => found.title === title).proof })),
      }),
      fixer: { summary: "Who knows.", edits: [], quarantine: "unclear" },
    },
    [harmful, half].map(({ quote, proof, patch }) => ({
      found: hunted("math.js", 2, quote),
      proof: { ...proof, edits: patch.edits },
    })),
  );
  const [{ reason, file }] = (await run(...unattended, "--issue", "acme/shop#1", ...agent.flags)).json.targets;
  const attempt = file.replace(/patch$/, "unfixed.patch");
  expect(reason.split("--auto-bypass. ")[1]).toBe(
    `Not fixed: Wrong at a - b: The intended behaviour is unclear: Who knows. The last patch that was tried is in ${attempt}.`,
  );
  expect(readFileSync(attempt, "utf8")).toContain("+exports.one = () => 2;");
  git(repository.source, "apply", file);
  expect(readFileSync(join(repository.source, "math.js"), "latin1")).toBe(
    legacy.toString("latin1").replace("/ 3", "/ 2"),
  );
});

loopTest(
  "a target that throws stops only itself, and a login that cannot grant edits still opens its draft",
  async () => {
    const intercept = ({ body }) =>
      body?.maintainer_can_modify
        ? { status: 422, body: { message: "fork_collab", documentation_url: "" } }
        : undefined;
    const { run, mock, env } = await world(
      { "a/held": shop({ "CONTRIBUTING.md": "A human must review AI output.\n" }), "a/sent": shop() },
      { intercept },
    );
    writeFiles(env.XDG_DATA_HOME, { "redhanded/farm/patches": "in the way of the held patch" });
    const done = await run(...unattended, ...model().flags);
    expect([done.exitCode, outcomes(done)]).toEqual([3, { "a/held#1": "stopped", "a/sent#1": "draft" }]);
    expect(mock.opened).toMatchObject([{ draft: true, maintainer_can_modify: false }]);
  },
);

loopTest(
  "a clone with other branches and a killed git's locks is used, and no draft means no pull request",
  async () => {
    const message = "Draft pull requests are not supported in this repository.";
    const intercept = ({ body }) =>
      body?.draft ? { status: 422, body: { message, documentation_url: "" } } : undefined;
    const { run, mock, env } = await world({ "acme/shop": shop() }, { intercept });
    await run("farm", "--auto", "--env", "none", "--agent", "none");
    const paths = readdirSync(env.XDG_CACHE_HOME, { recursive: true, encoding: "utf8" });
    const clone = join(
      env.XDG_CACHE_HOME,
      paths.find((path) => path.endsWith("shop.git")),
    );
    for (const number of [7, 8]) git(clone, "branch", `redhanded/issue-${number}`, "refs/upstream/default");
    writeFiles(clone, { "config.lock": "", "refs/heads/redhanded/issue-1.lock": "" });
    const [target] = (await run(...unattended, ...model().flags)).json.targets;
    expect([target.outcome, target.reason, mock.opened]).toEqual(["failed", expect.stringContaining(message), []]);
  },
);
