import { truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bounds } from "../../src/contract/bounds.js";
import { isNative, readMatrix, readResultFile } from "../../src/integrations/matrix/read.js";
import { profileSchema } from "../../src/integrations/profile.js";
import { makeFolder } from "../support/folders.js";
import { profileOf } from "./support.js";

const read = (input: string | object) =>
  readMatrix(Buffer.from(typeof input === "string" ? input : JSON.stringify(input)), "the file");
const statuses = async (input: string | object) =>
  (await read(input)).cells.map(({ host, scenario, status }) => `${host}/${scenario} ${status}`);

describe("a matrix", () => {
  const of = (...scenarios) => ({ hosts: [{ id: "a", scenarios }] });
  const tests = (...all) => all.map((status) => ({ name: "t", status }));

  test("no cell is greener than its tests, or than its other listing", async () => {
    const matrix = of(
      { id: "hidden", status: "pass", tests: tests("pass", "fail") },
      { id: "unrun", status: "pass", tests: tests("pass", "notrun") },
      { id: "empty", status: "pass", tests: tests("skipped") },
      { id: "twice", status: "fail" },
      { id: "twice", status: "pass" },
      { id: 7, status: "Not Run" },
    );
    expect(await statuses(matrix)).toEqual([
      "a/hidden partial",
      "a/unrun notrun",
      "a/empty skipped",
      "a/twice partial",
      "a/7 notrun",
    ]);
  });

  test("is read in UTF-16, and after npm's banner", async () => {
    const text = JSON.stringify(of({ id: "é", status: "pass" }));
    expect((await readMatrix(Buffer.from(`\uFEFF${text}`, "utf16le"), "f")).cells[0].scenario).toBe("é");
    expect(await statuses(`\n> widget@1 test\n\n${text}`)).toEqual(["a/é pass"]);
    expect(await statuses(`[dotenv] injecting env\n${text}`)).toEqual(["a/é pass"]);
  });

  test.each([
    [of({ id: "x", status: "greenish" }), "hosts.0.scenarios.0.status"],
    [{ hosts: [] }, "holds no test result"],
    ['{"hosts": [\n{"id": "a", "scen', "not valid JSON at line 2"],
    ["", "not a test result"],
    ["[]", "not a test result"],
    ['<testsuites><testsuite name="a"><testcase name="x"/>', "not valid XML"],
    ["<html></html>", "holds no test result"],
    [{ suites: [], errors: [{ message: "Port in use" }] }, "Port in use"],
  ])("refuses %j", (input, message) => expect(read(input)).rejects.toThrow(message));
});

test("Playwright's report: an interrupted test did not run, and an expected failure passes", async () => {
  const spec = (title, status, expectedStatus, ...results) => ({
    title,
    tests: [{ projectName: "vue", status, expectedStatus, results: results.map((status) => ({ status })) }],
  });
  const specs = [
    spec("slow", "unexpected", "passed", "timedOut"),
    spec("known", "expected", "failed", "failed"),
    spec("retried", "flaky", "passed", "failed", "passed"),
    spec("off", "skipped", "skipped", "skipped"),
    spec("cut", "skipped", "passed", "interrupted"),
    spec("never", "skipped", "passed"),
  ];
  const report = { config: { metadata: { gitCommit: { hash: "abc" } } }, suites: [{ file: "all.spec.ts", specs }] };
  expect(await statuses(report)).toEqual([
    "vue/slow fail",
    "vue/known pass",
    "vue/retried pass",
    "vue/off skipped",
    "vue/cut notrun",
    "vue/never notrun",
  ]);
  expect(await read(report)).toMatchObject({ fingerprint: "abc", notes: [expect.stringContaining("retried")] });
});

describe("JUnit", () => {
  const failing = (attributes) => `<testcase ${attributes}><failure message="boom"/></testcase>`;
  test.each([
    [
      `<testsuite name="Vue.js" hostname="ci-7">${failing('classname="suite" name="menu"')}</testsuite>`,
      ["Vue.js/menu fail"],
    ],
    [`<testsuite name="vue" hostname="ci-7">${failing('classname="vue" name="menu"')}</testsuite>`, ["vue/menu fail"]],
    [
      `<testsuites><testsuite name="vue">${failing('classname="vue.menu" name="a"')}<testcase classname="vue.menu" name="b"/></testsuite>
      <testsuite name="lit"><testcase classname="lit.form" name="a"><skipped/></testcase></testsuite></testsuites>`,
      ["vue/menu partial", "lit/form skipped"],
    ],
    [
      `<testsuite name="pytest">${failing('classname="vue" name="menu"')}<testcase classname="lit" name="menu"><error/></testcase></testsuite>`,
      ["vue/menu fail", "lit/menu fail"],
    ],
    [`<testsuite name="vue"><testsuite name="menu">${failing('name="a"')}</testsuite></testsuite>`, ["vue/menu fail"]],
    [
      `<testsuites><testsuite name="menu.spec.ts" hostname="vue"><testcase name="a"/></testsuite>
      <testsuite name="form.spec.ts" hostname="vue">${failing('name="a"')}</testsuite></testsuites>`,
      ["vue/menu pass", "vue/form fail"],
    ],
    [
      `<testsuite name="x"><properties><property name="host" value="vue"/></properties>
      <testcase name="a"><properties><property name="scenario" value="menu"/></properties></testcase></testsuite>`,
      ["vue/menu pass"],
    ],
  ])("layout %#", async (xml, cells) => expect(await statuses(xml)).toEqual(cells));

  test("an error keeps its entities, its CDATA and its type", async () => {
    const failure = '<failure type="TypeError" message="a &lt; b&#10;c"><![CDATA[<b> &amp;]]></failure>';
    const { cells } = await read(`<testsuite name="a"><testcase name="007">${failure}</testcase></testsuite>`);
    expect(cells[0]).toMatchObject({ scenario: "007", tests: [{ errors: ["TypeError: a < b\nc\n<b> &amp;"] }] });
  });
});

const commands = profileOf(["a"]).commands;
const fence = (changes) => ({ fences: { a: { allowed: ["hosts/a"], forbidden: [], shared: [], ...changes } } });
test.each([
  [fence({ allowed: [] }), "must name the host's own files"],
  [fence({ allowed: ["**"] }), "would allow every file"],
  [fence({ allowed: ["../x"] }), "inside the repository"],
  [fence({ allowed: ["!core"] }), "cannot be negated"],
  [fence({ shared: undefined }), "expected array"],
  [{ referenceHost: "b" }, "has none for the reference host"],
  [{ underDev: ["a"] }, "cannot hold the reference host"],
  [{ commands: { ...commands, cell: ["test"] } }, "must use {host} and {scenario}"],
  [{ commands: { ...commands, cell: "test {host} {scenario}" } }, "never pasted into shell text"],
  [{ commands: { ...commands, cell: ["bash", "-lc", "test {host} {scenario}"] } }, "never pasted into a script"],
])("a profile with %j is refused", (changes, message) => {
  expect(profileSchema.safeParse(profileOf(["a"], changes)).error.issues[0].message).toContain(message);
});

test("Vitest's hostname is no host, and a test that Surefire retried is named", async () => {
  const suite =
    '<testsuite name="vue.test.ts" hostname="ci-7"><testcase classname="vue.test.ts" name="menu"/></testsuite>';
  expect(await statuses(`<testsuites name="vitest tests">${suite}</testsuites>`)).toEqual(["vue.test.ts/menu pass"]);
  const { notes } = await read('<testsuite name="vue"><testcase name="menu"><flakyFailure/></testcase></testsuite>');
  expect(notes).toEqual(["Counted as passing: 1 test that the runner retried (vue/menu)."]);
});

test.each(['{"hosts":["vue"],"runs":[]}', '{"hosts":[]}', '{"hosts":[{"id":"a","cases":[]}]}'])(
  "%s is left to the adapter",
  (text) => expect(isNative(Buffer.from(text))).toBe(false),
);

test("a file past the limit is refused unread", () => {
  const path = join(makeFolder({ big: "" }), "big");
  truncateSync(path, bounds.dataBytes + 1);
  expect(() => readResultFile(path)).toThrow("larger than 500 MB");
});
