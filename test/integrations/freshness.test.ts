import { rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkFreshness } from "../../src/integrations/freshness.js";
import { profileSchema } from "../../src/integrations/profile.js";
import { commitAll, git, makeFolder, makeRepository, writeFiles } from "../support/folders.js";
import { profileOf } from "./support.js";

const profile = profileSchema.parse(profileOf(["a"]));
const stopOf = async (root: string, file: string, fingerprint?: string) =>
  (await checkFreshness({ repository: { root, isGit: true }, profile, matrix: { fingerprint }, file })).stop?.detail;
const age = (path: string, seconds: number) =>
  utimesSync(path, Date.now() / 1000 - seconds, Date.now() / 1000 - seconds);

test("a file that was deleted after the result makes it stale, and one that was deleted before does not", async () => {
  const root = makeRepository({ "hosts/a/lib/app.js": "1", "hosts/b/app.js": "1", "r.json": "" });
  const [file, head] = [join(root, "r.json"), git(root, "rev-parse", "HEAD")];
  age(file, 600);
  rmSync(join(root, "hosts/a"), { recursive: true });
  for (const fingerprint of [head, undefined])
    expect(await stopOf(root, file, fingerprint)).toContain("older than hosts/a/lib/app.js.");
  commitAll(root);
  expect(await stopOf(root, file)).toContain("older than hosts/a/lib/app.js.");
  age(join(root, "hosts"), 900);
  expect(await stopOf(root, file)).toBe(undefined);
});

test("the result itself is no change to the code, even through a link", async () => {
  const root = makeRepository({ "a.js": "1" });
  const [link, tested] = [join(makeFolder(), "link"), git(root, "rev-parse", "HEAD")];
  symlinkSync(root, link);
  writeFiles(root, { "r.json": "{}" });
  commitAll(root);
  expect(await stopOf(root, join(link, "r.json"), tested)).toBe(undefined);
});
