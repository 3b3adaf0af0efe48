import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import { add, harmful } from "../fix/support.js";
import { cli } from "../support/cli.js";
import { git, makeFolder, makeRepository, writeFiles } from "../support/folders.js";
import { loopTest, model, outcomes, shop, terminalTest, token, world } from "./support.js";

const issue = ["farm", "--issue", "acme/shop#1"];

terminalTest("each gate holds back what follows it, and only a terminal approves SUBMIT", async () => {
  const { mock, run, answer, atTerminal, localBranches } = await world({ "acme/shop": shop() });
  const agent = model();
  const command = [...issue, ...agent.flags];
  const recon = await run(...command);
  expect([recon.exitCode, recon.json.gate, localBranches(), agent.jobs()]).toEqual([4, "RECON", undefined, []]);
  expect((await run("gate", "DIFF", "--approve")).exitCode).toBe(2);

  expect((await answer("recon")).json.gate).toBe("TRIAGE");
  expect(agent.jobs().map(({ role }) => role)).toEqual(["hunter", "skeptic", "referee", "prover"]);
  expect(agent.jobs("hunter")[0].prompt).toContain("add(1, 2) gives -1");
  await run("gate", "TRIAGE", "--approve");
  const diff = await run(...command);
  expect([diff.json.gate, localBranches()]).toEqual(["DIFF", []]);
  expect(diff.stderr).toContain("+exports.add = (a, b) => a + b;");
  expect([(await answer("DIFF")).json.gate, localBranches()]).toEqual(["SUBMIT", ["redhanded/issue-1"]]);

  expect((await run("gate", "SUBMIT", "--approve")).exitCode).toBe(2);
  expect((await atTerminal(["gate", "SUBMIT", "--approve", "--relay"])).exitCode).toBe(2);
  expect([(await run("resume")).json.gate, mock.writes()]).toEqual(["SUBMIT", []]);
  expect((await atTerminal(["gate", "SUBMIT", "--approve"])).exitCode).toBe(0);
  const done = await run("resume");
  expect([done.exitCode, outcomes(done), done.json.usage.jobs]).toEqual([0, { "acme/shop#1": "draft" }, 4]);

  expect(mock.writes()).toEqual(["POST /repos/acme/shop/forks", "POST /repos/acme/shop/pulls"]);
  expect(mock.opened).toMatchObject([
    { draft: true, head: "farmer:redhanded/issue-1", base: "main", title: "Fix: add subtracts" },
  ]);
  expect(mock.opened[0].body.split("\n\n")).toEqual([
    "Fixes #1",
    "It is wrong.",
    "`test/add.test.js` fails without this change and passes with it. Every existing test that passed before still passes.",
    "AI disclosure: this change and its description were written with AI assistance, by redhanded (command agent).",
  ]);
  expect(git(mock.remote("farmer/shop"), "log", "--name-only", "--format=%s", "main..redhanded/issue-1")).toBe(
    "Fix: add subtracts\n\nmath.js\ntest/add.test.js",
  );
  expect(git(mock.remote("acme/shop"), "branch")).toBe("* main");
  const { events } = (await run("farm", "history")).json;
  expect(events.map(({ event, detail }) => (event === "gate" ? detail : event))).toEqual([
    ...["started", "candidate", "RECON approved by flag", "cloned", "triaged", "TRIAGE approved by flag", "fixed"],
    ...["DIFF approved by flag", "SUBMIT approved by terminal", "forked", "pushing", "ended"],
  ]);
  const again = await run(...command, "--again");
  expect([again.exitCode, again.json.candidates]).toEqual([0, []]);
  expect(again.json.dropped[0].reason).toMatch(/^the history has seen it \(draft/);
});

terminalTest("a terminal is asked at each gate, and no to SUBMIT sends nothing", async () => {
  const { mock, atTerminal } = await world({ "acme/shop": shop() });
  const asked = [];
  const refused = await atTerminal([...issue, ...model().flags], (question) => {
    asked.push(question.split(" ")[0]);
    return question.startsWith("Send") ? "n" : "y";
  });
  expect([refused.exitCode, asked, mock.writes()]).toEqual([0, ["Clone", "Fix", "Commit", "Send"], []]);
  expect(refused.stdout).toContain("a person rejected it at SUBMIT");
  const sent = await atTerminal([...issue, "--auto", "--again", ...model().flags]);
  expect([sent.exitCode, sent.stdout.match(/\[y\/N\]/g).length, mock.opened.length]).toEqual([0, 2, 1]);
});

loopTest("whatever the source and the other flags, only --auto-bypass writes to GitHub", async () => {
  const { mock, run } = await world({ "acme/shop": shop() });
  const { flags } = model();
  for (const source of [[], ["add"], ["acme/shop"], ["--issue", "acme/shop#1"]]) {
    expect((await run("farm", ...source, "--unsandboxed", "--again", ...flags)).json.gate).toBe("RECON");
    expect((await run("farm", ...source, "--auto", "--env", "none", ...flags)).json.gate).toBe("DIFF");
  }
  await run("gate", "DIFF", "--approve", "--relay");
  expect([(await run("resume", "--unsandboxed")).json.gate, mock.writes()]).toEqual(["SUBMIT", []]);
  expect((await run("resume", "--auto-bypass")).exitCode).toBe(2);
  expect(outcomes(await run(...issue, "--auto", "--auto-bypass", ...flags))).toEqual({ "acme/shop#1": "draft" });
});

loopTest("--auto-bypass takes the top three, and holds back where the project wants a person", async () => {
  const { mock, run } = await world({
    "a/last": shop({}, { stargazers_count: 1 }),
    "a/human": shop({ "CONTRIBUTING.md": "AI tools are fine, but a human must review every line.\n" }),
    "a/trailer": shop({
      "CONTRIBUTING.md": "Sign off your commits.\n\nDisclose AI help with an `Assisted-by:` trailer.\n",
    }),
    "a/hidden": shop({ "docs/dev/AI_POLICY.md": "We do not accept AI-generated code.\n" }),
  });
  const done = await run("farm", "--auto-bypass", ...model().flags);
  expect([done.exitCode, outcomes(done)]).toEqual([
    0,
    { "a/human#1": "held", "a/trailer#1": "draft", "a/hidden#1": "skipped" },
  ]);
  expect(mock.writes()).toEqual(["POST /repos/a/trailer/forks", "POST /repos/a/trailer/pulls"]);
  expect(git(mock.remote("farmer/trailer"), "log", "-1", "--format=%(trailers)", "redhanded/issue-1")).toBe(
    "Assisted-by: redhanded (command agent)",
  );
  expect(mock.opened[0].body).toContain("No person has reviewed it yet.");
  const attended = await run("farm", "--issue", "a/human#1", "--auto", ...model().flags);
  expect([attended.json.gate, attended.json.usage.jobs]).toEqual(["DIFF", 0]);
});

loopTest("a repository's issue and its audit lead to one pull request for one bug", async () => {
  const { mock, run } = await world({ "acme/shop": shop() });
  const done = await run("farm", "acme/shop", "--auto-bypass", ...model().flags);
  expect([outcomes(done), mock.opened.length]).toEqual([{ "acme/shop#1": "draft", "acme/shop": "skipped" }, 1]);
});

loopTest("each stronger model waits for ESCALATE, and a regression at the top is handed back uncommitted", async () => {
  const { mock, run, answer, localBranches } = await world({ "acme/shop": shop() });
  const agent = model({ edits: harmful.patch.edits, roles: { fixer: { summary: "", edits: harmful.patch.edits } } });
  const tiersTried = () => agent.jobs("fixer").map(({ tier }) => tier);
  await run(...issue, "--max-tier", "standard", ...agent.flags);
  await answer("RECON");
  expect(tiersTried()).toEqual([]);
  expect([(await answer("TRIAGE")).json.gate, tiersTried()]).toEqual(["ESCALATE", ["fast"]]);
  const done = await answer("ESCALATE");
  expect([outcomes(done), tiersTried()]).toEqual([{ "acme/shop#1": "unfixed" }, ["fast", "standard"]]);
  expect(done.json.targets[0].reason).toContain("It causes a regression");
  expect(readFileSync(done.json.targets[0].file, "utf8")).toContain("+exports.one = () => 2;");
  expect([mock.writes(), localBranches()]).toEqual([[], []]);

  agent.forget();
  await run(...issue, "--again", ...agent.flags);
  for (const gate of ["RECON", "TRIAGE"]) await answer(gate);
  expect([outcomes(await answer("ESCALATE", "--reject")), tiersTried()]).toEqual([{ "acme/shop#1": "unfixed" }, []]);
});

loopTest("--auto escalates until a fixer succeeds", async () => {
  const { run } = await world({ "acme/shop": shop() });
  const fixer = (job) => ({
    summary: "",
    edits: job.tier === "fast" ? [] : [{ file: "math.js", find: "a - b", replace: "a + b" }],
  });
  const agent = model({ edits: harmful.patch.edits, roles: { fixer } });
  expect((await run(...issue, "--auto", ...agent.flags)).json.gate).toBe("DIFF");
  expect(agent.jobs("fixer").map(({ tier }) => tier)).toEqual(["fast", "standard"]);
});

loopTest("a crash between the push and the pull request, or after it, never opens two", async () => {
  const { mock, run, start } = await world({ "acme/shop": shop() });
  const command = [...issue, "--auto-bypass", ...model().flags];
  for (const takesEffect of [false, true]) {
    const child = start(...command);
    mock.intercept = async ({ method, route }, answer) => {
      if (method !== "POST" || !route.endsWith("/pulls")) return undefined;
      child.kill("SIGKILL");
      return takesEffect ? answer() : { status: 502, body: { message: "Bad Gateway" } };
    };
    expect([(await child).signal, mock.opened.length]).toEqual(["SIGKILL", Number(takesEffect)]);
  }
  mock.intercept = undefined;
  const before = mock.writes();
  expect([outcomes(await run(...command)), mock.writes()]).toEqual([{ "acme/shop#1": "draft" }, before]);
});

loopTest(
  "waits for the fork, pushes with a token that is stored nowhere, and finds a pull request whose reply was lost",
  async () => {
    let looks = 0;
    const intercept = ({ method, path }, answer) => {
      if (path === "/repos/farmer/shop" && ++looks < 3) return { status: 404, body: { message: "Not Found" } };
      if (method === "POST" && path.endsWith("/pulls") && answer())
        return { status: 502, body: { message: "Bad Gateway" } };
      return undefined;
    };
    const { mock, run, env } = await world({ "acme/shop": shop() }, { overHttp: true, intercept });
    const home = makeFolder();
    writeFiles(home, { gitconfig: `[credential]\nhelper = store --file=${join(home, "stored")}\n` });
    Object.assign(env, { GIT_CONFIG_GLOBAL: join(home, "gitconfig") });
    expect(outcomes(await run(...issue, "--auto-bypass", ...model().flags))).toEqual({ "acme/shop#1": "draft" });
    expect([looks, mock.opened.length]).toEqual([3, 1]);
    const found = await execa("grep", ["-rl", token, home, env.XDG_CACHE_HOME, env.XDG_DATA_HOME], { reject: false });
    expect([found.exitCode, found.stdout]).toEqual([1, ""]);
  },
);

loopTest(
  "a limit stops it, and nothing is sent for an issue that was taken meanwhile or over another's branch",
  async () => {
    const repositories = { "acme/shop": shop() };
    const { mock, run } = await world(repositories);
    const command = [...issue, "--auto-bypass", ...model().flags];
    const stopped = await run(...command, "--max-jobs", "0");
    expect([stopped.exitCode, outcomes(stopped)]).toEqual([3, { "acme/shop#1": "stopped" }]);
    Object.assign(repositories["acme/shop"], { pulls: [{ number: 7, body: "Fixes #1" }] });
    expect([outcomes(await run(...command)), mock.writes()]).toEqual([{ "acme/shop#1": "skipped" }, []]);

    Object.assign(repositories["acme/shop"], { pulls: [] });
    git(makeFolder(), "clone", "-q", "--bare", mock.remote("acme/shop"), mock.remote("farmer/shop"));
    git(mock.remote("farmer/shop"), "branch", "redhanded/issue-1");
    const refused = await run(...command, "--again");
    expect([refused.exitCode, refused.json.targets[0].reason, mock.opened]).toEqual([
      3,
      "farmer/shop has a branch redhanded/issue-1 with work that is not the farm's",
      [],
    ]);
  },
);

loopTest("what cannot be built or cloned is handed back before any job", async () => {
  const { mock, run } = await world({
    "a/needy": shop({ "test/old.test.js": 'require("not-installed-anywhere");\n' }),
    "a/broken": shop({ "package.json": JSON.stringify({ dependencies: { gone: "file:./gone.tgz" } }) }),
    "a/garbled": shop({ "redhanded.config.json": "{" }),
    "a/empty": { issues: [{ number: 1 }] },
  });
  const agent = model();
  const done = await run("farm", "--auto", "--top", "4", ...agent.flags);
  expect([done.exitCode, agent.jobs()]).toEqual([3, []]);
  expect(outcomes(done)).toEqual({
    "a/needy#1": "unfarmable",
    "a/broken#1": "unfarmable",
    "a/garbled#1": "failed",
    "a/empty#1": "failed",
  });
  const asked = mock.requests.length;
  expect([outcomes(await run("resume")), mock.requests.length]).toEqual([outcomes(done), asked]);
});

loopTest("the host gets every target's jobs in one round, from any folder that has no run of its own", async () => {
  const { run, env } = await world({
    "a/one": shop(),
    "a/two": shop({ "math.js": "exports.add = (a, b) => a - b;\n" }),
  });
  const busy = makeRepository({ "a.js": "1;\n" });
  await cli(busy, ["audit", "--agent", "host"], { env });
  const started = await cli(busy, ["farm", "--auto", "--agent", "host"], { env });
  expect([started.exitCode, started.json.gate]).toEqual([4, undefined]);
  expect(started.stderr).toContain(`add -C ${started.json.home}`);
  expect((await cli(busy, ["jobs"], { env })).json.jobs.map(({ files }) => files)).toEqual([["a.js"]]);

  const rounds = [];
  const agent = model();
  let result = started;
  while (!result.json.gate) {
    const { jobs } = (await run("jobs")).json;
    rounds.push(jobs.map(({ role }) => role).join());
    for (const job of jobs) {
      const { stdout } = await execa(agent.command, { shell: true, input: JSON.stringify(job) });
      expect((await cli(job.cwd, ["answer", job.id, "-"], { env, input: stdout })).exitCode).toBe(0);
    }
    if (rounds.length === 1) {
      const command = /^(.* try -C \S+)/m.exec(jobs[0].prompt)[1];
      const input = 'console.log("sum", require("./math.js").add(1, 2))';
      expect((await execa(`${command} --language cjs -`, { shell: true, env, input })).stdout).toContain("sum -1");
    }
    result = await run("resume");
  }
  expect(rounds).toEqual(["hunter,hunter", "skeptic,skeptic", "referee,referee", "prover,prover"]);
  expect([result.json.gate, result.json.targets[0].findings[0].patch.edits]).toEqual(["DIFF", add.patch.edits]);
});
