// examples/widget with all six faults, under the real Playwright and Chromium, in the real sandbox.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import { cli, scriptedAgent } from "../support/cli.js";
import { git, makeFolder, projectRoot } from "../support/folders.js";
import { bubblewrap, npmTool, testWith } from "../support/needs.js";
import { browser, classesOf, pass } from "./support.js";

const playwright = npmTool("playwright", "@playwright/test");
const test = testWith(bubblewrap, browser, playwright);
const agent = scriptedAgent({
  viewer: (job) => ({ rulings: [{ id: /## Case (\w+)/.exec(job.prompt)[1], verdict: "drift", reason: "Edges." }] }),
  repairer: (job) => ({
    summary: "Mended.",
    edits: job.prompt.includes("iframe/submit: ")
      ? [{ file: "hosts/iframe/embed.js", find: "encodeURIComponent(value)", replace: "value" }]
      : [
          {
            file: "widget/popover.js",
            find: "part.contains(event.target)",
            replace: "event.composedPath().includes(part)",
          },
        ],
  }),
});
const root = makeFolder();
let triaged;

test("with the profile that init drafts, each planted fault ends in its class", async () => {
  await execa(process.execPath, [
    join(projectRoot, "examples/widget/setup.mjs"),
    root,
    "--modules",
    playwright.modules,
  ]);
  const path = join(root, "redhanded.integrations.json");
  rmSync(path);
  expect((await cli(root, ["integrations", "init"])).json.gate).toBe("PROFILE");
  const draft = JSON.parse(readFileSync(path, "utf8"));
  expect(draft).toMatchObject({
    goldens: "goldens",
    referenceHost: "plain",
    fences: { spa: { allowed: ["hosts/spa/**"], shared: ["widget/**"] } },
  });
  writeFileSync(path, JSON.stringify({ ...draft, underDev: ["ssr"] }));
  await cli(root, ["resume"]);
  expect((await pass(root, "PROFILE")).exitCode).toBe(0);

  triaged = (await cli(root, ["integrations", ...agent.flags])).json;
  expect(triaged.gate).toBe("CLUSTERS");
  expect(classesOf(triaged)).toEqual([
    "drift: spa/appearance",
    "flake: spa/mount",
    "regression: element/appearance",
    "regression: element/help spa/help",
    "regression: iframe/submit",
    "under-dev: ssr/appearance ssr/help ssr/mount ssr/submit",
  ]);
  // The viewer calls anything drift, so it must never have seen the missing badge.
  expect(agent.jobs("viewer").map(({ images }) => images.length)).toEqual([3]);
});

test("the host's regression is repaired, and the shared one is left to a person", async () => {
  const ids = ["help", "submit"].map((name) => triaged.clusters.find(({ cells }) => cells[0].scenario === name).id);
  const flags = ["--from-ledger", triaged.ledger, "--clusters", ids.join(), ...agent.flags];
  const { json } = await cli(root, ["integrations", ...flags]);
  expect(json.repairs).toMatchObject([{ outcome: "needs-human", files: ["widget/popover.js"] }, { outcome: "fixed" }]);
  expect(git(root, "diff", "--name-only", "main", json.branch)).toBe("hosts/iframe/embed.js");
});
