import { readArguments } from "./options.js";
import { parseObject } from "./project.js";
import type { Invocation } from "./types.js";

/** One command of a package's `test` script. `runner` is set when it calls a runner that we can read. */
export interface Step {
  command: string;
  runner?: string;
  invocation: Invocation;
}

/** Scripts that call one another deeper than this, or that are longer, are left to the shell. */
const most = { depth: 100, characters: 32_000 };

/** The commands that `npm test` would run, once each, with the scripts that it calls written out. */
export function stepsOf(manifest: string): Step[] {
  const scripts: Record<string, unknown> = Object(parseObject<{ scripts: unknown }>(manifest)?.scripts);
  const written = new Map<string, string[]>();

  function called(name: string, args: string, depth: number): string[] {
    const own = commandsOf(name, depth).map((command, index, all) =>
      index === all.length - 1 ? command + args : command,
    );
    return own.length === 0 ? [] : [...commandsOf(`pre${name}`, depth), ...own, ...commandsOf(`post${name}`, depth)];
  }

  function commandsOf(name: string, depth: number): string[] {
    const script = scripts[name];
    if (typeof script !== "string" || written.has(name)) return written.get(name) ?? [];
    // A script that calls itself finds nothing.
    written.set(name, []);
    const parts = partsOf(script);
    // Commands that depend on one another through the shell can only run whole.
    const runsWhole = depth > most.depth || parts.some((part) => /^(cd|export|for|if|source)\s/.test(part));
    const commands = runsWhole
      ? [script]
      : parts.flatMap((part) => {
          const call = scriptCall(part);
          return call && Object.hasOwn(scripts, call.name) ? called(call.name, call.args, depth + 1) : [part];
        });
    written.set(name, [...new Set(commands)]);
    return commandsOf(name, depth);
  }

  const builds: string[] = [];
  return [...new Set(called("test", "", 0))].map((command) => {
    const step = readStep(command, [...builds]);
    if (!step.runner && purposeOf(command) === "build") builds.push(command);
    return step;
  });
}

/** `other` is a linter, a cleaner, a placeholder, or a call of each package's own script, which is found by itself. */
export function purposeOf(command: string): "test" | "build" | "other" {
  const purposes = partsOf(command).map((part) => {
    const words = wordsOf(part);
    const bare = words.slice(words.findIndex((word) => !prefix.test(word))).join(" ");
    if (builder.test(bare) && !bare.includes("--noEmit")) return "build";
    return notTests.test(bare) || callsWorkspaces(bare) ? "other" : "test";
  });
  return (["test", "build"] as const).find((purpose) => purposes.includes(purpose)) ?? "other";
}

const prefix = /^(\w+=|(cross-env|env|npx)$)/;
const builder =
  /^(tsc|babel|rollup|esbuild|tsup|tsdown|swc|webpack|vite build|node (?!\S*\btests?[/.])(?!\S*\.spec\.)(?=\S*build)\S+)(\s|$)/;
const notTests =
  /^(echo|exit|true|:|cd|export|eslint|xo|standard|semistandard|prettier|biome|oxlint|jshint|jscs|tslint|tsc|tsd|rimraf|rm|turbo|lerna|nx|codecov|coveralls|npm audit|(nyc|c8) (report|check-coverage))(\s|$)/;

function callsWorkspaces(command: string): boolean {
  const [own = ""] = command.split(/ -- |(?<=^\w+) (?:exec|dlx) /, 1);
  if (/^yarn /.test(own)) return /^yarn workspaces? /.test(own);
  return /^p?npm /.test(own) && / (--workspaces?|-ws?|-r|--recursive|--filter|-F)([ =]|$)/.test(own);
}

/** The script that a command calls, and the arguments that reach it, with a space before them. */
function scriptCall(command: string): { name: string; args: string } | undefined {
  const [, manager, name, rest = ""] =
    /^(npm|pnpm|yarn|node --run)(?: -s| --silent)?(?: run(?:-script)?)?(?: -s| --silent| --if-present)* ([\w:.-]+)( .*|)$/.exec(
      command,
    ) ?? [];
  if (!name || callsWorkspaces(command)) return undefined;
  const [, before = "", after = ""] = /^(.*?)(?: --( .*|))?$/.exec(rest) ?? [];
  // npm keeps the options before `--` for itself.
  return { name, args: (manager === "npm" ? before.replace(/ -\S+/g, "") : before) + after };
}

/** Split at `&&` and `;`. */
function partsOf(script: string): string[] {
  if (script.length > most.characters) return [script];
  const parts = script.match(/(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|(?<!&)&(?!&)|[^&;"'])+/g) ?? [];
  return parts.map((part) => part.trim()).filter(Boolean);
}

function wordsOf(command: string): string[] {
  if (command.length > most.characters) return [];
  const words = command.match(/(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s"'])+/g) ?? [];
  const unquote = (_: string, double?: string, single?: string, escaped = "") =>
    double?.replace(/\\(["\\$`])/g, "$1") ?? single ?? escaped;
  return words.map((word) => word.replace(/"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)/g, unquote));
}

function readStep(command: string, builds: string[]): Step {
  const whole = { command, invocation: { options: [], targets: [], env: {}, builds } };
  const words = wordsOf(command);
  const testFlag = words.lastIndexOf("--test");
  const at = words.findIndex((word, index) => runnerIn(word, index < testFlag));
  const runner = runnerIn(words[at] ?? "", at < testFlag);
  const env = runner && environmentOf(words.slice(0, at));
  if (!runner || !env) return whole;
  const unquoted = command.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/g, (text) => (/^".*[$`]/.test(text) ? "$" : ""));
  if (/[|<>`$&;]/.test(unquoted)) return whole;

  const rest = words
    .slice(at + 1)
    .filter((word, index) => word !== "--" && !(index === 0 && runner === "vitest" && /^(run|watch)$/.test(word)));
  // After the name of a script, `--test` is that script's own option.
  if (runner === "node-test" && readArguments(runner, words.slice(at + 1, testFlag)).targets.length > 0) return whole;
  const { options, targets } = readArguments(runner, rest);
  if (words[at] === "tsx") options.unshift("--import", "tsx");
  return { command, runner, invocation: { options, targets, env, builds } };
}

/** The variables that the words before a runner amount to. Undefined when they do more than start it. */
function environmentOf(words: string[]): Record<string, string> | undefined {
  const env: Record<string, string> = {};
  for (const word of words) {
    const [, name, value = ""] = /^(\w+)=(.*)$/.exec(word) ?? [];
    if (name) env[name] = value;
  }
  const [wrapper, ...rest] = words.filter((word) => !prefix.test(word));
  if (wrapper === undefined || /^(-|(nyc|c8|istanbul)$)/.test(wrapper)) return env;
  if (/^(pnpm|yarn)$/.test(wrapper) && rest.every((word) => /^(exec|run|-s|--silent)$/.test(word))) return env;
  if (!/^(node|pnpm|yarn)$/.test(wrapper) || (wrapper !== "node" && rest.shift() !== "node")) return undefined;

  const { options, targets } = readArguments("node-test", rest);
  const isAllowed = (word: string) => !word.startsWith("-") || process.allowedNodeEnvironmentFlags.has(word);
  if (targets.length > 0 || !options.every(isAllowed)) return undefined;
  const quoted = options.map((word) => (/[\s"]/.test(word) ? JSON.stringify(word) : word));
  return quoted.length > 0 ? { ...env, NODE_OPTIONS: [env.NODE_OPTIONS ?? [], quoted].flat().join(" ") } : env;
}

function runnerIn(word: string, hasTestFlag: boolean): string | undefined {
  if (/^(node|tsx)$/.test(word) && hasTestFlag) return "node-test";
  if (/[/.]/.test(word) && !word.includes("node_modules/")) return undefined;
  return /(?:^|\/)_?(vitest|jest|mocha)(\.[cm]?js)?$/.exec(word)?.[1];
}
