import { expect, test } from "vitest";
import { readPolicyFiles, withDefaults } from "../../src/farm/policy-files.js";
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
