const { resolve } = require("node:path");
const { describeError, record } = require("./record.cjs");

const wanted = process.env.REDHANDED_FILES && JSON.parse(process.env.REDHANDED_FILES).map((file) => resolve(file));
const loaded = require(require.resolve("mocha", { paths: [process.cwd(), __dirname] }));
// Mocha 12 is an ES module.
const Mocha = loaded.prototype ? loaded : loaded.default;
const loadFiles = Mocha.prototype.loadFilesAsync;

// Mocha gives up on every file when one does not load, and adds its configured files to those that it is given.
Mocha.prototype.loadFilesAsync = async function loadEachFile(...args) {
  const all = this.files;
  const setUp = [this.options.file ?? []].flat().map((file) => resolve(file));
  for (const file of all.filter((path) => !wanted || [...wanted, ...setUp].includes(resolve(path)))) {
    this.files = [file];
    try {
      await loadFiles.apply(this, args);
    } catch (error) {
      record({ file, names: [], outcome: "failed", ...describeError(error) });
    }
  }
  this.files = all;
  this.lazyLoadFiles?.(true);
};

module.exports = function Reporter(runner) {
  const entry = (test, outcome) => ({ file: test.file ?? test.parent?.file ?? ".", names: test.titlePath(), outcome });
  runner.on("pass", (test) => record(entry(test, "passed")));
  runner.on("pending", (test) => record(entry(test, "skipped")));
  runner.on("fail", (test, error) => record({ ...entry(test, "failed"), ...describeError(error) }));
  runner.on("end", () => record("end"));
};
