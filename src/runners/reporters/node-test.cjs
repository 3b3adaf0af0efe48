const { resolve } = require("node:path");
const { describeError, record } = require("./record.cjs");

module.exports = async function* report(events) {
  const groups = [];
  let printed = "";
  for await (const { type, data } of events) {
    if (type === "test:stdout" || type === "test:stderr") yield data.message;
    if (type === "test:stderr") printed = (printed + data.message).slice(-4000);
    if (type === "test:diagnostic" && /^(Error|Warning)/.test(data.message)) yield `${data.message}\n`;
    if (type === "test:start") groups.splice(data.nesting, groups.length, data.name);
    if (type !== "test:pass" && type !== "test:fail") continue;

    const { error } = data.details;
    const { file = "." } = data;
    // Node reports a file as a test of its own when the file declared none, or its process failed.
    if (data.nesting === 0 && resolve(data.name) === file) {
      const crashed = Boolean(error?.signal) || !/Error\b/.test(printed);
      record(
        error
          ? { file, names: [], outcome: "failed", message: printed || error.message, crashed }
          : { file, names: ["(exits with status 0)"], outcome: "passed" },
      );
      printed = "";
      continue;
    }
    if (data.details.type === "suite" && (!error || error.failureType === "subtestsFailed")) continue;
    const names = [...groups.slice(0, data.nesting), data.name];
    if (data.skip || data.todo) record({ file, names, outcome: "skipped" });
    else if (error) record({ file, names, outcome: "failed", ...describeError(error.cause ?? error) });
    else record({ file, names, outcome: "passed" });
  }
};
