import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { renderReport } from "../../src/report/index.js";
import { makeFolder } from "../support/folders.js";
import { program, testWith } from "../support/needs.js";
import { cartSource, large, saying, varied } from "./samples.js";

const inChromium = testWith(program("chromium", ["chromium", "--version"], "apt install chromium"));
let browser: Browser;
afterAll(() => browser?.close());

/** Fails the test on any script error, policy violation or request for another file. */
async function open(audit, options = {}, hash = ""): Promise<Page> {
  browser ??= await chromium.launch({ executablePath: spawnSync("which", ["chromium"]).stdout.toString().trim() });
  const folder = makeFolder({ "r.html": await renderReport("html", audit, { readSource: () => cartSource }) });
  const page = await browser.newPage({ permissions: ["clipboard-read", "clipboard-write"], ...options });
  page.setDefaultTimeout(0);
  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(pathToFileURL(join(folder, "r.html")) + hash);
  return page;
}

const listed = (page: Page) => page.$$eval("#list > :not([hidden])", (rows) => rows.map((row) => row.dataset.id));
const copied = (page: Page) =>
  expect.poll(() => page.evaluate(() => navigator.clipboard.readText()), { timeout: 30_000 });

inChromium("findings are triaged by keyboard alone", async () => {
  const page = await open(varied);
  await page.keyboard.type("xjxf");
  await copied(page).toBe("redhanded fix sec00001 a1b2c3d4");
  expect(await page.textContent(".cited")).toBe("  const saving = price * percent;");
  expect(await page.textContent(".cited .hljs-keyword")).toBe("const");
  expect(await page.locator("#detail > figure [data-line]").count()).toBe(9);
  expect(await page.textContent(".red pre")).toMatch(/^not ok 1 - takes ten percent off\n/);
  expect(await page.textContent(".added")).toBe("+  const saving = (price * percent) / 100;");
  await page.keyboard.type("dit's $(meant)\n");
  await copied(page).toBe("redhanded dismiss a1b2c3d4 --why 'it'\\''s $(meant)'");
  await page.keyboard.type("/unknown user\n");
  expect(await listed(page)).toEqual(["sec00001"]);
  await page.keyboard.press("Escape");
  expect(await listed(page)).toEqual(["sec00001", "a1b2c3d4", "maybe001", "design01"]);
});

inChromium("filters combine, and a link opens even a dismissed finding", async () => {
  const page = await open(varied, {}, "#nope0001");
  expect(await page.textContent("#detail h2")).toBe("Empty carts crash");
  await page.selectOption("[name=show]", "");
  await page.selectOption("[name=category]", "formula");
  await page.check("[value=medium]");
  expect(await listed(page)).toEqual(["maybe001"]);
});

inChromium("the map shows coverage and leads to a file's findings", async () => {
  const page = await open(varied, {}, "#map");
  expect(await page.getAttribute(".tile[data-fill=unreviewed]", "title")).toBe(
    "src/auth/session.py · 60 lines · not reviewed · over the budget",
  );
  await page.click(".heading:has-text('auth/')");
  expect(await page.locator("#trail button").allTextContents()).toEqual(["All files", "src/", "auth/"]);
  await page.click(".tile[data-fill=critical]");
  expect(await listed(page)).toEqual(["sec00001"]);
});

inChromium("hostile text in every field stays text", async () => {
  const text = '"></template></script><img src=x onerror=alert(1)><!--';
  const page = await open(saying(text), {}, "#a1b2c3d4");
  expect(await page.textContent("#detail h2")).toBe(text);
  await page.keyboard.press("2");
  await page.waitForSelector(".tile");
  expect(await page.locator("img").count()).toBe(0);
});

inChromium("a dark phone shows the list, then the finding, and never scrolls sideways", async () => {
  const page = await open(varied, { viewport: { width: 360, height: 700 }, colorScheme: "dark" });
  const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect([await paper(), await page.isVisible("#detail")]).toEqual(["rgb(23, 23, 26)", false]);
  await page.click("[data-id=a1b2c3d4]");
  expect([await page.isVisible("#list"), await page.isVisible("#detail")]).toEqual([false, true]);
  expect(await page.$eval("#reader", (reader) => reader.scrollWidth)).toBeLessThanOrEqual(360);
  await page.keyboard.press("t");
  expect(await paper()).toBe("rgb(255, 255, 255)");
});

inChromium("1,000 findings in 50,000 files can be searched and mapped", async () => {
  const page = await open(large(1000, 50_000));
  await page.fill("[name=search]", "id999");
  expect(await listed(page)).toEqual(["id999"]);
  await page.click("text=Map");
  await page.waitForSelector(".tile");
  expect(await page.locator(".tile").count()).toBeLessThan(3000);
});

inChromium("a long list is shown a page at a time, and a link opens its finding's page", async () => {
  const page = await open(large(1002, 5), {}, "#id1001");
  expect(await listed(page)).toEqual(["id1000", "id1001"]);
  await page.click("text=1001 to 1002 of 1002");
  expect([(await listed(page)).length, await page.textContent("#detail .id")]).toEqual([1000, "id0"]);
});
