import { enableTypeScript } from "../sandbox/typescript/index.js";
import { v8Coverage } from "./coverage.js";
import { fullNamePattern } from "./names.js";
import { invocationFor, npmRunner } from "./npm.js";
import { installReporter } from "./reporter.js";
import { fileArguments, narrate, runAndRead } from "./results.js";
import type { Runner } from "./types.js";

export const mocha: Runner = {
  ...npmRunner("mocha"),
  guidance:
    "Mocha, with the project's own options. Put the file beside the existing tests, with their extension, interface " +
    "and assertion library (`node:assert` always works). Import the source by a relative path, never a built copy. " +
    "`failing` and `control` are the titles of two `it()` calls.",

  async run(workspace, asked) {
    const { options, targets, env, dir } = await invocationFor(workspace, "mocha", asked);
    const request = { ...asked, dir };
    if (!(await workspace.which("mocha", dir)))
      return { kind: "unavailable", reason: "mocha is not installed", output: "" };
    const files = fileArguments(request);
    const reporter = await installReporter(workspace, "mocha.cjs");
    const coverage = v8Coverage(workspace, request.coverage);
    // A project that tests its built output has no loader for a test that imports the sources.
    const needsLoader = files?.some((file) => /\.[cm]?ts$/.test(file)) && !(await workspace.which("ts-node", dir));
    const loader = needsLoader ? await enableTypeScript(workspace, dir) : undefined;
    const argv = [
      ...[...coverage.prefix, "mocha", ...options, "--reporter", reporter.path, "--exit", "--no-bail", "--no-parallel"],
      ...(loader ? [`--import=${loader.args[1]}`] : []),
      ...(request.only ? ["--grep", fullNamePattern(request.only, request.except)] : []),
      ...(files ?? targets),
    ];
    const own = {
      ...loader?.env,
      ...reporter.env,
      ...coverage.env,
      ...(files && { REDHANDED_FILES: JSON.stringify(files) }),
    };
    return runAndRead(
      workspace,
      request,
      { argv, env: { ...env, ...own }, readable: loader?.readable },
      async (execution) => {
        const report = await reporter.read();
        return { ...report, coverage: await coverage.read(), output: narrate(report.tests, execution) };
      },
    );
  },
};
