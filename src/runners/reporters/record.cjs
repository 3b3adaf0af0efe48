// Shared by the JavaScript reporters. What it needs is taken now, before a test can replace it.
const { appendFileSync } = require("node:fs");
const { inspect } = require("node:util");

const report = process.env.REDHANDED_REPORT;
const { stringify } = JSON;

exports.record = (entry) => appendFileSync(report, `${stringify(entry)}\n`);

exports.describeError = (error) => {
  if (typeof error?.message !== "string") return { message: typeof error === "string" ? error : inspect(error) };
  const stack = String(error.stack ?? "");
  const text = stack.includes(error.message) ? stack : `${error.message}\n${stack}`;
  const message = text
    .split("\n")
    .filter((line) => !/^\s+at .*(node:|node_modules\/mocha\/|<anonymous>\)$)/.test(line))
    .join("\n");
  // `assert.ok` reports `true` against `false`, which says nothing of the values.
  const isTruthTest = error.operator === "==" && error.expected === true;
  const compares = !isTruthTest && (error.expected !== undefined || error.actual !== undefined);
  // For these, `expected` is not a value that `actual` should equal.
  if (!compares || /^(not|doesNot|match|throws|rejects|fail|!)/.test(error.operator ?? "")) return { message };
  return { message, expected: inspect(error.expected, { depth: 6 }), actual: inspect(error.actual, { depth: 6 }) };
};
