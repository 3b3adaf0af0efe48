import { stripVTControlCharacters } from "node:util";
import { succeeded } from "../sandbox/output.js";
import { readJestReport } from "./jest-report.js";
import { fullNamePattern } from "./names.js";
import { invocationFor, npmRunner } from "./npm.js";
import { textOf } from "./project.js";
import { failedFile, fileArguments, narrate, runAndRead } from "./results.js";
import type { Runner } from "./types.js";

export const vitest: Runner = {
  ...npmRunner("vitest"),
  guidance:
    "Vitest, with the project's own configuration, so the file must be where its `include` looks: beside the existing " +
    'tests and named as they are. Import `test` and `expect` from "vitest", and the source by a relative path; do not ' +
    "mock it. `failing` and `control` are the titles of two `test()` calls.",

  async run(workspace, asked) {
    const { options, targets, env, dir } = await invocationFor(workspace, "vitest", asked);
    const request = { ...asked, dir };
    const report = `${workspace.scratch}/vitest.json`;
    await workspace.write(report, "");
    const argv = [
      ...["vitest", "run", ...(fileArguments(request) ?? targets), ...options],
      ...["--reporter=json", "--reporter=dot", `--outputFile.json=${report}`, "--coverage.enabled=false", "--bail=0"],
      ...(request.only ? [`--testNamePattern=${fullNamePattern(request.only, request.except)}`] : []),
    ];
    return runAndRead(workspace, request, { argv, env }, async (execution) => {
      const { tests, complete } = readJestReport(await textOf(workspace, report));
      // The JSON report leaves out errors thrown outside a test, though they fail the run.
      const unhandled = /⎯ Unhandled Errors? ⎯.*/s.exec(stripVTControlCharacters(execution.stderr))?.[0];
      if (unhandled && !succeeded(execution)) tests.push(failedFile(".", unhandled, true));
      const hasTests = tests.some(({ names }) => names.length > 0);
      const output = narrate(tests, hasTests ? { ...execution, stdout: "", stderr: "" } : execution);
      return { tests, complete, output };
    });
  },
};
