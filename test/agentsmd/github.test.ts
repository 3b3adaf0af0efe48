import { expect, test } from "vitest";
import { fetchRevision } from "../../src/agentsmd/corpus/revision.js";
import { rateLimited, serve } from "../github/server.js";
import { cli } from "../support/cli.js";
import { git, makeRepository } from "../support/folders.js";
import { comment, pullRequests, reviewer } from "./support.js";

const records = pullRequests();
records[0].review_comments.push(comment(7, 11, "From a BOT.", { user: { login: "lint[bot]", type: "Bot" } }));
const pulls = records
  .map(({ review_comments: _, ...pull }) => ({ ...pull, base: { sha: "base" }, head: { sha: `last${pull.number}` } }))
  .reverse();
const comments = records.flatMap(({ number, review_comments }) =>
  review_comments.map((one) => ({
    ...one,
    updated_at: one.created_at,
    original_commit_id: number % 10 === 0 ? `first${number}` : `last${number}`,
    pull_request_url: `https://api.github.com/repos/acme/app/pulls/${number}`,
  })),
);

function page(url: URL, items: unknown[]) {
  const number = Number(url.searchParams.get("page") ?? 1);
  const next = new URL(url);
  next.searchParams.set("page", String(number + 1));
  const headers = number * 30 < items.length ? { link: `<${next}>; rel="next"` } : {};
  return { headers, body: items.slice((number - 1) * 30, number * 30) };
}

function reply(url: URL) {
  const path = url.pathname.replace("/repos/acme/app/", "");
  if (path === "pulls") return page(url, pulls);
  if (path === "pulls/comments")
    return page(
      url,
      comments.filter((one) => one.updated_at >= url.searchParams.get("since")),
    );
  const added = { "compare/base...first10": "return null;", "compare/base...last10": "throw error;" }[path];
  return added
    ? { body: { files: [{ filename: "src/a.js", patch: `@@ -1 +1,2 @@\n+kept();\n+  ${added}` }] } }
    : { status: 404 };
}

test("reviews are read from GitHub page by page, resumed after a rate limit, and then cached", async () => {
  const server = await serve((url, nth) => (nth === 5 ? rateLimited(3000) : reply(url)));
  const root = makeRepository({ "src/a.js": "a();\n" });
  git(root, "remote", "add", "origin", "git@github.com:acme/app.git");
  const agent = reviewer();
  const env = { GITHUB_API_URL: server.url, GITHUB_TOKEN: "made-up" };
  const run = () => cli(root, ["agentsmd", "--mine-only", ...agent.flags], { env });

  expect(await run()).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("Run the command again after") });
  const { json } = await run();
  expect(json.corpus).toEqual({ source: "acme/app", pullRequests: 40, reviewed: 40, botComments: 1 });
  expect(Object.values(json.parts).map((part) => part.comments)).toEqual([72, 24, 24]);
  expect(server.requests[5].url.searchParams.get("since")).toBe(comments[59].updated_at);

  const { prompt } = agent.jobs("miner")[0];
  expect(prompt).toContain("first review and merge\nsrc/a.js\n- return null;\n+ throw error;\n");
  expect(prompt).not.toContain("BOT");
  const compared = server.requests.flatMap(({ url }) => url.pathname.split("...").slice(1));
  expect(compared).toEqual(["first20", "first10", "last10"]);

  const before = server.requests.length;
  await run();
  expect(server.requests).toHaveLength(before);
});

test("a revision starts at the first review, and leaves out the files that GitHub does not show in full", async () => {
  const file = (filename: string, patch?: string) => ({ filename, patch });
  const filler = Array.from({ length: 298 }, (_, index) => file(`${index}.png`));
  const files = {
    "base...reviewed": [file("a.js", "+old"), file("large.js", "+kept"), file("unlisted.js", "+kept")],
    "base...last": [file("a.js", "+new"), file("large.js"), ...filler],
  };
  const github = { request: async (_, { basehead }) => ({ data: { files: files[basehead] } }) };
  const comments = [
    { by: "author", commit: "draft" },
    { by: "reviewer", commit: "reviewed" },
  ];
  expect(await fetchRevision(github, {}, { comments, baseCommit: "base", headCommit: "last" })).toBe(
    "a.js\n- old\n+ new",
  );
});
