import { hasPytest, python, pythonTests, runPython, usesPytest } from "./python.js";
import { fileArguments, wholeFile } from "./results.js";
import type { Runner } from "./types.js";

export const pytest: Runner = {
  id: "pytest",
  ...python,
  guidance:
    "pytest, with the project's own configuration and fixtures. Put the file beside the existing tests, or in the " +
    "package's `tests/` folder, named `test_<topic>.py`. The package's folder and its `src/` are on the import path. " +
    "Write `assert actual == expected`. `failing` and `control` are the names of two test functions.",
  fit(project, dir) {
    if (!hasPytest(project, dir)) return undefined;
    return usesPytest(project, dir) ? "own" : "spare";
  },
  suites: (project) =>
    [...pythonTests(project).keys()]
      .filter((dir) => usesPytest(project, dir))
      .map((dir) => ({ dir, command: "pytest" })),

  async run(workspace, request) {
    const options = ["-p", "redhanded_report", "-q", "--tb=short", "--maxfail=0", "--continue-on-collection-errors"];
    const run = await runPython(workspace, request, ["-m", "pytest", ...options, ...(fileArguments(request) ?? [])]);
    const hasTests = run.kind === "finished" && run.tests.some(({ name }) => name !== wholeFile);
    return !hasTests && /: No module named pytest$/m.test(run.output)
      ? { kind: "unavailable", reason: "pytest is not installed", output: run.output }
      : run;
  },
};
