import { posix } from "node:path";
import { python, pythonTests, runPython, usesPytest } from "./python.js";
import { fileArguments } from "./results.js";
import type { Runner } from "./types.js";

export const unittest: Runner = {
  id: "unittest",
  ...python,
  guidance:
    "Python's built-in unittest; do not import pytest. Put the file beside the existing tests, or in the package's " +
    "`tests/` folder, named `test_<topic>.py`. The package's folder and its `src/` are on the import path. Write " +
    "`self.assertEqual(actual, expected)`. `failing` and `control` are the names of two methods of a `unittest.TestCase`.",
  fit: (project) => (project.hasProgram("python3") ? "built-in" : undefined),
  suites: (project) =>
    [...pythonTests(project)]
      .filter(([dir]) => !usesPytest(project, dir))
      .map(([dir, files]) => ({
        dir,
        command: "python3 -m unittest",
        invocation: { options: [], targets: files.map((file) => posix.relative(dir, file)), env: {}, builds: [] },
      })),
  run: (workspace, request) =>
    runPython(workspace, request, [
      "-m",
      "redhanded_report",
      ...(fileArguments(request) ?? request.suite?.invocation?.targets ?? []),
    ]),
};
