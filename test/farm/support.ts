import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterEach, expect } from "vitest";
import { quoteForShell } from "../../src/audit/desk.js";
import { add, files } from "../fix/support.js";
import { cli, cliPath, hunted, scriptedAgent, startCli } from "../support/cli.js";
import { git, makeFolder, makeRepository } from "../support/folders.js";
import { bubblewrap, npmTool, program, testWith } from "../support/needs.js";
import { startGitHub } from "./github-mock.mjs";

const description = npmTool("github", "@octokit/openapi");
const script = program("script", ["script", "--version"], "bash .ci/install/github.sh");
export const reconTest = testWith(description);
export const loopTest = testWith(description, bubblewrap);
export const terminalTest = testWith(description, bubblewrap, script);

export const token = ["mock", "token", "0123456789"].join("-");
const running = [];

afterEach(async () => {
  const mocks = running.splice(0);
  await Promise.all(mocks.map((mock) => mock.close()));
  expect(mocks.flatMap(({ faults }) => faults)).toEqual([]);
});

/** A repository whose `add` subtracts, with an issue that says so. */
export function shop(more: Record<string, string> = {}, fields = {}) {
  const issues = [{ number: 1, title: "add(1, 2) gives -1" }];
  return { source: makeRepository({ ...files, ...more }), issues, ...fields };
}

/** A model that finds the bug in `add`, and proves it with `edits`. */
export function model({ finding = {}, edits = add.patch.edits, roles = {} } = {}) {
  const hunter = { findings: [hunted("math.js", 1, "a - b", { title: "add subtracts", ...finding })] };
  const prover = (job) => ({ proofs: job.findings.map(({ id }) => ({ id, ...data })) });
  const data = { test: add.proof.test, expectation: "Its name says so.", edits };
  return scriptedAgent({ hunter, prover, ...roles }, data);
}

/** A mock GitHub, and a user with an empty data folder and cache. Each command runs in a new folder. */
export async function world(repositories: object, options = {}) {
  const mock = await startGitHub({ dir: makeFolder(), repositories, token, ...options });
  running.push(mock);
  const env = {
    GITHUB_API_URL: mock.url,
    GITHUB_TOKEN: token,
    XDG_DATA_HOME: makeFolder(),
    XDG_CACHE_HOME: makeFolder(),
  };
  const run = (...args: string[]) => cli(makeFolder(), args, { env });
  return {
    mock,
    env,
    run,
    start: (...args: string[]) => startCli(makeFolder(), args, { env }),
    async answer(gate: string, verdict = "--approve") {
      expect((await run("gate", gate, verdict)).stderr).toBe("");
      return run("resume");
    },
    /** Runs the CLI on a real pseudo-terminal, and types `reply(gate's question)` at each question. */
    async atTerminal(args: string[], reply = (_question: string) => "y") {
      const command = [process.execPath, cliPath, ...args].map(quoteForShell).join(" ");
      const options = { cwd: makeFolder(), env: { ...env, CI: "", TERM: "dumb" }, reject: false };
      const child = execa("script", ["-qec", command, "/dev/null"], options);
      let unread = "";
      child.stdout.on("data", (chunk) => {
        unread += chunk;
        const question = /(.*) \[y\/N\] /.exec(unread)?.[1];
        if (!question) return;
        unread = "";
        child.stdin.write(`${reply(question)}\n`);
      });
      return await child;
    },
    /** The branches of every clone in the cache, or undefined while nothing is cloned. */
    localBranches() {
      const paths = readdirSync(env.XDG_CACHE_HOME, { recursive: true, encoding: "utf8" });
      const clones = paths.filter((path) => /\/clones\/[^/]+\/[^/]+\.git$/.test(path));
      if (clones.length === 0) return undefined;
      return clones.flatMap((clone) =>
        git(join(env.XDG_CACHE_HOME, clone), "branch", "--format=%(refname:short)").split("\n").filter(Boolean),
      );
    },
    advisories() {
      const dir = join(env.XDG_DATA_HOME, "redhanded/farm/advisories");
      return existsSync(dir)
        ? readdirSync(dir, { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".md"))
        : [];
    },
  };
}

export function outcomes({ json, stderr }) {
  if (!json) throw new Error(stderr);
  return Object.fromEntries(json.targets.map(({ id, outcome }) => [id, outcome]));
}
