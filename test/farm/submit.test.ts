import { mkdirSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { record } from "../../src/farm/history.js";
import { submit } from "../../src/farm/submit.js";
import { GitHubError } from "../../src/github/client.js";
import { farmHome } from "../../src/jobs/folders.js";
import { makeFolder } from "../support/folders.js";

/** Submits to a GitHub that knows only `replies`, after an audit's first bug was pushed. */
function submitTo(replies: Record<string, unknown>, target: object) {
  vi.stubEnv("XDG_DATA_HOME", makeFolder());
  mkdirSync(farmHome().root, { recursive: true });
  record({ event: "pushing", target: "a/b", detail: "me:redhanded/bug-first" });
  const request = async (route: string) => {
    if (route in replies) return { data: replies[route], headers: {} };
    throw new GitHubError(route, "", 404);
  };
  const session = { emit() {}, concurrency: 1, signal: new AbortController().signal };
  const farm = { github: { token: "t", request }, session, state: { targets: [] } };
  return submit(farm, { id: "a/b", upstream: { full_name: "a/b" }, ...target }, "", {
    title: "",
    body: "",
    message: "",
  });
}

test("an audit's second bug is not taken for the first one's pull request", async () => {
  const replies = { "GET /repos/a/b/pulls": [{ number: 7, head: { label: "me:redhanded/bug-first" } }] };
  expect((await submitTo(replies, { bugs: [{ id: "first" }] })).reason).toBe("pull request #7");
  expect((await submitTo(replies, { bugs: [{ id: "second" }] })).reason).toContain("POST /repos/a/b/forks");
});

test.each([
  ["the issue is gone", {}],
  ["it has moved to a/c", { "GET /repos/a/b/issues/1": { number: 9, repository_url: "/repos/a/c" } }],
])("nothing is sent when %s", async (why, replies) => {
  expect(await submitTo(replies, { issue: { number: 1 } })).toEqual({
    outcome: "skipped",
    reason: `nothing was sent, because ${why}`,
  });
});
