import { posix } from "node:path";
import type { Workspace } from "../sandbox/types.js";
import { enableTypeScript } from "../sandbox/typescript/index.js";
import { v8Coverage } from "./coverage.js";
import { escapeRegExp } from "./names.js";
import { invocationFor, npmRunner } from "./npm.js";
import { foldersWith, type Project, textOf, upFrom } from "./project.js";
import { installReporter } from "./reporter.js";
import { fileArguments, narrate, runAndRead } from "./results.js";
import { purposeOf, stepsOf } from "./test-script.js";
import type { Runner, RunRequest } from "./types.js";

const npm = npmRunner("node-test");
const script = /\.[cm]?[jt]sx?$/;
const testFile = /((^|\/)(tests?\/.*|test(-[^/]*)?)|[._-](test|spec))\.[cm]?[jt]s$/;

export const nodeTest: Runner = {
  ...npm,
  extensions: script,
  guidance:
    "Node's built-in runner: use `node:test` and `node:assert/strict`, and no package that is not installed. " +
    "Put the file beside the project's tests, or in the package's `test/` folder, named `<topic>.test.mjs` " +
    "(`.test.ts` for TypeScript sources, which load with no build step). Import the source file itself by a relative " +
    "path with its extension, never a built copy. `failing` and `control` are the titles of two `test()` calls, not subtests.",
  fit: () => "built-in",
  suites: (project) => [...npm.suites(project), ...unscripted(project)],

  async run(workspace, asked) {
    const { options, targets, env, dir } = await invocationFor(workspace, "node-test", asked);
    const request = { ...asked, dir };
    if (!(await workspace.which("node", dir)))
      return { kind: "unavailable", reason: "node is not installed", output: "" };
    const files = fileArguments(request) ?? targets;
    const hasLoader = options.some((option) => /\b(tsx|ts-node|swc-node|esbuild-register)\b/.test(option));
    const loader =
      !hasLoader && (await usesTypeScript(workspace, request, files))
        ? await enableTypeScript(workspace, dir)
        : undefined;
    const reporter = await installReporter(workspace, "node-test.cjs", ["blocking.cjs"]);
    const coverage = v8Coverage(workspace, request.coverage);
    const argv = [
      ...[...coverage.prefix, "node", ...(loader?.args ?? []), ...options, "--test", "--test-force-exit"],
      ...[`--test-reporter=${reporter.path}`, `--require=${reporter.folder}/blocking.cjs`],
      ...(request.only ? [`--test-name-pattern=${ownNamePattern(request.only)}`] : []),
      ...(await asArguments(workspace, request, files)),
    ];
    const command = {
      argv,
      env: { ...env, ...loader?.env, ...reporter.env, ...coverage.env },
      readable: loader?.readable,
    };
    return runAndRead(workspace, request, command, async (execution) => {
      // A project's plain script of assertions passes by exiting 0. A proof must have named tests.
      const report = await reporter.read();
      const tests = report.tests.filter(({ names }) => request.suite || names[0] !== "(exits with status 0)");
      return {
        tests,
        complete: report.complete && tests.length > 0,
        coverage: await coverage.read(),
        output: narrate(tests, execution),
      };
    });
  },
};

/** Node 20 matches a test's own name. In `a > b`, that may be `b` or all of it. */
function ownNamePattern(name: string): string {
  const parts = name.split(" > ");
  return `^(${parts.map((_, index) => escapeRegExp(parts.slice(index).join(" > "))).join("|")})$`;
}

async function usesTypeScript(workspace: Workspace, request: RunRequest, files: string[]): Promise<boolean> {
  if (files.some((file) => /\.[cm]?tsx?$/.test(file))) return true;
  if (request.suite && !request.files) return false;
  const source = await textOf(workspace, request.files?.[0] ?? "");
  return /\.[cm]?tsx?["']/.test(source) || (await foldersWith(workspace, request.dir, ["tsconfig.json"])).length > 0;
}

/** From Node 21 each file is a pattern, in which a folder such as `[id]` would match nothing. */
async function asArguments(workspace: Workspace, { dir, signal }: RunRequest, files: string[]): Promise<string[]> {
  if (!files.some((file) => file.startsWith("./") && file.includes("["))) return files;
  const { stdout } = await workspace.run({ argv: ["node", "--version"], cwd: dir, timeoutMs: 60_000, signal });
  if (Number.parseInt(stdout.slice(1), 10) < 21) return files;
  return files.map((file) => (file.startsWith("./") ? file.replaceAll("[", "[[]") : file));
}

/** Tests written for `node:test` in a package that no test script covers. */
function unscripted(project: Project) {
  const isScripted = (dir: string) =>
    stepsOf(project.text(`${dir}/package.json`)).some(({ command }) => purposeOf(command) === "test");
  return [...project.filesByPackage(testFile, npm.manifests)].flatMap(([dir, files]) => {
    if (upFrom(dir).some(isScripted)) return [];
    const targets = files
      .filter((file) => project.text(file).includes("node:test"))
      .map((file) => `./${posix.relative(dir, file)}`);
    return targets.length > 0
      ? [{ dir, command: "node --test", invocation: { options: [], targets, env: {}, builds: [] } }]
      : [];
  });
}
