import { expect, test } from "vitest";
import { policyOf } from "../../src/farm/policy.js";
import { fetchOwnerDefaults, readPolicyFiles, withDefaults } from "../../src/farm/policy-files.js";
import { GitHubError } from "../../src/github/client.js";
import { makeRepository } from "../support/folders.js";

test("a project's README does not hide its owner's code of conduct", () => {
  const [own, readme, conduct] = ["README.md", "o/.github/README.md", "o/.github/CODE_OF_CONDUCT.md"].map((file) => ({
    file,
    text: "",
  }));
  expect(withDefaults([own], [readme, conduct])).toEqual([own, conduct]);
});

test("the default template comes before a special one", async () => {
  const names = ["pull_request_template.md", ".github/PULL_REQUEST_TEMPLATE/release.md"];
  const root = makeRepository(Object.fromEntries(names.map((name) => [name, "Text"])));
  expect((await readPolicyFiles(root, "HEAD")).map(({ file }) => file)).toEqual(names);
});

test("a policy that is too long to read whole is unclear", async () => {
  const root = makeRepository({ "CONTRIBUTING.md": `${"Be kind.\n".repeat(23_000)}No AI.\n` });
  expect(policyOf(await readPolicyFiles(root, "HEAD")).ai).toBe("unclear");
});

test("a folder that may not be listed is not taken for an empty one", async () => {
  const request = () => Promise.reject(new GitHubError("", "", 403));
  expect(policyOf(await fetchOwnerDefaults({ request }, "a")).ai).toBe("unclear");
});
