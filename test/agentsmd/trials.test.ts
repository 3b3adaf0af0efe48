import { expect, test } from "vitest";
import { tasksIn } from "../../src/agentsmd/ab/tasks.js";
import { patchOf } from "../../src/agentsmd/ab/trial.js";
import { commitAll, git, makeRepository, writeFiles } from "../support/folders.js";

test("a change to a file that is withheld from models, before it or after, is no task", async () => {
  const root = makeRepository({ "a.js": "1" });
  const changes = [{ ".npmrc": `_authToken=${"q7Zx".repeat(3)}\n` }, { ".npmrc": "fund=false\n" }, { "a.js": "2" }];
  const pulls = changes.map((files, number) => {
    writeFiles(root, files);
    commitAll(root);
    return { number, mergedAt: 1, mergeCommit: git(root, "rev-parse", "HEAD") };
  });
  const tasks = await tasksIn({ session: { repository: { root, isGit: true } }, settings: {} }, { pulls });
  expect(tasks.map(({ files }) => files)).toEqual([["a.js"]]);
});

test.each([
  [["./b.js"], "--- /dev/null\n+++ b/b.js\n+one\n+two"],
  [["a.js"], undefined],
  [["../b.js"], undefined],
  [["b.js", "b.js"], undefined],
])("the new files %j", async (names, patch) => {
  const snapshot = { dir: "/copy", files: [{ path: "a.js" }], skipped: [] };
  const newFiles = names.map((file) => ({ file, content: "one\r\ntwo\r\n" }));
  expect(await patchOf({ edits: [], newFiles }, { snapshot })).toBe(patch);
});
