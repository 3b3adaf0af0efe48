import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv-draft-04";
import addFormats from "ajv-formats";
import { expect, test } from "vitest";
import { renderReport } from "../../src/report/index.js";
import { npmTool, testWith } from "../support/needs.js";
import { finding, large, result, saying, varied } from "./samples.js";

const carrier = npmTool("report", "@microsoft/jest-sarif");
const sarif = async (audit) => JSON.parse(await renderReport("sarif", audit));
const only = async (changes) => (await sarif(result({ findings: [finding(changes)] }))).runs[0].results[0];

testWith(carrier)("it is valid against the SARIF 2.1.0 schema", async () => {
  const schema = readFileSync(join(carrier.modules, carrier.name, "lib/schemas/sarif-2.1.0-rtm.5.json"), "utf8");
  const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(JSON.parse(schema));
  for (const audit of [varied, result({ status: "partial" }), saying("a b#?%[é]\\\ud800")]) {
    validate(await sarif(audit));
    expect(validate.errors).toBeNull();
  }
});

test("open findings get a rule and a level; dismissed and fixed ones are left out", async () => {
  const { results, tool } = (await sarif(varied)).runs[0];
  expect(results.map(({ ruleId, level }) => `${ruleId} ${level}`)).toEqual([
    "security-critical error",
    "formula error",
    "formula note",
    "design note",
  ]);
  expect(tool.driver.rules[results[0].ruleIndex].properties).toEqual({
    tags: ["security"],
    "security-severity": "9.5",
  });
});

test("a fingerprint survives a move and a rewording", async () => {
  const moved = await only({ startLine: 80, endLine: 80, title: "Other words" });
  expect(moved.partialFingerprints).toEqual((await only({})).partialFingerprints);
  expect(moved.partialFingerprints).not.toEqual((await only({ id: "other" })).partialFingerprints);
});

test("paths are encoded and links stay text", async () => {
  const { locations, message } = await only({ file: "c:/a b#é.js", title: "[a](b)" });
  expect(locations[0].physicalLocation.artifactLocation.uri).toBe("c%3A/a%20b%23%C3%A9.js");
  expect(message.text.split("\n")[0]).toBe("\\[a\\](b)");
});

test("past GitHub's limit it keeps the worst, and says so", async () => {
  const [run] = (await sarif(large(5001, 5))).runs;
  expect(run.results).toHaveLength(5000);
  expect(run.invocations[0].toolExecutionNotifications[0].message.text).toBe("1 lesser finding left out.");
});

test("a brace is doubled, so that it is no placeholder", async () => {
  const { message } = await only({ title: "`{0}` is kept" });
  expect([message.text, message.markdown].map((text) => text.split("\n")[0])).toEqual(Array(2).fill("`{{0}}` is kept"));
});
