import { join } from "node:path";
import { expect, test } from "vitest";
import { readCorpusFile } from "../../src/agentsmd/corpus/file.js";
import { gitHubNameOf } from "../../src/agentsmd/corpus/github.js";
import { remarksOf } from "../../src/agentsmd/corpus/pull.js";
import { git, makeFolder, makeRepository } from "../support/folders.js";
import { comment, jsonLines, pullRequests } from "./support.js";

const pulls = pullRequests(3);
const plain = jsonLines(pulls);
const read = (content: string | Uint8Array) => readCorpusFile(join(makeFolder({ c: content }), "c")).pulls;

test.each([
  ["a byte order mark and CRLF", `\uFEFF${plain.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\uFEFF${plain}`, "utf16le")],
  ["blank lines", `\n${plain.replaceAll("\n", "\n \n")}`],
  ["one array", JSON.stringify(pulls, null, 2)],
  ["every line twice", plain + plain],
  ["numbers as text", plain.replace(/"(number|id)":(\d+)/g, '"$1":"$2"')],
  ["times in another zone", plain.replaceAll("T12:00:00Z", " 14:00:00 +0200")],
  ["times with no zone", plain.replaceAll(":00Z", ":00")],
])("a corpus with %s reads the same", (_, content) => {
  expect(read(content)).toEqual(read(plain));
});

test.each([
  [`${plain}\n{"number": 4, "tit`, "line 5 is not JSON"],
  [`${plain}[]`, "line 4 is not valid"],
  [plain.replace("2020-01-20T12:00:00Z", "01/02/2020"), 'line 2 is not valid: created_at: "01/02/2020" is not a time'],
  [plain.replace("2020-01-20T", "2020-02-30T"), "line 2 is not valid: created_at"],
  [plain.replace("review_comments", "comments"), "line 1 is not valid: review_comments"],
  [plain + jsonLines([{ ...pulls[0], title: "Other" }]), "line 4 and line 1 differ"],
])("a broken line is named (%#)", (content, message) => {
  expect(() => read(content)).toThrow(message);
});

test("a thread counts once, by its first comment from a person other than the author", () => {
  const [author, bot] = [{ user: { login: "Bob" } }, { user: { login: "helper", type: "Bot" } }];
  const review_comments = [
    comment(1, 11, "Is this right?", author),
    comment(2, 12, "No, use a map.", { in_reply_to_id: 1, author_association: "MEMBER" }),
    comment(3, 13, "Agreed.", { in_reply_to_id: 2 }),
    comment(4, 14, "Unused import.", bot),
    comment(5, 15, "Done.", { ...author, in_reply_to_id: 4 }),
    comment(6, 16, "From a deleted account.", { user: null }),
  ];
  const remarks = remarksOf(read(jsonLines([{ ...pulls[0], review_comments }]))[0]);
  expect(remarks.map(({ id, by, after, replies }) => [id, by, after?.id, replies.length])).toEqual([
    ["1-2", "maintainer", "1-1", 1],
    ["1-6", "reviewer", undefined, 0],
  ]);
});

test.each([
  [{ origin: "git@github.com:acme/a.b.git" }, "acme/a.b"],
  [{ origin: "https://github.com/me/fork", upstream: "ssh://git@github.com:22/acme/app.git" }, "acme/app"],
  [{ origin: "https://example.com/me/app.git", mirror: "https://me@github.com/acme/app/" }, "acme/app"],
])("the remotes %j name %s", async (remotes, name) => {
  const root = makeRepository();
  for (const remote of Object.entries(remotes)) git(root, "remote", "add", ...remote);
  expect(await gitHubNameOf({ root, name: "app", isGit: true })).toBe(name);
});

test("a fault in an array is named by its own line", () => {
  expect(() => read(`[\n${JSON.stringify(pulls[0])},\n{"number" 2}\n]`)).toThrow("not valid JSON at line 3");
});

test("a remote with two addresses is named by the first", async () => {
  const root = makeRepository();
  git(root, "remote", "add", "origin", "git@github.com:acme/app.git");
  git(root, "remote", "set-url", "--add", "origin", "git@github.com:acme/mirror.git");
  expect(await gitHubNameOf({ root, name: "app", isGit: true })).toBe("acme/app");
});
