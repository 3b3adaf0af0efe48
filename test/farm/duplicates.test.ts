import { expect, test } from "vitest";
import { whyTaken } from "../../src/farm/duplicates.js";

test.each([
  ['<a href="https://example.test/x/y/issues/12">#12</a>', false],
  ["[#12](https://example.test/x/y/issues/12) &#12;", false],
  ["[#12](https://example.test/a/b/issues/12)", true],
])("an open pull request that says %s has the issue in hand: %s", async (body, isTaken) => {
  const github = { request: async () => ({ data: [], headers: {} }) };
  const why = await whyTaken(github, "a/b", { number: 12 }, [{ number: 1, state: "open", title: "", body }]);
  expect(why !== undefined).toBe(isTaken);
});

test("a merged pull request that only a comment ties to the issue is not its fix", async () => {
  const issue = { number: 1, state: "closed", body: "Other work", pull_request: { merged_at: "2020-01-01" } };
  const github = { request: async () => ({ data: [{ event: "cross-referenced", source: { issue } }], headers: {} }) };
  expect(await whyTaken(github, "a/b", { number: 12 }, [])).toBeUndefined();
});
