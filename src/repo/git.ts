import { execFile } from "node:child_process";
import { UsageError } from "../contract/errors.js";

export interface GitOptions {
  input?: string | Uint8Array;
  /** Added to the cleaned environment. */
  env?: Record<string, string | undefined>;
  /** Aborting stops git. */
  signal?: AbortSignal;
}

/**
 * Runs git and returns its output as printed, final newline included. Throws with git's own message.
 *
 * This is the one way git is started: no program that a repository names will run, and reading leaves the index alone.
 * So `diff --name-only` also lists files that were merely touched; ask `status` what has changed in a work tree.
 */
export async function git(root: string, args: string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(root, args, options)).toString();
}

/** Like `git`, but undefined when git fails or is not installed. */
export function tryGit(root: string, args: string[], options?: GitOptions): Promise<string | undefined> {
  return git(root, args, options).catch(() => undefined);
}

export async function gitBytes(root: string, args: string[], { env, ...options }: GitOptions = {}): Promise<Buffer> {
  const at = commandAt(args);
  const command = args[at] ?? "";
  const drivers = runsNoDriver.has(command) ? [] : await disarmedDrivers(root, env);
  const guarded = args.toSpliced(at + 1, 0, ...(guardFlags.get(command) ?? []));
  return run(root, guarded, environment([...fixedSettings, ...drivers], env), options);
}

function commandAt(args: string[]): number {
  return args.findIndex((arg, index) => !arg.startsWith("-") && !/^-[cC]$/.test(args[index - 1] ?? ""));
}

type Setting = [key: string, value: string];

const fixedSettings = Object.entries({
  "core.hooksPath": "/dev/null",
  "core.fsmonitor": "",
  "core.quotePath": "false",
  "color.ui": "false",
  "commit.gpgSign": "false",
  "tag.gpgSign": "false",
  "log.showSignature": "false",
  "merge.verifySignatures": "false",
  // `git diff` rewrites the index despite GIT_OPTIONAL_LOCKS.
  "diff.autoRefreshIndex": "false",
  "diff.submodule": "short",
  "status.submoduleSummary": "false",
  "submodule.recurse": "false",
  "gc.auto": "0",
  "maintenance.auto": "false",
});

const runsNoDriver = new Set(["rev-parse", "ls-tree", "merge-base", "symbolic-ref", "for-each-ref", "check-ignore"]);

const noDiffPrograms = ["--no-ext-diff", "--no-textconv"];
// Looking inside a submodule would run that submodule's filters.
const notInsideSubmodules = "--ignore-submodules=dirty";
const guardFlags = new Map([
  ["status", [notInsideSubmodules]],
  ["diff", [...noDiffPrograms, notInsideSubmodules]],
  ["diff-index", [notInsideSubmodules]],
  ["diff-files", [notInsideSubmodules]],
  ["log", noDiffPrograms],
  ["show", noDiffPrograms],
  ["format-patch", noDiffPrograms],
  ["blame", ["--no-textconv"]],
]);

/** A setting that means nothing. A git that does not report it back has ignored all the others too. */
const probe = "redhanded.guarded";

/** Drivers have names of the repository's choosing, so each must be looked up to be overridden. */
async function disarmedDrivers(root: string, env: GitOptions["env"]): Promise<Setting[]> {
  const listing = await run(root, ["config", "--null", "--name-only", "--list"], environment([[probe, "true"]], env));
  const keys = records(listing.toString());
  if (!keys.includes(probe)) {
    throw new UsageError(
      "This git is too old to be told not to run a repository's hooks and filters.",
      "Install git 2.31 or later.",
    );
  }
  return keys.flatMap((key): Setting[] => {
    if (/^filter\..*\.(clean|smudge|process)$/s.test(key)) return [[key, ""]];
    if (/^filter\..*\.required$/s.test(key)) return [[key, "false"]];
    if (/^merge\..*\.driver$/s.test(key)) return [[key, "git merge-file %A %O %B"]];
    if (/^hook\..*\.command$/s.test(key)) return [[key.replace(/command$/, "enabled"), "false"]];
    return [];
  });
}

/** The variables that are kept say only where the user's own settings are. */
function environment(settings: Setting[], extra: GitOptions["env"]): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^GIT_/i.test(name) || /^GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)$/.test(name),
  );
  const overrides = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return {
    ...Object.fromEntries(inherited),
    LC_ALL: "C",
    GIT_OPTIONAL_LOCKS: "0",
    GIT_TERMINAL_PROMPT: "0",
    GIT_EDITOR: ":",
    // A partial clone would fetch missing objects through a transport command of its own choosing.
    GIT_ALLOW_PROTOCOL: "none",
    ...extra,
    ...Object.fromEntries(overrides),
    GIT_CONFIG_COUNT: String(settings.length),
  };
}

function run(
  root: string,
  args: string[],
  env: NodeJS.ProcessEnv,
  { input, signal }: GitOptions = {},
): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const options = {
      env,
      signal,
      encoding: "buffer",
      maxBuffer: Number.POSITIVE_INFINITY,
      windowsHide: true,
    } as const;
    const child = execFile("git", ["--no-pager", "-C", root, ...args], options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const said = stderr.toString().trim() || stdout.toString().trim() || error.message;
      reject(Object.assign(new Error(`git ${args[commandAt(args)] ?? args[0]} failed: ${said}`), { code: error.code }));
    });
    // Git may exit without reading its input; its exit status tells the story.
    child.stdin?.on("error", () => {}).end(input);
  });
}

/** The records of output printed under `-z`. */
export function records(output: string): string[] {
  return output.split("\0").filter((record) => record !== "");
}
