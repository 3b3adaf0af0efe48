const { resolve } = require("node:path");
const { describeError, record } = require("./record.cjs");

const isFiltered = process.execArgv.some((option) => option.startsWith("--test-name-pattern"));

module.exports = async function* report(events) {
  const groups = [];
  const stderrOf = new Map();
  const finished = new Set();
  for await (const { type, data } of events) {
    if (type === "test:stdout" || type === "test:stderr") yield data.message;
    const file = resolve(data?.file ?? ".");
    const printed = stderrOf.get(file) ?? "";
    if (type === "test:stderr") stderrOf.set(file, (printed + data.message).slice(-4000));
    if (type === "test:summary") finished.add(file);
    // With --test-force-exit, Node 20 exits before this loop ends.
    if (type === "test:plan" && data.nesting === 0 && !data.file) record("end");
    if (type === "test:diagnostic" && /^(Error|Warning)/.test(data.message)) yield `${data.message}\n`;
    if (type === "test:start") groups.splice(data.nesting, groups.length, data.name);
    if (type !== "test:pass" && type !== "test:fail") continue;

    const { error } = data.details;
    // Node reports a file as a test of its own when the file declared none, or its process failed.
    if (data.nesting === 0 && resolve(data.name) === file) {
      const crashed = Boolean(error?.signal) || !/Error\b/.test(printed);
      if (error) record({ file, names: [], outcome: "failed", message: printed || error.message, crashed });
      // From Node 22, a test that the name pattern leaves out is not reported at all.
      else if (finished.has(file) && isFiltered)
        record({ file, names: ["(no test of that name)"], outcome: "skipped" });
      else record({ file, names: ["(exits with status 0)"], outcome: "passed" });
      continue;
    }
    if (data.details.type === "suite" && (!error || error.failureType === "subtestsFailed")) continue;
    const names = [...groups.slice(0, data.nesting), data.name];
    if (data.skip || data.todo) record({ file, names, outcome: "skipped" });
    else if (error) record({ file, names, outcome: "failed", ...describeError(error.cause ?? error) });
    else record({ file, names, outcome: "passed" });
  }
};
