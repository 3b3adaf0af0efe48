import { posix } from "node:path";
import { functionName } from "./names.js";
import { failedFile, type Reported, runAndRead } from "./results.js";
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
    const filter = request.only ? ["--", functionName(request.only).replace(/^-+/, "")] : [];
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
    return runAndRead(workspace, request, { argv }, ({ stdout }) => ({
      tests: readLibtest(stdout),
      output: stdout.replace(/^\s+(Compiling|Finished|Locking) .*\n/gm, ""),
    }));
  },
};

const outcomes: Record<string, Reported["outcome"]> = { ok: "passed", FAILED: "failed", ignored: "skipped" };

function readLibtest(output: string): Reported[] {
  const [, ...programs] = output.split(/^ +(?:Running (?:unittests )?|(?=Doc-tests ))/m);
  if (programs.length === 0) return /^error/m.test(output) ? [failedFile(".", output)] : [];
  return programs.flatMap((text) => {
    const file = text.startsWith("Doc-tests") ? "." : (text.split(" (", 1)[0] ?? ".");
    const [listing = ""] = text.split(/^failures:$/m, 1);
    const messages = new Map(
      [...text.matchAll(/^---- (.+) stdout ----\n([\s\S]*?)(?=^---- |^failures:$)/gm)].map(([, name, body]) => [
        name,
        body,
      ]),
    );
    const tests = [...listing.matchAll(/^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)/gm)].map(
      ([, name = "", verdict = ""]): Reported => {
        const message = messages.get(name);
        const [, actual, expected] = /left == right.*\n\s+left: (.*)\n\s+right: (.*)/.exec(message ?? "") ?? [];
        // A doc test's name holds its line, which any edit above it would change.
        const names = name.replace(/ \(line \d+\)/, "").split("::");
        return { file, names, outcome: outcomes[verdict] ?? "failed", message, actual, expected };
      },
    );
    const died = !/^test result: /m.test(text) && /^error: test failed/m.test(text);
    return died ? [...tests, failedFile(file, text, true)] : tests;
  });
}
