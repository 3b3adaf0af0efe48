// Audits the pull request with the CLI named in the first argument, and decides the check.
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { exitCode, UsageError } from "../dist/contract/errors.js";
import { isAtLeast, severities } from "../dist/contract/finding.js";
import { count } from "../dist/contract/words.js";
import { onShelf } from "../dist/report/overview.js";
import { withEarlierBugs } from "./blockers.mjs";
import { changesBetween } from "./changes.mjs";
import { annotate, pullRequest, runStep, setOutput } from "./github.mjs";
import { isSecurity, summaryOf } from "./summary.mjs";

runStep(() => {
  const failOn = choice("fail-on", [...severities, "never"]);
  const failOnPartial = choice("fail-on-partial", ["true", "false"]) === "true";
  const uploadSecurity = choice("upload-security", ["auto", "true", "false"]);
  const { head, base, fork, isPrivate } = pullRequest();
  const sarif = join(process.env.RUNNER_TEMP, "redhanded.sarif");
  const result = audit(head, base, sarif);
  if (uploadSecurity === "false" || (uploadSecurity === "auto" && !isPrivate)) withholdSecurity(sarif);

  const changes = changesBetween(fork, head);
  const bugs = onShelf(result.findings, "bugs");
  const memory = join(process.env.RUNNER_TEMP, "redhanded-blockers.json");
  const blocking = new Map();
  for (const bug of withEarlierBugs(memory, bugs.filter(changes.introduces), changes)) {
    if (failOn !== "never" && isAtLeast(bug.severity, failOn) && !blocking.has(bug.id)) blocking.set(bug.id, bug);
  }
  const verdict =
    failOn === "never"
      ? "Findings do not fail this check."
      : `${count(blocking.size, "new bug")} at or above ${failOn}.`;
  const others = bugs.filter(({ id }) => !blocking.has(id));
  appendFileSync(
    process.env.GITHUB_STEP_SUMMARY,
    summaryOf({ result, verdict, blocking: [...blocking.values()], others }),
  );
  setOutput("status", result.status);
  setOutput("blocking", blocking.size);
  setOutput("sarif", sarif);

  const partial = result.status === "partial";
  if (partial)
    annotate(failOnPartial ? "error" : "warning", "The audit is partial. Not checked is not the same as clean.");
  annotate(blocking.size > 0 ? "error" : "notice", `${verdict} See the job summary.`);
  if (blocking.size > 0) return exitCode.findings;
  return partial && failOnPartial ? exitCode.partial : exitCode.finished;
});

function input(name) {
  return process.env[`INPUT_${name.replaceAll("-", "_").toUpperCase()}`]?.trim() ?? "";
}

function choice(name, allowed) {
  if (allowed.includes(input(name))) return input(name);
  throw new UsageError(`The input ${name} is "${input(name)}".`, `Use one of: ${allowed.join(", ")}.`);
}

function audit(head, base, sarif) {
  if (!input("agent"))
    throw new UsageError("The input agent is empty.", "Name an agent, or none for static checks only.");
  const options = ["agent", "model", "max-cost"].filter(input).map((name) => `--${name}=${input(name)}`);
  const args = [
    "audit",
    "-b",
    head,
    "--base",
    base,
    ...options,
    "--format",
    "sarif",
    "--out",
    sarif,
    "--json",
    "--quiet",
  ];
  // The CLI's messages can hold a file's name, which the runner must not take for a command.
  const token = randomUUID();
  console.log(`::stop-commands::${token}`);
  const { status, stdout } = spawnSync(process.execPath, [process.argv[2], ...args], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", process.stdout],
    maxBuffer: Infinity,
  });
  console.log(`\n::${token}::`);
  if (status === exitCode.finished || status === exitCode.partial) return JSON.parse(stdout);
  throw new UsageError(`The audit did not finish (exit ${status}).`, "Its own message is above.");
}

/** Code scanning shows a pull request's alerts to everyone who can read it. */
function withholdSecurity(path) {
  const log = JSON.parse(readFileSync(path, "utf8"));
  for (const run of log.runs) run.results = run.results.filter(({ properties }) => !isSecurity(properties));
  writeFileSync(path, JSON.stringify(log));
}
