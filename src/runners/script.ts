import { succeeded } from "../sandbox/output.js";
import { type Reported, runAndRead } from "./results.js";
import { purposeOf, stepsOf } from "./test-script.js";
import type { Runner } from "./types.js";

/** A test script that calls no runner of ours. It gives one result, and one for each test if it prints TAP. */
export const script: Pick<Runner, "id" | "suites" | "run"> = {
  id: "script",
  suites: (project) =>
    project.packages(["package.json"]).flatMap((dir) =>
      stepsOf(project.text(`${dir}/package.json`))
        .filter(({ runner, command }) => !runner && purposeOf(command) === "test")
        .map(({ command, invocation }) => ({ dir, command, invocation })),
    ),

  run(workspace, request) {
    const command = request.suite?.command ?? "";
    return runAndRead(workspace, request, { argv: ["sh", "-c", command] }, (execution) => {
      const printed = `${execution.stdout}\n${execution.stderr}`;
      const passed = succeeded(execution);
      // A cut can make `ok` of `not ok`.
      const tests = readTap(
        execution.truncated ? execution.stdout.replace(/^.*\n\[\d+ bytes cut\]\n.*/m, "") : execution.stdout,
      );
      if (passed && tests.length === 0 && ranNothing.test(printed)) return { tests, complete: true };
      const whole: Reported = { file: ".", names: [command], outcome: passed ? "passed" : "failed", message: printed };
      return { tests: [...tests, whole], complete: true };
    });
  },
};

const ranNothing = /^[ \t]*(1\.\.0\b|0 (passing|tests? (run|passed))\b|(error: |=+ )?no tests? (found|ran))/im;

/** A comment heads the tests below it, as in tape. `# Subtest:` heads only those that are indented further. */
export function readTap(output: string): Reported[] {
  const tests: Reported[] = [];
  let heading: string[] = [];
  let subtests: { name: string; indent: number }[] = [];
  let yamlIndent: number | undefined;
  for (const line of output.split(/\r?\n/)) {
    const text = line.trim();
    const indent = line.length - line.trimStart().length;
    if (text === "---" && indent > 0) yamlIndent ??= indent;
    else if (text && indent < (yamlIndent ?? 0)) yamlIndent = undefined;
    const [, not, rest] = (yamlIndent === undefined && /^(not )?ok(?: \d+)?(?= |$)(.*)/.exec(text)) || [];
    const last = tests.at(-1);
    if (rest !== undefined) {
      const [description = "", directive = ""] = rest.split(" # ");
      subtests = subtests.filter((subtest) => subtest.indent < indent);
      const names = [
        ...heading,
        ...subtests.map(({ name }) => name),
        description.replace(/^ -(?= |$)/, "").trim() || "(unnamed)",
      ];
      const outcome = /^(skip|todo)/i.test(directive) ? "skipped" : not ? "failed" : "passed";
      tests.push({ file: ".", names, outcome, message: "" });
    } else if (yamlIndent === undefined && text.startsWith("# Subtest: ")) {
      subtests = [...subtests.filter((subtest) => subtest.indent < indent), { name: text.slice(11), indent }];
      heading = [];
    } else if (/^# \S/.test(line)) heading = [line.slice(2)];
    else if (last?.outcome === "failed" && indent > 0) last.message += `${line}\n`;
    if (text === "..." && indent === yamlIndent) yamlIndent = undefined;
  }
  return tests;
}
