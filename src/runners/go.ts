import { posix } from "node:path";
import { z } from "zod";
import { succeeded } from "../sandbox/output.js";
import type { Execution } from "../sandbox/types.js";
import { coverageOfSpans } from "./coverage.js";
import { escapeRegExp } from "./names.js";
import { parseObject, textOf } from "./project.js";
import { failedFile, type Report, type Reported, runAndRead, valuesIn } from "./results.js";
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
      ...["go", "test", "-json", "-count=1", "-timeout=0", ...(suite ? [] : ["-vet=off"])],
      ...(files ? ["-run", `^(${names.map(escapeRegExp).join("|")})$`] : []),
      ...(measured ? [`-coverprofile=${profile}`, `-coverpkg=${packageOf(measured)}`] : []),
      ...new Set(files?.map(packageOf) ?? ["./..."]),
    ];
    return runAndRead(
      workspace,
      request,
      { argv, printsReport: true, env: module ? {} : { GO111MODULE: "off" } },
      async (execution) => ({
        ...readEvents(execution, module ?? `_${workspace.root}`),
        coverage: measured
          ? readProfile(await textOf(workspace, profile), `${module}/${posix.relative(dir, measured)}`)
          : undefined,
      }),
    );
  },
};

const event = z.object({ Action: z.string(), Package: z.string(), Test: z.string(), Output: z.string() }).partial();

const outcomes = new Map<string, Reported["outcome"]>([
  ["pass", "passed"],
  ["fail", "failed"],
  ["skip", "skipped"],
]);
const values = /(?:\bgot:?|=) (?<actual>.+?)[,;] want:? (?<expected>.+)$/m;

/** Reads what `go test -json` printed. */
export function readEvents(execution: Execution, module: string): Report {
  const tests = new Map<string, Omit<Reported, "outcome"> & Partial<Reported>>();
  /** Undefined until a package ends. */
  const packages = new Map<string, Reported["outcome"] | undefined>();
  let [output, outsideTests] = [execution.stderr, execution.stderr];
  for (const line of execution.stdout.split("\n")) {
    const {
      Action = "",
      Package,
      Test,
      Output = "",
    } = event.safeParse(parseObject(line)).data ?? { Output: line && `${line}\n` };
    const file = `.${Package?.slice(module.length) ?? ""}`;
    output += Output;
    if (Package) packages.set(file, (Test ? undefined : outcomes.get(Action)) ?? packages.get(file));
    if (!Test) {
      outsideTests += Output;
      continue;
    }
    const test = tests.get(`${file} ${Test}`) ?? { file, names: Test.split("/"), message: "" };
    tests.set(`${file} ${Test}`, test);
    if (!/^\s*(===|---) /.test(Output)) test.message += Output;
    test.outcome = outcomes.get(Action) ?? test.outcome;
  }
  const results = [...tests.values()].flatMap((test): Reported[] => {
    // A test that never ends in a package that failed took its process down.
    const outcome = test.outcome ?? (packages.get(test.file) === "failed" ? "failed" : undefined);
    return outcome ? [{ ...test, outcome, ...(outcome === "failed" && valuesIn(test.message, values)) }] : [];
  });
  const explained = new Set(results.filter(({ outcome }) => outcome === "failed").map(({ file }) => file));
  const broken = [...packages.keys()].filter((file) => packages.get(file) === "failed" && !explained.has(file));
  const complete = ![...packages.values()].includes(undefined);
  // Some failures to build have no event.
  if (complete && !succeeded(execution) && explained.size + broken.length === 0) broken.push(".");
  return { tests: [...results, ...broken.map((file) => failedFile(file, outsideTests))], complete, output };
}

export function readProfile(profile: string, file: string): Coverage | undefined {
  const blocks = [...profile.matchAll(/^(.+):(\d{1,7})\.\d+,(\d{1,7})\.\d+ \d+ (\d+)$/gm)].filter(
    ([, name]) => name === file,
  );
  if (blocks.length === 0) return undefined;
  return coverageOfSpans(
    blocks.map(([, , start, end, count]) => ({ start: Number(start), end: Number(end), count: Number(count) })),
  );
}
