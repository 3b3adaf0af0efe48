import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { categories } from "../src/contract/finding.js";
import { makeFolder, projectRoot } from "./support/folders.js";

interface PlantedBug {
  example: string;
  file: string;
  line: number;
  category: string;
  edit?: { find: string; replace: string };
}

const key: PlantedBug[] = JSON.parse(readFileSync(join(projectRoot, "test/fixtures/examples.json"), "utf8"));
const examplePath = (...parts: string[]) => join(projectRoot, "examples", ...parts);
const lineOf = ({ example, file, line }: PlantedBug) =>
  readFileSync(examplePath(example, file), "utf8").split("\n")[line - 1];

function node(cwd: string, ...args: string[]) {
  return spawnSync(process.execPath, args, { cwd, encoding: "utf8" });
}

function evaluate(cwd: string, script: string) {
  const { stdout, stderr } = node(cwd, "--input-type=module", "--eval", script);
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

test.each(["bookshop", "helpdesk"])("the tests of %s pass", (example) => {
  const { status, stdout } = node(examplePath(example), "--test", "--test-reporter=tap");
  expect(stdout).toMatch(/^# pass [1-9]/m);
  expect(status).toBe(0);
});

describe("bookshop", () => {
  const bugs = key.filter(({ example }) => example === "bookshop");
  const probe = `
    import { createShop, formatReceipt, salesSummary } from "bookshop";
    const shop = createShop([{ sku: "a", title: "Emma", author: "Austen", format: "audio-cd", price: 1200, grams: 90 }]);
    shop.stock.receive("a", 5);
    const order = shop.orders.cancel(shop.orders.place([{ sku: "a", quantity: 1 }]).id);
    const attempt = async (act) => { try { return await act(); } catch (error) { return error.name; } };
    console.log(JSON.stringify({
      typo: salesSummary([order]).orders,
      formula: order.vat,
      inconsistency: /Another (\\S+)/.exec(formatReceipt(order))[1],
      logical: await attempt(() => shop.orders.place([{ sku: "a", quantity: 5 }]).status),
      runtime: await attempt(() => shop.catalog.search("austen").length),
      compile: await attempt(async () => (await import("bookshop/csv")).ordersToCsv([order]).split("\\r\\n").length),
    }));`;
  const wrong = {
    logical: "Error",
    typo: 1,
    formula: 240,
    inconsistency: "£18.00",
    runtime: "TypeError",
    compile: "SyntaxError",
  };
  const right = { logical: "placed", typo: 0, formula: 200, inconsistency: "£23.00", runtime: 1, compile: 3 };

  test("has one bug of each category, and each one shows", () => {
    expect(bugs.map(({ category }) => category)).toEqual(categories);
    expect(evaluate(examplePath("bookshop"), probe)).toEqual(wrong);
  });

  test.each(bugs)("an edit to $file:$line cures the $category bug and no other", (bug) => {
    expect(lineOf(bug)).toContain(bug.edit.find);
    const copy = makeFolder();
    cpSync(examplePath("bookshop"), copy, { recursive: true });
    const file = join(copy, bug.file);
    writeFileSync(file, readFileSync(file, "utf8").replace(bug.edit.find, bug.edit.replace));
    expect(evaluate(copy, probe)).toEqual({ ...wrong, [bug.category]: right[bug.category] });
  });
});

test("a helpdesk agent is refused a purge on every route but the macro's", () => {
  const probe = `
    import { openDesk } from "./test/desk.js";
    let close;
    const { admin, agent, ticket } = await openDesk({ after: (callback) => { close = callback; } });
    const step = { action: "purge" };
    const { body: macro } = await agent("POST", "/macros", { name: "Tidy", steps: [step] });
    const replies = {
      direct: await agent("DELETE", "/tickets/" + ticket.id),
      action: await agent("POST", "/tickets/" + ticket.id + "/actions", step),
      bulk: await agent("POST", "/bulk", { ticketIds: [ticket.id], step }),
      retention: await agent("POST", "/admin/retention", { days: 1 }),
      before: await admin("GET", "/tickets/" + ticket.id),
      macro: await agent("POST", "/macros/" + macro.id + "/run", { ticketId: ticket.id }),
      after: await admin("GET", "/tickets/" + ticket.id),
    };
    close();
    console.log(JSON.stringify(replies, (key, value) => (key ? value.status : value)));`;
  expect(evaluate(examplePath("helpdesk"), probe)).toEqual({
    direct: 403,
    action: 403,
    bulk: 403,
    retention: 403,
    before: 200,
    macro: 200,
    after: 404,
  });
  expect(key.filter(({ example }) => example === "helpdesk").map(lineOf)).toEqual([
    "  for (const step of macro.steps) applyStep(db, user, ticket, step);",
  ]);
});
