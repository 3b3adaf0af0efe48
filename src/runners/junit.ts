import { posix } from "node:path";
import { functionName } from "./names.js";
import { foldersWith, textOf, upFrom } from "./project.js";
import { failedFile, narrate, type Reported, runAndRead } from "./results.js";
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
    const roots = modules.flatMap((dir) => upFrom(dir).findLast((folder) => project.has(`${folder}/pom.xml`)) ?? []);
    return [...new Set(roots)].map((dir) => ({ dir, command: "mvn test" }));
  },

  async run(workspace, asked) {
    if (!(await workspace.which("mvn", asked.dir)))
      return { kind: "unavailable", reason: "mvn is not installed", output: "" };
    // A module is built from the top of its reactor, so that it gets the copies of its siblings and not their releases.
    let dir = asked.dir;
    for (const folder of await foldersWith(workspace, asked.dir, ["pom.xml"])) {
      if ((await textOf(workspace, posix.join(folder, "pom.xml"))).includes("<module>")) dir = folder;
    }
    const method = asked.only ? `#${functionName(asked.only)}` : "";
    const classes = asked.files?.map((file) => posix.parse(file).name + method);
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
      const tests = await readSurefire(await textOf(workspace, report));
      const printed = execution.stdout + execution.stderr;
      const died = /forked VM terminated/.test(printed);
      if (!died && execution.kind === "exited" && execution.code === 0)
        return { tests, output: narrate(tests, { ...execution, stdout: "", stderr: "" }) };
      return { tests: [...tests, failedFile(".", printed, died)] };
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
reports rm; "$@"; status=$?; reports cat >"$report"; exit $status`;

interface Problem {
  message?: string;
  text?: string;
}

interface TestCase {
  name?: string;
  classname?: string;
  failure?: Problem[];
  error?: Problem[];
  skipped?: unknown;
}

async function readSurefire(reports: string): Promise<Reported[]> {
  const { XMLParser } = await import("fast-xml-parser");
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: "",
    textNodeName: "text",
    alwaysCreateTextNode: true,
    parseTagValue: false,
    isArray: (name) => ["testcase", "failure", "error"].includes(name),
  });
  const cases: TestCase[] = reports
    .split(/(?=<\?xml version)/)
    .flatMap((xml) => parser.parse(xml).testsuite?.testcase ?? []);
  return cases.map(({ name = "", classname = "", failure, error, skipped }) => {
    const names = [...classname.split("."), name];
    const problem = failure?.[0] ?? error?.[0];
    if (!problem) return { file: ".", names, outcome: skipped === undefined ? "passed" : "skipped" };
    const message = (problem.text || problem.message || "").replace(
      /\n\s+at (org\.junit|org\.apache\.maven|java\.base|junit)\b.*/g,
      "",
    );
    const [, expected, actual] = /expected: ?<(.*)> but was: ?<(.*)>/.exec(message) ?? [];
    return { file: ".", names, outcome: "failed", message, expected, actual };
  });
}
