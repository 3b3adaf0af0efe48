import { posix } from "node:path";
import { z } from "zod";
import { coverageOfSpans } from "./coverage.js";
import { readJestReport } from "./jest-report.js";
import { fullNamePattern } from "./names.js";
import { invocationFor, npmRunner } from "./npm.js";
import { parseObject, textOf } from "./project.js";
import { fileArguments, narrate, runAndRead } from "./results.js";
import type { Coverage, Runner } from "./types.js";

export const jest: Runner = {
  ...npmRunner("jest"),
  guidance:
    "Jest, with the project's own configuration, so the file must be where its `testMatch` looks: beside the existing " +
    "tests, named and importing as they do. Import the source by a relative path and do not mock it. " +
    "`failing` and `control` are the titles of two `test()` calls.",

  async run(workspace, asked) {
    const { options, targets, env, dir } = await invocationFor(workspace, "jest", asked);
    const request = { ...asked, dir };
    const files = fileArguments(request);
    const folder = `${workspace.scratch}/jest`;
    await workspace.write(`${folder}/report.json`, "");
    await workspace.write(`${folder}/coverage-final.json`, "");
    const measure = [
      "--coverage",
      "--coverageProvider=babel",
      "--coverageReporters=json",
      "--coverageThreshold={}",
      `--coverageDirectory=${folder}`,
    ];
    const argv = [
      ...["jest", ...(files ? ["--runTestsByPath", ...files] : targets), ...options],
      ...["--ci", "--forceExit", "--bail=0", "--watchman=false", "--json", `--outputFile=${folder}/report.json`],
      ...(request.only ? [`--testNamePattern=${fullNamePattern(request.only, request.except)}`] : []),
      ...(request.coverage
        ? [...measure, `--collectCoverageFrom=${posix.relative(dir, request.coverage)}`]
        : ["--coverage=false"]),
    ];
    return runAndRead(workspace, request, { argv, env }, async (execution) => {
      const { tests, complete } = readJestReport(await textOf(workspace, `${folder}/report.json`));
      const path = request.coverage && posix.join(workspace.root, request.coverage);
      const coverage = path ? readIstanbul(await textOf(workspace, `${folder}/coverage-final.json`), path) : undefined;
      return {
        tests,
        complete,
        coverage,
        output: tests.length > 0 ? narrate(tests, { ...execution, stdout: "", stderr: "" }) : undefined,
      };
    });
  },
};

const fileCoverage = z.object({
  statementMap: z.record(z.string(), z.object({ start: z.object({ line: z.number() }) })),
  s: z.record(z.string(), z.number()),
});

/** Statements nest, so each counts only for its first line. */
function readIstanbul(text: string, path: string): Coverage | undefined {
  const file = fileCoverage.safeParse(parseObject<Record<string, unknown>>(text)?.[path]).data;
  if (!file) return undefined;
  return coverageOfSpans(
    Object.entries(file.statementMap).map(([id, { start }]) => ({
      start: start.line,
      end: start.line,
      count: file.s[id] ?? 0,
    })),
  );
}
