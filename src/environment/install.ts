import { basename } from "node:path";
import type { Project } from "../runners/project.js";
import { describeEnding, shorten, succeeded } from "../sandbox/output.js";
import type { Execution, Prepared, Sandbox, Workspace, WorkspaceSource } from "../sandbox/types.js";
import { installers } from "./installers/index.js";
import type { Step } from "./installers/types.js";
import { carrySettings, type Settings } from "./settings/index.js";
import type { Tree } from "./tree.js";
import type { EnvironmentOptions, Unbuildable } from "./types.js";

/** For each ecosystem. */
const mostPackages = 25;
const timeoutMs = 1_200_000;

export interface Installed {
  kind: "installed";
  /** Such as "Node in web". */
  packages: string[];
  /** A sentence for each part that is missing. */
  gaps: string[];
}

export interface Installation extends EnvironmentOptions {
  sandbox: Sandbox;
  source: WorkspaceSource & { prepared: Prepared };
  tree: Tree;
  project: Project;
}

/** Runs each package's installer with the network. It fails if a package at the root does, or if all do. */
export async function install(installation: Installation): Promise<Installed | Unbuildable> {
  const { sandbox, source, tree, project } = installation;
  const { tools } = source.prepared;
  const settings = await carrySettings(tools, sandbox.kind === "container");
  const workspace = await sandbox.open({ ...source, prepared: { ...source.prepared, installing: true } });
  const [packages, gaps]: [string[], string[]] = [[], []];
  let firstFailure: Unbuildable | undefined;
  try {
    for (const installer of installers) {
      const dirs = installer.packages(tree);
      if (dirs.length > mostPackages)
        gaps.push(`Only the first ${mostPackages} of ${dirs.length} ${installer.name} packages were installed.`);
      for (const dir of dirs.slice(0, mostPackages)) {
        const label = dir === "." ? installer.name : `${installer.name} in ${dir}`;
        installation.onEvent?.({ type: "stage", stage: "environment", detail: `installing for ${label}` });
        const steps = installer.steps(dir, { tree, project, tools });
        const failed = await runSteps(steps, { workspace, settings, dir, gaps, signal: installation.signal });
        if (failed && dir === ".") return failed;
        if (failed) gaps.push(failed.reason);
        else packages.push(label);
        firstFailure ??= failed;
      }
    }
  } finally {
    await workspace.dispose();
  }
  return firstFailure && packages.length === 0 ? firstFailure : { kind: "installed", packages, gaps };
}

interface Place {
  workspace: Workspace;
  settings: Settings;
  dir: string;
  gaps: string[];
  signal?: AbortSignal;
}

async function runSteps(steps: Step[], place: Place): Promise<Unbuildable | undefined> {
  for (const { tries, optional } of steps) {
    const failed = await runFirstThatWorks(tries, place);
    if (failed && !optional) return failed;
    if (failed) place.gaps.push(failed.reason);
  }
  return undefined;
}

/** Returns the first failure when none works: that command is the one that the project means. */
async function runFirstThatWorks(tries: string[][], { workspace, settings, dir, signal }: Place) {
  let first: Unbuildable | undefined;
  for (const argv of tries) {
    const execution = await workspace.run({ argv, cwd: dir, ...settings, timeoutMs, signal });
    if (succeeded(execution)) return undefined;
    first ??= failure(`\`${briefly(argv)}\`${dir === "." ? "" : ` in ${dir}`}`, execution);
    if (execution.kind !== "exited") break;
  }
  return first;
}

/** Without settings, options and this machine's paths. */
function briefly(argv: string[]): string {
  const words = argv.filter((word) => !/^(env$|[A-Z_]+=|--)/.test(word));
  return shorten(words.map((word) => (word.startsWith("/") ? basename(word) : word)).join(" "), 200);
}

export function failure(what: string, execution: Execution): Unbuildable {
  const output = shorten(`${execution.stdout}\n${execution.stderr}`, 4000);
  return { kind: "unbuildable", reason: `${what} ${describeEnding(execution)}.`, output };
}
