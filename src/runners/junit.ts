import { posix } from "node:path";
import { z } from "zod";
import { succeeded } from "../sandbox/output.js";
import { isSample, reactorOf } from "./maven.js";
import { functionName } from "./names.js";
import { textOf, upFrom } from "./project.js";
import { failedFile, narrate, type Report, type Reported, runAndRead, valuesIn, withoutFrames } from "./results.js";
import type { Runner } from "./types.js";

export const junit: Runner = {
  id: "junit",
  extensions: /\.(java|kt)$/,
  manifests: ["pom.xml"],
  guidance:
    "JUnit through Maven, offline, so use only the JUnit version and libraries that pom.xml declares. Put the file in " +
    "the module's `src/test/java/`, in the package of the class under test, with a class name that ends in `Test`. " +
    "`failing` and `control` are the names of two `@Test` methods.",
  fit: (project, dir) => (project.hasProgram("mvn") && project.has(`${dir}/pom.xml`) ? "own" : undefined),
  suites(project) {
    const modules = [...project.filesByPackage(/(^|\/)src\/test\/.*\.(java|kt)$/, ["pom.xml"]).keys()];
    const roots = modules
      .filter((dir) => project.has(`${dir}/pom.xml`))
      .map((dir) => reactorOf(dir, (folder) => project.text(`${folder}/pom.xml`)))
      .filter((dir) => !isSample(dir));
    return [...new Set(roots)].map((dir) => ({ dir, command: "mvn test" }));
  },

  async run(workspace, asked) {
    if (!(await workspace.which("mvn", asked.dir)))
      return { kind: "unavailable", reason: "mvn is not installed", output: "" };
    // A module is built from the top of its reactor, so that it gets the copies of its siblings and not their releases.
    const poms = new Map<string, string>();
    for (const folder of upFrom(asked.dir)) poms.set(folder, await textOf(workspace, `${folder}/pom.xml`));
    const dir = reactorOf(asked.dir, (folder) => poms.get(folder) ?? "");
    const method = asked.only ? `#${functionName(asked.only)}` : "";
    const classes = asked.files
      ?.map((file) => posix.parse(file).name)
      .flatMap((name) => [name + method, `${name}$*${method}`]);
    const report = `${workspace.scratch}/surefire.xml`;
    const argv = [
      ...[
        "sh",
        "-c",
        gatherReports,
        "sh",
        report,
        "mvn",
        "--offline",
        "--batch-mode",
        "--quiet",
        "test",
        ...properties,
      ],
      ...(dir === asked.dir ? [] : ["--projects", `./${posix.relative(dir, asked.dir)}`, "--also-make"]),
      ...(classes ? [`-Dtest=${classes.join(",")}`] : []),
    ];
    return runAndRead(workspace, { ...asked, dir }, { argv }, async (execution) => {
      const { tests, complete } = await readSurefire(await textOf(workspace, report));
      const printed = execution.stdout + execution.stderr;
      const died = /forked VM terminated/.test(printed);
      if (!died && succeeded(execution))
        return { tests, complete, output: narrate(tests, { ...execution, stdout: "", stderr: "" }) };
      return { tests: [...tests, failedFile(".", printed, died)], complete };
    });
  },
};

const properties = [
  ...["-Dmaven.test.failure.ignore=true", "-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false"],
  // Without the user's settings Maven does not know the mirror that an artifact came from, and would refuse it.
  "-Daether.enhancedLocalRepository.trackingFilename=untracked",
];

const gatherReports = `report=$1; shift
reports() { find . -path '*/surefire-reports/TEST-*.xml' -exec "$@" {} +; }
reports rm; "$@"; status=$?; reports sh -c 'for file; do cat "$file"; printf "\\000"; done' sh >"$report"; exit $status`;

const problems = z.array(z.object({ message: z.string().optional(), text: z.string().optional() })).optional();
const testCase = z.object({
  name: z.string().default(""),
  classname: z.string().default(""),
  failure: problems,
  error: problems,
  skipped: z.unknown().optional(),
});
const suiteSchema = z.object({ testsuite: z.object({ testcase: z.array(testCase).default([]) }) });
const values = /expected: ?<(?<expected>.*)> but was: ?<(?<actual>.*)>/;

/** Reads Surefire's XML files, each followed by a NUL, which XML cannot hold. */
export async function readSurefire(reports: string): Promise<Report> {
  const { XMLParser } = await import("fast-xml-parser");
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: "",
    textNodeName: "text",
    alwaysCreateTextNode: true,
    parseTagValue: false,
    isArray: (name) => ["testcase", "failure", "error"].includes(name),
  });
  const casesIn = (xml: string) => {
    try {
      // Unless it validates, the parser takes a file that was cut before its <failure> for a whole one.
      return suiteSchema.parse(parser.parse(xml, true)).testsuite.testcase;
    } catch {
      return undefined;
    }
  };
  const files = reports.split("\0");
  const suites = (files.at(-1) === "" ? files.slice(0, -1) : files).map(casesIn);
  const tests = suites
    .flatMap((cases) => cases ?? [])
    .map(({ name, classname, failure, error, skipped }): Reported => {
      const names = [...classname.split("."), name];
      const problem = failure?.[0] ?? error?.[0];
      if (!problem) return { file: ".", names, outcome: skipped === undefined ? "passed" : "skipped" };
      const frames = /at (org\.junit|org\.apache\.maven|java\.base|junit)\b/;
      const message = withoutFrames(problem.text || problem.message || "", frames);
      return { file: ".", names, outcome: "failed", message, ...valuesIn(message, values) };
    });
  return { tests, complete: !suites.includes(undefined) };
}
