import { posix } from "node:path";
import type { Workspace } from "../sandbox/types.js";
import { foldersWith, type Project, parseObject, textOf, upFrom } from "./project.js";
import type { Invocation, Runner, RunRequest } from "./types.js";

/** One command of a package's `test` script. `runner` is set when it calls a runner that we can read. */
export interface Step {
  command: string;
  runner?: string;
  invocation: Invocation;
}

/** The commands that `npm test` would run, with the scripts that it calls written out. */
export function stepsOf(manifest: string): Step[] {
  const scripts = parseObject<{ scripts: Record<string, unknown> }>(manifest)?.scripts ?? {};
  const expanded = new Set<string>();
  function expand(name: string): string[] {
    const script = scripts[name];
    if (typeof script !== "string" || expanded.has(name)) return [];
    expanded.add(name);
    // Its commands depend on one another through the shell, so it can only run whole.
    if (/(^|[;&]\s*)(cd|export|for|if|source)\s/.test(script)) return [...expand(`pre${name}`), script];
    const commands = (script.match(/(?:"[^"]*"|'[^']*'|\\.|(?<!&)&(?!&)|[^&;"'])+/g) ?? []).flatMap((text) => {
      const [, called = "", rest = ""] =
        /^\s*(?:npm|pnpm|yarn)(?: run(?:-script)?)?(?: -s| --silent)? ([\w:.-]+)(?: --(?= ))?(.*)$/.exec(text) ?? [];
      if (!Object.hasOwn(scripts, called) || /--workspaces?\b| -w/.test(rest)) return text.trim() || [];
      return expand(called).map((command, index, all) =>
        index === all.length - 1 ? command + rest.trimEnd() : command,
      );
    });
    return [...expand(`pre${name}`), ...commands];
  }

  const builds: string[] = [];
  return expand("test").map((command) => {
    const step = readStep(command, [...builds]);
    if (!step.runner && isBuild(command)) builds.push(command);
    return step;
  });
}

export function isBuild(command: string): boolean {
  return (
    /^(npx )?(tsc|babel|rollup|esbuild|tsup|tsdown|swc|webpack|vite build|node \S*build\S*)(\s|$)/.test(command) &&
    !/--noEmit/.test(command)
  );
}

const takesValue =
  /^(-[rRutscgfip]|--(require|import|loader|experimental-loader|conditions|reporters?|reporter-options?|test-reporter|test-reporter-destination|test-concurrency|test-timeout|test-name-pattern|ui|timeout|slow|config|file|extension|ignore|exclude|grep|fgrep|env|environment|root|rootDir|dir|project|selectProjects|maxWorkers|testTimeout|testPathPatterns?|pool|retries|globals|node-option|outputFile|mode))$/;
/** We choose how results are reported, and every test must run, once. */
const overridden =
  /^(-[Rwb]|--(reporters?|reporter-options?|test-reporter.*|outputFile.*|watch.*|bail|(experimental-test-)?coverage.*|test-coverage.*|parallel|test|run|json))(=|$)/;

function readStep(command: string, builds: string[]): Step {
  const words = (command.match(/(?:"[^"]*"|'[^']*'|\\.|[^\s"'])+/g) ?? []).map((word) =>
    word.replace(/"([^"]*)"|'([^']*)'|\\(.)/g, "$1$2$3"),
  );
  const invocation: Invocation = { options: [], targets: [], env: {}, builds };
  const at = words.findIndex((word, index) => runnerIn(word, words.slice(index + 1)));
  const runner = runnerIn(words[at] ?? "", words.slice(at + 1));
  const before = words.slice(0, at);
  const isWrapped =
    before.length === 0 || /^(\w+=|(cross-env|env|npx|nyc|c8|istanbul|node|pnpm|yarn)$)/.test(before[0] ?? "");
  if (!runner || !isWrapped || /[|<>`$]/.test(command.replace(/'[^']*'/g, ""))) return { command, invocation };

  for (const word of before) {
    const [, name, value = ""] = /^(\w+)=(.*)$/.exec(word) ?? [];
    if (name) invocation.env[name] = value;
    else if (before.includes("node") && word.startsWith("--experimental-"))
      invocation.env.NODE_OPTIONS = `${invocation.env.NODE_OPTIONS ?? ""} ${word}`.trim();
  }
  if (words[at] === "tsx") invocation.options.push("--import", "tsx");
  const rest = words
    .slice(at + 1)
    .filter((word, index) => word !== "--" && !(index === 0 && runner === "vitest" && /^(run|watch)$/.test(word)));
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const hasValue =
      takesValue.test(word) &&
      !(runner === "jest" && /^-[iu]$/.test(word)) &&
      !(runner === "vitest" && word === "--globals");
    const option = hasValue ? [word, ...rest.splice(0, 1)] : [word];
    if (!word.startsWith("-")) invocation.targets.push(word);
    else if (!overridden.test(word)) invocation.options.push(...option);
  }
  return { command, runner, invocation };
}

function runnerIn(word: string, after: string[]): string | undefined {
  if (/^(node|tsx)$/.test(word) && after.includes("--test")) return "node-test";
  return /(?:^|\/)_?(vitest|jest|mocha)(\.[cm]?js)?$/.exec(word)?.[1];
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
    if (step) return { ...step.invocation, dir: folder };
  }
  return { ...none, dir };
}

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
      project
        .packages(["package.json"])
        .flatMap((dir) => calls(project, dir).map(({ command, invocation }) => ({ dir, command, invocation }))),
  };
}
