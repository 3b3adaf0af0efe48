import { posix } from "node:path";
import type { Execution } from "../sandbox/types.js";
import { coverageOfSpans } from "./coverage.js";
import { escapeRegExp } from "./names.js";
import { parseObject, textOf } from "./project.js";
import { failedFile, type Report, type Reported, runAndRead } from "./results.js";
import type { Coverage, Runner } from "./types.js";

export const go: Runner = {
  id: "go",
  extensions: /\.go$/,
  manifests: ["go.mod"],
  guidance:
    "`go test`. Put the file in the folder of the code under test, named `<topic>_test.go`, in the same package, so " +
    "that unexported names are in reach. Use names that no other test there has, and only modules that go.mod " +
    'requires. Report with `t.Errorf("got %v, want %v", …)`. `failing` and `control` are two `Test…` functions.',
  fit: (project) => (project.hasProgram("go") ? "built-in" : undefined),
  suites: (project) =>
    [...project.filesByPackage(/_test\.go$/, ["go.mod"]).keys()].map((dir) => ({ dir, command: "go test ./..." })),

  async run(workspace, request) {
    const { dir, files, only, suite, coverage: cited } = request;
    const module = /^module\s+"?([^\s"]+)/m.exec(await textOf(workspace, posix.join(dir, "go.mod")))?.[1];
    const packageOf = (file: string) => `./${posix.relative(dir, posix.dirname(file))}`;
    const sources = await Promise.all((files ?? []).map((file) => textOf(workspace, file)));
    const names = only
      ? only.split(/\/| > /, 1)
      : sources.flatMap((source) => source.match(/(?<=^func )(Test|Example|Fuzz)[^\s(]*/gm) ?? []);
    const profile = `${workspace.scratch}/go.cover`;
    await workspace.write(profile, "");
    const measured = module && cited?.endsWith(".go") && !packageOf(cited).includes("..") ? cited : undefined;
    const argv = [
      ...["go", "test", "-json", "-count=1", ...(suite ? [] : ["-vet=off"])],
      ...(files ? ["-run", `^(${names.map(escapeRegExp).join("|")})$`] : []),
      ...(measured ? [`-coverprofile=${profile}`, `-coverpkg=${packageOf(measured)}`] : []),
      ...new Set(files?.map(packageOf) ?? ["./..."]),
    ];
    return runAndRead(workspace, request, { argv, env: module ? {} : { GO111MODULE: "off" } }, async (execution) => ({
      ...readEvents(execution, module ?? `_${workspace.root}`),
      coverage: measured
        ? readProfile(await textOf(workspace, profile), `${module}/${posix.relative(dir, measured)}`)
        : undefined,
    }));
  },
};

interface Event {
  Action: string;
  Package: string;
  Test: string;
  Output: string;
}

const outcomes: Record<string, Reported["outcome"]> = { pass: "passed", fail: "failed", skip: "skipped" };

function readEvents(execution: Execution, module: string): Report {
  const tests = new Map<string, Reported>();
  const failedPackages: string[] = [];
  let [output, outsideTests] = [execution.stderr, execution.stderr];
  for (const line of execution.stdout.split("\n")) {
    const {
      Action = "",
      Package = "",
      Test,
      Output = "",
    } = parseObject<Event>(line) ?? { Output: line && `${line}\n` };
    const file = `.${Package.slice(module.length)}`;
    output += Output;
    if (!Test) {
      outsideTests += Output;
      if (Action === "fail") failedPackages.push(file);
      continue;
    }
    // A test that starts and never ends took its process down.
    const test: Reported = tests.get(`${file} ${Test}`) ?? {
      file,
      names: Test.split("/"),
      outcome: "failed",
      message: "",
    };
    tests.set(`${file} ${Test}`, test);
    if (!/^\s*(===|---) /.test(Output)) test.message += Output;
    test.outcome = outcomes[Action] ?? test.outcome;
  }
  const results = [...tests.values()].map((test) => {
    const [, actual, expected] = /(?:\bgot:?|=) (.+?)[,;] want:? (.+)$/m.exec(test.message ?? "") ?? [];
    return { ...test, actual, expected };
  });
  const explained = new Set(results.filter(({ outcome }) => outcome === "failed").map(({ file }) => file));
  if (results.length === 0 && failedPackages.length === 0 && execution.stderr) failedPackages.push(".");
  const broken = failedPackages.filter((file) => !explained.has(file)).map((file) => failedFile(file, outsideTests));
  return { tests: [...results, ...broken], output };
}

function readProfile(profile: string, file: string): Coverage | undefined {
  const blocks = [...profile.matchAll(/^(.+):(\d+)\.\d+,(\d+)\.\d+ \d+ (\d+)$/gm)].filter(([, name]) => name === file);
  if (blocks.length === 0) return undefined;
  return coverageOfSpans(
    blocks.map(([, , start, end, count]) => ({ start: Number(start), end: Number(end), count: Number(count) })),
  );
}
