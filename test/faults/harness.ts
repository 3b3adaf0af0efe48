import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished } from "vitest";
import { userState } from "../fix/support.js";
import { cliPath } from "../support/cli.js";
import { git, makeFolder, projectRoot, writeFiles } from "../support/folders.js";
import { program } from "../support/needs.js";

const preload = join(projectRoot, "test/faults/preload.mjs");
const unshare = ["unshare", "--user", "--map-root-user", "--mount"];
const isDraft = (path) => /(^|\/)\.redhanded-[^/]*\.tmp$/.test(path);

export const ownMounts = program(
  "mount namespaces",
  [...unshare, "sh", "-c", "mount -t tmpfs none /tmp && nsenter --version"],
  "Linux with util-linux, and user namespaces allowed",
);

/**
 * A folder with all that a run can touch: `repo`, with work in progress of every kind, `cache`, `data` and `tmp`.
 * Returns a function that puts it back as it was, and begins a trial in it.
 */
export async function makeWorld(workflow) {
  const [dir, original] = [makeFolder(), makeFolder()];
  const root = join(dir, "repo");
  renameSync(await workflow.repository(), root);
  mkdirSync(join(dir, "tmp"));
  git(root, "branch", "mine");
  writeFiles(root, { "stashed.txt": "Stashed.\n" });
  git(root, "stash", "--include-untracked");
  writeFiles(root, { "staged.txt": "Staged.\n" });
  git(root, "add", "staged.txt");
  writeFiles(root, { "staged.txt": "Changed since.\n", "untracked.txt": "Untracked.\n" });
  if (workflow.prepare) await new Trial(dir, { args: workflow.prepare }).run();
  replaceContents(original, dir);
  return async () => {
    replaceContents(dir, original);
    return new Trial(dir, await workflow.start(root));
  };
}

class Trial {
  #notes = makeFolder({ trace: "" });
  /** Runs a program where the world is on a disk of its own. */
  #enter = [];
  #mounted;

  constructor(dir, { args, agent, env, outcome }) {
    const homes = { XDG_CACHE_HOME: join(dir, "cache"), XDG_DATA_HOME: join(dir, "data"), TMPDIR: join(dir, "tmp") };
    Object.assign(this, { dir, root: join(dir, "repo"), agent, outcome, env: { ...env, ...homes } });
    // One job at a time, so that the steps come in the same order.
    this.args = [...args, ...(agent?.flags ?? []), "--concurrency", "1", "--json"];
    this.before = this.#usersWork();
  }

  /** Runs the command as its user would, approving each gate. `fault` is `{ kind, at }`; see preload.mjs. */
  async run(fault = {}) {
    const paths = { trace: this.#note("trace"), rivalResult: this.#note("rival"), filler: join(this.dir, "filler") };
    const ended = await this.#cli(this.args, {
      FAULT: JSON.stringify({ ...fault, landmarks: this.landmarks, ...paths }),
    });
    if (ended.exitCode === 4) {
      const approval = await this.#cli(["gate", JSON.parse(ended.stdout).gate, "--approve"]);
      if (approval.exitCode === 0) return this.run(fault);
      ended.stderr += approval.stderr;
    }
    if (this.#mounted) {
      rmSync(join(this.#mounted, "filler"), { force: true });
      replaceContents(this.dir, this.#mounted);
    }
    expect(this.#usersWork()).toEqual(this.before);
    expect(ended.stderr).not.toMatch(/^\s+at .*:\d+:\d+\)?$/m);
    return ended;
  }

  /** Moves the world to a real disk of 16 MB, which only the CLI sees. It is copied back after each run. */
  async onSmallDisk() {
    const script =
      'mount -t tmpfs -o size=16m none "$1" && cp -a "$0/." "$1" && mount --bind "$1" "$0" && echo && exec cat';
    const holder = execa(unshare[0], [...unshare.slice(1), "sh", "-c", script, this.dir, makeFolder()]);
    onTestFinished(() => void holder.stdin.end());
    await Promise.race([once(holder.stdout, "data"), holder]);
    this.#enter = ["nsenter", `--target=${holder.pid}`, "--user", "--mount", "--preserve-credentials"];
    this.#mounted = `/proc/${holder.pid}/root${this.dir}`;
  }

  steps() {
    return readFileSync(this.#note("trace"), "utf8").split("\n").slice(0, -1);
  }

  rivalResult() {
    return JSON.parse(readFileSync(this.#note("rival"), "utf8"));
  }

  jobsAsked() {
    return this.agent.jobs().map(({ id }) => id);
  }

  /** Each file that redhanded keeps, from the world's folder. Git's own files and throwaway copies are not state. */
  stateFiles() {
    return this.#paths()
      .filter((path) => /^(repo\/\.bugaudit|cache|data)\//.test(path) && lstatSync(join(this.dir, path)).isFile())
      .filter((path) => !/\.git\/|\/workspaces\//.test(path))
      .sort();
  }

  /** What a finished run must not leave behind. */
  litter() {
    const worktrees = join(this.root, ".git/worktrees");
    return [
      ...this.#paths().filter((path) => path.startsWith("repo/") && isDraft(path)),
      ...(existsSync(worktrees) ? readdirSync(worktrees) : []),
    ];
  }

  #cli(args, env = {}) {
    const inRoot = ["sh", "-c", 'cd "$0" && exec "$@"', this.root];
    const [file, ...rest] = [...this.#enter, ...inRoot, process.execPath, "--import", preload, cliPath, ...args];
    return execa(file, rest, { env: { ...this.env, ...env }, reject: false, input: "" });
  }

  #usersWork() {
    const { files, ...rest } = userState(this.root);
    const branches = git(this.root, "for-each-ref", "--format=%(refname) %(objectname)").split("\n");
    return {
      ...rest,
      files: Object.entries(files).filter(([path]) => path !== "BUG_REPORT.md" && !isDraft(path)),
      branches: branches.filter((line) => !line.startsWith("refs/heads/redhanded/")),
    };
  }

  #paths() {
    return execFileSync("find", ["."], { cwd: this.dir, encoding: "utf8" }).match(/(?<=^\.\/).*/gm);
  }

  #note(name) {
    return join(this.#notes, name);
  }
}

function replaceContents(dir, from) {
  for (const name of readdirSync(dir)) rmSync(join(dir, name), { recursive: true, force: true, maxRetries: 3 });
  execFileSync("cp", ["-a", `${from}/.`, dir]);
}
