import { expect, test } from "vitest";
import { commandSchema } from "../../src/integrations/command.js";
import { fenceFor } from "../../src/integrations/fence.js";
import { profileSchema } from "../../src/integrations/profile.js";
import { profileOf } from "./support.js";

test.each([
  [["bash", "-c", "-e", "run {host}"], false],
  [["sh", "-c", "--", "run {host}"], false],
  [["bash", "-Eec", "run {host}"], false],
  [["bash", "-c", "-o", "pipefail", "run {host}"], false],
  [["sh", "-c", 'run "$1"', "sh", "{host}"], true],
])("%j is accepted: %s", (argv, isAccepted) => {
  expect(commandSchema.safeParse(argv).success).toBe(isAccepted);
});

test("no fix may edit a script that any of the profile's commands names, or a runner's configuration", () => {
  const given = profileOf(["a", "b"]);
  const commands = {
    full: "node hosts/b/all.js; echo",
    cell: ["node", "hosts/{host}/run.js", "{scenario}"],
    rebake: ["node", "hosts/b/bake.js", "{host}", "{scenario}"],
  };
  const standingOf = fenceFor(profileSchema.parse({ ...given, commands }), ["b"]);
  const files = ["all.js", "run.js", "bake.js", "pytest.ini", ".mocharc.json", "app.js"];
  expect(files.filter((file) => standingOf(`hosts/b/${file}`) === "allowed")).toEqual(["app.js"]);
});
