import { symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { detectChecks, runChecks } from "../../src/checks/toolchains/index.js";
import type { CheckRun } from "../../src/contract/result.js";
import type { Scope } from "../../src/repo/types.js";
import { findSandbox, unsandboxed } from "../../src/sandbox/index.js";
import { makeRepository, projectRoot } from "../support/folders.js";
import { program } from "../support/needs.js";
import { snapshotOf } from "../support/snapshot.js";

const installer = "bash .ci/install/toolchains.sh";
export const needs = (name: string, flag = "--version") => program(name, [name, flag], installer);

/** Puts ruff, pyflakes, mypy and pyright on this test file's PATH. */
export function usePythonTools() {
  process.env.PATH += `${delimiter}${join(projectRoot, ".tools/python-checks/bin")}`;
}

/** A repository with `modules` as its installed node_modules. */
export function withModules(files: Record<string, string>, modules: string) {
  const root = makeRepository({
    "package.json": "{}",
    ...files,
    ".gitignore": `node_modules\n${files[".gitignore"] ?? ""}`,
  });
  symlinkSync(modules, join(root, "node_modules"));
  return root;
}

interface Options {
  only?: string[];
  configured?: Parameters<typeof detectChecks>[1];
  scope?: Partial<Scope>;
  timeoutMs?: number;
}

/** Runs the checks of a repository for real, in the sandbox where there is one. */
export async function check(
  source: string | Record<string, string>,
  { only, configured = [], scope, timeoutMs }: Options = {},
) {
  const snapshot = await snapshotOf(typeof source === "string" ? source : makeRepository(source), scope);
  const search = await findSandbox();
  const sandbox = search.kind === "found" ? search.sandbox : unsandboxed;
  const workspace = await sandbox.open({ dir: snapshot.dir, origin: snapshot.repository.root });
  try {
    const checks = detectChecks(snapshot, configured).filter(({ tool }) => only?.includes(tool) ?? true);
    return await runChecks(checks, snapshot, workspace, { timeoutMs });
  } finally {
    await workspace.dispose();
  }
}

/** A line for each run, followed by a line for each of its diagnostics. */
export function digest(runs: CheckRun[]): string[] {
  return runs.flatMap(({ tool, dir, outcome, diagnostics }) => [
    `${tool} in ${dir}: ${outcome}`,
    ...diagnostics.map(({ kind, file, line, code }) => `${kind} ${file}:${line} ${code ?? ""}`.trim()),
  ]);
}
