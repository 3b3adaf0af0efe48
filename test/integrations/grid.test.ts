import { spawnSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { cli } from "../support/cli.js";
import { makeFolder } from "../support/folders.js";
import { testWith } from "../support/needs.js";
import { browser, codeOnly, matrixOf, png, profileOf } from "./support.js";

testWith(browser)("the grid shows every cell, its images, and foreign text as text", async () => {
  const markup = "</script><img src=x onerror=alert(1)>";
  const root = makeFolder({
    "matrix.json": matrixOf({ "a/look": "pass", "a/send": "pass", "b/look": "Screenshot differs", "b/send": markup }),
    "redhanded.integrations.json": JSON.stringify(profileOf(["a", "b"])),
    "goldens/b/look.png": png(),
    "shots/b/look.png": png((x, y) => x < 5 && y < 5),
  });
  const { json } = await cli(root, codeOnly);
  const launched = await chromium.launch({ executablePath: spawnSync("which", ["chromium"]).stdout.toString().trim() });
  onTestFinished(() => launched.close());
  const page = await launched.newPage();
  page.setDefaultTimeout(0);
  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  await page.goto(pathToFileURL(json.grid).href);
  const kinds = () => page.locator("#grid i").evaluateAll((all) => all.map((square) => square.dataset.kind));

  expect(await kinds()).toEqual(["pass", "regression", "pass", "regression"]);
  expect(await page.locator("#detail pre").first().textContent()).toBe(markup);
  await page.locator("#grid").press("ArrowUp");
  const images = await page
    .locator("#detail img")
    .evaluateAll((all) => Promise.all(all.map((image) => image.decode().then(() => [image.alt, image.naturalWidth]))));
  expect(Object.fromEntries(images)).toEqual({ Before: 100, After: 100, Difference: 100 });
  await page.getByLabel("Hide all-green").check();
  expect(await kinds()).toEqual(["regression", "regression"]);
  await page.getByRole("searchbox").fill("look");
  expect(await page.locator("#tally").textContent()).toBe("1 host × 1 scenario");
  expect(faults).toEqual([]);
});
