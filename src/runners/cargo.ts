import { posix } from "node:path";
import { succeeded } from "../sandbox/output.js";
import { functionName } from "./names.js";
import { textOf } from "./project.js";
import { failedFile, type Report, type Reported, runAndRead, valuesIn } from "./results.js";
import type { Runner } from "./types.js";

export const cargo: Runner = {
  id: "cargo",
  extensions: /\.rs$/,
  manifests: ["Cargo.toml"],
  guidance:
    "`cargo test`, offline. The file is an integration test: `tests/<topic>.rs` beside the crate's Cargo.toml. Use the " +
    'crate by its name. For a binary crate or a private module, bring it in with `#[path = "../src/x.rs"] mod x;`. ' +
    "Write `assert_eq!(actual, expected)`. `failing` and `control` are the names of two `#[test]` functions.",
  fit: (project, dir) => (project.hasProgram("cargo") && project.has(`${dir}/Cargo.toml`) ? "built-in" : undefined),
  suites: (project) =>
    [...project.filesByPackage(/\.rs$/, ["Cargo.toml"])]
      .filter(([dir]) => /^\[package\]/m.test(project.text(`${dir}/Cargo.toml`)))
      .filter(([, files]) => files.some((file) => /#\[[\w:]*test\b|^\s*\/\/[/!] ```/m.test(project.text(file))))
      .map(([dir]) => ({ dir, command: "cargo test" })),

  async run(workspace, request) {
    if (!(await workspace.which("cargo", request.dir)))
      return { kind: "unavailable", reason: "cargo is not installed", output: "" };
    const targets = (request.files ?? []).map((file) => `--test=${posix.parse(file).name}`);
    const source = await textOf(workspace, request.files?.[0] ?? "");
    const filter = request.only ? ["--", "--exact", ...pathsOf(request.only, source)] : [];
    // Cargo names each test program on stderr and its tests on stdout, so the two must stay in order.
    const argv = [
      "sh",
      "-c",
      'exec "$@" 2>&1',
      "sh",
      "cargo",
      "test",
      "--offline",
      "--no-fail-fast",
      ...targets,
      ...filter,
    ];
    return runAndRead(workspace, request, { argv, env: plainOutput, printsReport: true }, (execution) => ({
      ...readLibtest(execution.stdout, succeeded(execution)),
      output: execution.stdout.replace(/^ +(Compiling|Finished|Locking) .*\n/gm, ""),
    }));
  },
};

/** A project's .cargo/config.toml can change the lines that are read. */
const plainOutput = { CARGO_TERM_COLOR: "never", CARGO_TERM_QUIET: "false", CARGO_TERM_VERBOSE: "false" };

/** Each full path that a test could have, given the modules that its file declares. */
function pathsOf(name: string, source: string): string[] {
  const modules = [...source.matchAll(/\bmod (\w+) *\{/g)].slice(0, 8).map(([, module]) => module);
  const own = functionName(name).replace(/^-+/, "");
  const paths = [own];
  for (const module of modules.reverse()) paths.push(...paths.map((path) => `${module}::${path}`));
  return paths;
}

/** Reads what `cargo test` printed, on both streams. */
export function readLibtest(output: string, passed: boolean): Report {
  const [, ...programs] = output.split(/^(?: {5}Running (?:unittests )?(?=.*\)$)| {3}(?=Doc-tests \S+$))/m);
  const tests = programs.flatMap((text) => {
    const file = text.startsWith("Doc-tests") ? "." : (text.split(" (", 1)[0] ?? ".");
    // Doc tests can come in several runs, and a target with a harness of its own has none.
    const [, ...runs] = text.split(/^running \d+ tests?$/m);
    const results = runs.flatMap((run) => readRun(run, file));
    const isUnexplained = /^error: (doc)?test failed/m.test(text) && !results.some(isFailure);
    return isUnexplained ? [...results, failedFile(file, text, true)] : results;
  });
  if (passed || tests.some(isFailure)) return { tests, complete: true };
  const didNotBuild = programs.length === 0 && /^error/m.test(output);
  return { tests: didNotBuild ? [failedFile(".", output)] : tests, complete: didNotBuild };
}

const isFailure = ({ outcome }: Reported) => outcome === "failed";
const values = /left == right.*\n +left: (?<actual>.*)\n +right: (?<expected>.*)/;

function readRun(text: string, file: string): Reported[] {
  const [listing = "", ...sections] = text.split(/^failures:$/m);
  // A test's child process can print into the listing, so the closing list of failures has the last word.
  const failed = new Set(sections.at(-1)?.match(/(?<=^ {4})\S.*/gm));
  const messages = new Map(
    sections
      .join("")
      .split(/^---- /m)
      .map((part) => [part.split(" stdout ----\n", 1)[0], part.slice(part.indexOf("\n") + 1)]),
  );
  const ended = /^test result: (ok|FAILED)\. \d+ passed/m.test(text);
  const tests = [...listing.matchAll(/^test (.+?) \.\.\. (ok$|FAILED$|ignored)?/gm)].flatMap(
    ([, title = "", verdict]): Reported[] => {
      const name = title.replace(/ - should panic$/, "");
      const listed = name.replace(/ - compile( fail)?$/, "");
      // A doc test's name holds its line, which any edit above it would change.
      const names = name.replace(/ \(line \d+\)/, "").split("::");
      const message = messages.get(listed);
      if (verdict === "FAILED" || failed.has(listed))
        return [{ file, names, outcome: "failed", message, ...valuesIn(message, values) }];
      return verdict || ended ? [{ file, names, outcome: verdict === "ignored" ? "skipped" : "passed" }] : [];
    },
  );
  const isWhole = ended && (tests.some(isFailure) || !/^test result: FAILED/m.test(text));
  return isWhole ? tests : [...tests, failedFile(file, text, true)];
}
