import { expect, test } from "vitest";
import { advisoryFor, doubtsAbout, securitySign, takesPrivateReports } from "../../src/farm/security.js";
import { GitHubError } from "../../src/github/client.js";
import { add, half } from "../fix/support.js";

const target = {
  upstream: { full_name: "a/b" },
  policy: {},
  bugs: [half, add],
  assessment: { route: ["In."], harm: "", gain: "little", routine: true },
  takesPrivateReports: false,
};

test.each([
  ["path-traversal", true],
  ["auth_bypass", true],
  ["buffer overflows", true],
  ["dependency-injection", false],
])("the tag %s is a sign of a security bug: %s", (tag, isSign) => {
  expect(securitySign({ bugs: [{ ...add, tags: [tag] }] }) !== undefined).toBe(isSign);
});

test("a bug that is left unfixed keeps the patch private, and is in the advisory", async () => {
  const repair = { fixed: [add], diff: "" };
  expect(await doubtsAbout({ settings: { env: "container" } }, target, repair)).toEqual([
    "the patch leaves one of its bugs unfixed",
  ]);
  expect(advisoryFor(target, repair).match(/test\/\w+\.test/g)).toEqual(["test/half.test", "test/add.test"]);
});

test("a 404 does not say that private reporting is off", async () => {
  const request = () => Promise.reject(new GitHubError("", "", 404));
  expect(await takesPrivateReports({ github: { request } }, target)).toBeUndefined();
});

test("a failure that may pass is not kept as GitHub's answer", async () => {
  const request = () => Promise.reject(new GitHubError("Later.", "", 429, true));
  await expect(takesPrivateReports({ github: { request } }, target)).rejects.toThrow("Later.");
});
