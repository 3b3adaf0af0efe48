import { type Reported, runAndRead } from "./results.js";
import { isBuild, stepsOf } from "./test-script.js";
import type { Runner } from "./types.js";

/** A test script that calls no runner of ours. It gives one result, and one for each test if it prints TAP. */
export const script: Pick<Runner, "id" | "suites" | "run"> = {
  id: "script",
  suites: (project) =>
    project.packages(["package.json"]).flatMap((dir) =>
      stepsOf(project.text(`${dir}/package.json`))
        .filter(
          ({ runner, command }) => !runner && !isPlaceholder(command) && !isBuild(command) && !notTests.test(command),
        )
        .map(({ command, invocation }) => ({ dir, command, invocation })),
    ),

  run(workspace, request) {
    const command = request.suite?.command ?? "";
    return runAndRead(workspace, request, { argv: ["sh", "-c", command] }, (execution) => {
      const printed = `${execution.stdout}\n${execution.stderr}`;
      const passed = execution.kind === "exited" && execution.code === 0;
      if (passed && /^1\.\.0\b|\b0 (passing|tests? (run|passed))\b|no tests? (found|ran)/im.test(printed))
        return { tests: [] };
      const whole: Reported = { file: ".", names: [command], outcome: passed ? "passed" : "failed", message: printed };
      return { tests: [...readTap(execution.stdout), whole] };
    });
  },
};

/** A command that tests nothing, such as the one that `npm init` writes. */
export function isPlaceholder(command: string): boolean {
  return /^(echo|exit|true|:)(\s|$)/.test(command);
}

/** Linters and cleaners, and commands that only call each package's own script, which is found by itself. */
const notTests =
  /^(npx )?(eslint|xo|standard|semistandard|prettier|biome|oxlint|jshint|jscs|tslint|tsc|tsd|rimraf|rm|turbo|lerna|nx|npm audit|(nyc|c8) (report|check-coverage))(\s|$)|^(npm|pnpm|yarn) .*(--workspaces?|-ws?|-r|--recursive|--filter|workspaces)\b/;

function readTap(output: string): Reported[] {
  const tests: Reported[] = [];
  let group: string[] = [];
  for (const line of output.split("\n")) {
    const [, not, name, directive] = /^\s*(not )?ok \d+(?: -)? ?(.*?)(?:\s+# (.*))?$/.exec(line) ?? [];
    const last = tests.at(-1);
    if (name !== undefined) {
      const outcome = /^(skip|todo)/i.test(directive ?? "") ? "skipped" : not ? "failed" : "passed";
      tests.push({ file: ".", names: [...group, name], outcome, message: "" });
    } else if (line.startsWith("# ")) group = [line.slice(2)];
    else if (last?.outcome === "failed" && line.startsWith(" ")) last.message += `${line}\n`;
  }
  return tests;
}
