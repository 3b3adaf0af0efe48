import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { loopTest, outcomes, reconTest, shop, world } from "./support.js";

const farm = ["farm", "--agent", "none"];
const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString();
const numbered = (amount: number, fields = {}) =>
  Array.from({ length: amount }, (_, index) => ({ number: index + 1, ...fields }));
const ids = ({ json }) => json.candidates.map(({ id }) => id);
const merged = { state: "closed", merged_at: daysAgo(5) };
const refusing = () =>
  shop({ ".github/CONTRIBUTING.md": "# Hello\n\nWe do not accept AI-generated\npull requests.\n" });

reconTest("drops what is dead, taken or unwelcome, and ranks the rest by the documented formula", async () => {
  const { run, mock, localBranches } = await world({
    "a/small": { stargazers_count: 0, issues: [{ number: 1, labels: ["bug", "critical"] }] },
    "a/archived": { archived: true, issues: numbered(1) },
    "a/idle": { pushed_at: "2020-02-03T00:00:00Z", issues: numbered(1) },
    "a/closed": { pull_request_creation_policy: "collaborators_only", issues: numbered(1) },
    "a/refusing": refusing(),
    "org/.github": { ...shop({ "AI_POLICY.md": "LLM output is banned here.\n" }), issues: [] },
    "org/member": { issues: numbered(1) },
    "a/busy": {
      stargazers_count: 990,
      pulls: [
        { number: 50, body: "Fixes #2, and like other/repo#5 and #55" },
        { number: 51, body: "Closes #3", ...merged },
        { number: 52, body: "See #5. Fixes #6", ...merged },
      ],
      issues: [
        { number: 1, assignee: "kim" },
        { number: 2 },
        { number: 3 },
        { number: 4, timeline: [{ pull: { number: 60 } }] },
        { number: 5, timeline: [{ pull: { number: 61 }, in: "other/repo" }] },
        { number: 6, title: "It crashes", timeline: [{ event: "reopened", created_at: daysAgo(1) }] },
      ],
    },
  });
  const { exitCode, json } = await run(...farm);
  expect([exitCode, json.gate, mock.writes(), localBranches()]).toEqual([4, "RECON", [], undefined]);
  expect(json.candidates.map(({ id, score, terms }) => [id, score, ...Object.values(terms)])).toEqual([
    ["a/busy#6", 2.25, 990, "high", 2, 9, 0.25],
    ["a/busy#5", 1.5, 990, "medium", 2, 6, 0.25],
    ["a/small#1", 0.4, 0, "critical", 0, 4, 0.1],
  ]);
  expect(json.dropped.map(({ id, reason }) => `${id} ${reason}`)).toEqual([
    "a/archived#1 the repository is archived",
    "a/idle#1 the repository has been idle for 12 months (last push 2020-02-03)",
    "a/closed#1 the repository takes no pull requests from forks",
    'a/refusing#1 the project refuses AI contributions (.github/CONTRIBUTING.md:3: "We do not accept AI-generated pull requests.")',
    'org/member#1 the project refuses AI contributions (org/.github/AI_POLICY.md:1: "LLM output is banned here.")',
    "a/busy#1 it is assigned to kim",
    "a/busy#2 the open pull request #50 has it in hand",
    "a/busy#3 it is already fixed upstream, by the merged pull request #51",
    "a/busy#4 the open pull request #60 has it in hand",
  ]);
});

reconTest("pages until it has thirty, and the next run leaves out those that were rejected", async () => {
  const { run, answer, mock } = await world({
    "a/dead": { archived: true, issues: numbered(95) },
    "a/live": { issues: numbered(140) },
  });
  expect(ids(await run(...farm)).length).toBe(30);
  expect(mock.requests.filter(({ path }) => path === "/search/issues").map(({ query }) => query.page)).toEqual([
    "1",
    "2",
  ]);
  expect((await answer("RECON", "--reject")).exitCode).toBe(0);
  expect(ids(await run(...farm))[0]).toBe("a/live#4");
  expect(ids(await run(...farm, "--again"))[0]).toBe("a/live#1");
});

reconTest("stops at the search cap, and says when results are incomplete or empty", async () => {
  const { run, mock } = await world({ "a/dead": { archived: true, issues: numbered(1200) } });
  const capped = await run(...farm);
  expect([capped.exitCode, capped.json.dropped.length, capped.json.notes]).toEqual([
    0,
    1000,
    ["GitHub gives only the first 1000 of 1200 results. Add words to narrow the search."],
  ]);
  mock.intercept = (_, answer) => ({ body: { ...answer().body, incomplete_results: true } });
  const empty = await run(...farm, "time", "zones");
  expect([empty.exitCode, ids(empty), empty.json.notes]).toEqual([
    0,
    [],
    ["GitHub's search timed out, so its results are incomplete."],
  ]);
  expect(mock.requests.at(-1).query.q).toMatch(/^time zones is:issue is:open label:bug /);
});

reconTest("waits out short rate limits, and stops resumably at a long one", async () => {
  const spent = (seconds: number) => ({
    status: 403,
    headers: { "x-ratelimit-remaining": "0", "x-ratelimit-reset": Math.floor(Date.now() / 1000) + seconds },
    body: { message: "API rate limit exceeded" },
  });
  const secondary = {
    status: 429,
    headers: { "retry-after": "1" },
    body: { message: "You have exceeded a secondary rate limit" },
  };
  const refusals = [spent(3600), secondary, spent(0)];
  const { run } = await world({ "a/live": { issues: numbered(1) } }, { intercept: () => refusals.shift() });
  const stopped = await run(...farm);
  expect([stopped.exitCode, stopped.json.stoppedBy]).toEqual([
    3,
    expect.stringContaining("Run the command again after"),
  ]);
  expect([ids(await run("resume")), refusals]).toEqual([["a/live#1"], []]);
});

reconTest("needs no more of a server than search, repositories and files", async () => {
  const intercept = ({ route, rest }) =>
    /timeline|pulls/.test(route) || (route.includes("contents") && !rest?.endsWith(".md"))
      ? { status: 404, body: { message: "Not Found" } }
      : undefined;
  const { run } = await world({ "a/plain": shop(), "a/refusing": refusing() }, { intercept });
  expect(ids(await run(...farm))).toEqual(["a/plain#1"]);
});

reconTest("a repository gives its bugs and an audit; bad sources are usage errors", async () => {
  const issues = [
    { number: 1, labels: ["type: bug"] },
    { number: 2, labels: ["enhancement"] },
    { number: 3, labels: [], title: "Parsing fails" },
    { number: 4, pull_request: {} },
    { number: 5, labels: ["bug", "Won't fix"] },
  ];
  const { run } = await world({ "a/b": { issues } });
  const named = await run(...farm, "https://example.test/a/b.git");
  expect([ids(named), Object.keys(outcomes(named))]).toEqual([
    ["a/b#1", "a/b#3"],
    ["a/b#1", "a/b#3", "a/b"],
  ]);
  for (const args of [
    ["a/missing"],
    ["--issue", "a/b#4"],
    ["--issue", "a/b#9"],
    ["--issue", "a/..#1"],
    ["x", "--issue", "a/b#1"],
    ["--auto-bypass", "--top", "4"],
  ])
    expect([args, (await run(...farm, ...args)).exitCode]).toEqual([args, 2]);
});

loopTest(
  "a run with no agent leaves its candidates to one that has, and a torn history line costs only itself",
  async () => {
    const { run, start, env } = await world({ "acme/shop": shop() });
    expect(outcomes(await run(...farm, "--auto"))).toEqual({ "acme/shop#1": "untriaged" });
    appendFileSync(join(env.XDG_DATA_HOME, "redhanded/farm/history.jsonl"), '{"version":1,"eve');
    expect(ids(await run(...farm))).toEqual([]);
    expect(ids(await run("farm", "--agent", "host"))).toEqual(["acme/shop#1"]);
    expect((await start("farm", "history")).stdout.match(/ started /g).length).toBe(3);
  },
);

reconTest("a repository that answers 403 is dropped, and an unreachable GitHub is a set-up error", async () => {
  const intercept = ({ name }) =>
    name === "a/fenced" ? { status: 403, body: { message: "Not from here" } } : undefined;
  const { run, mock } = await world(
    { "a/fenced": { issues: numbered(1) }, "a/open": { issues: numbered(1) } },
    { intercept },
  );
  const found = await run(...farm);
  expect([ids(found), found.json.dropped]).toEqual([
    ["a/open#1"],
    [{ id: "a/fenced#1", reason: `GitHub answered 403 to GET ${mock.url}/repos/a/fenced: Not from here` }],
  ]);
  await mock.close();
  const stopped = await run(...farm, "other");
  expect([stopped.exitCode, stopped.stderr]).toEqual([2, expect.stringContaining("could not be reached")]);
});
