import { expect, test } from "vitest";
import { originOf, settingsOf } from "../../src/farm/options.js";
import { scoreOf } from "../../src/farm/rank.js";

test.each([
  ["https://github.com/a/b?tab=readme-ov-file#readme", { kind: "repository", repository: "a/b" }],
  ["https://github.com/a/b/issues/5?x=1#issuecomment-7", { kind: "issue", repository: "a/b", number: 5 }],
  ["https://github.com/a/b#5", { kind: "issue", repository: "a/b", number: 5 }],
])("%s is read as an address", (address, origin) => {
  expect(originOf(settingsOf({ words: [address] }))).toEqual(origin);
});

test("an address on another site is not taken for GitHub's repository of that name", () => {
  expect(() => settingsOf({ words: ["https://example.test/a/b"] })).toThrow("example.test is not github.com.");
});

test.each([
  ["priority: high", "high"],
  ["P-critical", "critical"],
  ["priority/critical-urgent", "critical"],
  ["level: very high", "high"],
  ["severity/minor", "low"],
  ["low-hanging-fruit", "medium"],
  ["semver-major", "medium"],
  ["not urgent", "medium"],
])("the label %s gives the severity %s", (label, severity) => {
  expect(scoreOf({ stargazers_count: 0 }, { labels: [label], title: "" }, []).terms.severity).toBe(severity);
});
