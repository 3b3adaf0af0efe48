import { chmodSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { UsageError } from "../../src/contract/errors.js";
import { connectGitHub, gitHubHost } from "../../src/github/client.js";
import { makeFolder } from "../support/folders.js";
import { rateLimited, serve } from "./server.js";

afterEach(() => vi.unstubAllEnvs());

async function connect(reply: Parameters<typeof serve>[0], hooks = {}, token = "from-the-environment") {
  const server = await serve(reply);
  vi.stubEnv("GITHUB_API_URL", `${server.url}/api/v3/`);
  vi.stubEnv("GITHUB_TOKEN", token);
  vi.stubEnv("GH_TOKEN", "");
  return { ...server, github: await connectGitHub(hooks) };
}

test("a read is tried again after a server error and a short rate limit", async () => {
  const replies = [{ status: 502 }, rateLimited(-1), { body: { login: "ada" } }];
  const { github, requests } = await connect((_, nth) => replies[nth - 1]);
  expect((await github.request("GET /user")).data).toEqual({ login: "ada" });
  expect(requests.map(({ url, authorization }) => `${url.pathname} ${authorization}`)).toEqual(
    Array(3).fill("/api/v3/user token from-the-environment"),
  );
});

test("a write that may have taken effect is not repeated", async () => {
  const { github, requests } = await connect(() => ({ status: 502 }));
  await expect(github.request("POST /repos/a/b/forks")).rejects.toMatchObject({ status: 502 });
  expect(requests).toHaveLength(1);
});

test.each([
  [{ status: 401, body: { message: "Bad credentials" } }, /401 to GET .*\/user: Bad credentials\nThe login is/],
  [{ status: 404 }, /Check the name/],
  [rateLimited(3000), /again after 20\d\d-/],
])("a failure is a usage error with a remedy (%#)", async (reply, message) => {
  const { github, requests } = await connect(() => reply);
  const error = await github.request("GET /user").catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toMatch(message);
  expect(requests).toHaveLength(1);
});

test("an abort ends the wait for a rate limit", async () => {
  const controller = new AbortController();
  const hooks = { signal: controller.signal, onEvent: () => controller.abort(new Error("Stopped.")) };
  const { github } = await connect(() => rateLimited(100), hooks);
  await expect(github.request("GET /user")).rejects.toThrow("Stopped.");
});

test("without a token, gh is asked for the login of the API's own host", async () => {
  const bin = makeFolder({ gh: '#!/bin/sh\necho "for-$4"\n' });
  chmodSync(join(bin, "gh"), 0o755);
  vi.stubEnv("PATH", bin);
  const { github, url } = await connect(() => ({}), {}, "");
  expect(github.token).toBe(`for-${new URL(url).host}`);
});

test.each([
  ["a bare Retry-After", { status: 429, headers: { "retry-after": "0" } }],
  [
    "a limit that has ended by GitHub's clock",
    { status: 403, headers: { ...rateLimited(3000).headers, date: new Date(Date.now() + 4e6).toUTCString() } },
  ],
  ["a reply that breaks off", { breaksOff: true }],
])("a read is tried again after %s", async (_, failure) => {
  const { github } = await connect((_, nth) => (nth === 1 ? failure : { body: [1] }));
  expect((await github.request("GET /user")).data).toEqual([1]);
});

test("a renamed repository is followed", async () => {
  const { github } = await connect(({ pathname }) =>
    pathname === "/repositories/1" ? { body: { id: 1 } } : { status: 301, headers: { location: "/repositories/1" } },
  );
  expect((await github.request("GET /repos/a/old")).data).toEqual({ id: 1 });
});

test("a token that cannot be sent is refused, and not repeated", async () => {
  const error = await connect(() => ({}), {}, "first\nsecond").catch((thrown) => thrown);
  expect(error.problem).toBe("The GitHub token holds a character that no token has.");
});

test.each([
  ["https://api.github.com", "github.com"],
  ["https://api.acme.example.test/", "acme.example.test"],
  ["https://api.example.test/api/v3", "api.example.test"],
])("the API at %s serves %s", (url, host) => {
  vi.stubEnv("GITHUB_API_URL", url);
  expect(gitHubHost()).toBe(host);
});
