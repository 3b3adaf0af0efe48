import { posix } from "node:path";
import picomatch from "picomatch";
import { unique } from "../contract/lists.js";
import { selfAndParents } from "../repo/paths.js";
import type { Workspace } from "../sandbox/types.js";
import { withoutFilters } from "./options.js";
import { foldersWith, type Project, textOf, upFrom } from "./project.js";
import { stepsOf } from "./test-script.js";
import type { Invocation, Runner, RunRequest } from "./types.js";

/** The parts of a runner that are the same for each one that npm installs. */
export function npmRunner(id: string): Pick<Runner, "id" | "extensions" | "manifests" | "fit" | "suites"> {
  const calls = (project: Project, dir: string) =>
    stepsOf(project.text(`${dir}/package.json`)).filter(({ runner }) => runner === id);
  const declares = (project: Project, dir: string) => project.text(`${dir}/package.json`).includes(`"${id}":`);
  return {
    id,
    extensions: /\.([cm]?[jt]sx?|vue|svelte)$/,
    manifests: ["package.json"],
    fit(project, dir) {
      if (!project.installed(dir, `node_modules/${id}`)) return undefined;
      const deciding = upFrom(dir).find((folder) =>
        stepsOf(project.text(`${folder}/package.json`)).some(({ runner }) => runner),
      );
      const isOwn = deciding
        ? calls(project, deciding).length > 0
        : upFrom(dir).some((folder) => declares(project, folder));
      return isOwn ? "own" : "spare";
    },
    suites: (project) =>
      project.packages(["package.json"]).flatMap((dir) =>
        calls(project, dir).map(({ command, invocation }) => ({
          dir,
          command,
          invocation: { ...invocation, targets: expand(project, id, dir, invocation.targets) },
        })),
      ),
  };
}

/** How the project calls this runner. A proof takes the options from the nearest test script that does. */
export async function invocationFor(
  workspace: Workspace,
  runner: string,
  { suite, dir }: RunRequest,
): Promise<Invocation & { dir: string }> {
  const none = { options: [], targets: [], env: {}, builds: [] };
  if (suite) return { ...(suite.invocation ?? none), dir };
  for (const folder of await foldersWith(workspace, dir, ["package.json"])) {
    const step = stepsOf(await textOf(workspace, posix.join(folder, "package.json"))).find(
      (step) => step.runner === runner,
    );
    if (step) return { ...step.invocation, options: withoutFilters(runner, step.invocation.options), dir: folder };
  }
  return { ...none, dir };
}

/** Does the shell's work on patterns. Mocha does its own, and to Jest and Vitest a plain name is a filter. */
function expand(project: Project, runner: string, dir: string, targets: string[]): string[] {
  const sources = project.filesByPackage(/\.[cm]?[jt]sx?$/, ["package.json"]).get(dir) ?? [];
  const files = sources.map((file) => posix.relative(dir, file));
  // `test/*` also names folders, and as filters these select every test below them.
  const paths = runner === "node-test" ? files : unique(files.flatMap(selfAndParents));
  return targets.flatMap((target) => {
    if (runner === "mocha" || !(runner === "node-test" ? target : target.includes("*"))) return [target];
    const matches = picomatch(posix.normalize(target));
    const found = paths.filter((path) => matches(path));
    return found.length > 0 ? found.map((file) => `./${file}`) : [target];
  });
}
