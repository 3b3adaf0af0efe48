// What the action needs of GitHub's runner and of git.
import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { UsageError } from "../dist/contract/errors.js";

export function pullRequest() {
  // Under pull_request_target, the cache is the base branch's, which every fork can read.
  if (process.env.GITHUB_EVENT_NAME !== "pull_request") {
    throw new UsageError("This action audits pull requests.", "Run it under `on: pull_request`.");
  }
  const { pull_request, repository } = JSON.parse(readFileSync(process.env.GITHUB_EVENT_PATH, "utf8"));
  const [head, base] = [pull_request.head.sha, pull_request.base.sha];
  const fork = tryGit("merge-base", base, head)?.trim();
  if (!fork) {
    throw new UsageError(
      "The pull request's history is not here.",
      "Run actions/checkout first, with `fetch-depth: 0`.",
    );
  }
  return { head, base, fork, isPrivate: repository.private === true };
}

export function git(...args) {
  return execFileSync("git", args, { encoding: "utf8", stdio: "pipe", maxBuffer: Infinity });
}

export function tryGit(...args) {
  try {
    return git(...args);
  } catch {
    return undefined;
  }
}

export function setOutput(name, value) {
  appendFileSync(process.env.GITHUB_OUTPUT, `${name}=${value}\n`);
}

export function annotate(level, message) {
  console.log(`::${level}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`);
}

/** Runs one step of the action, and exits with the code that it returns. */
export function runStep(step) {
  try {
    process.exitCode = step();
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    annotate("error", error.message);
    process.exitCode = 2;
  }
}
