// Each arm first finds, and is later asked to fix some of what it found. A step returns undefined while it waits.
import { writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { audit } from "../../dist/audit/audit.js";
import { isDesign, isUpheld } from "../../dist/contract/finding.js";
import { sum } from "../../dist/contract/lists.js";
import { fix } from "../../dist/fix/fix.js";
import { whyUnanswered } from "../../dist/jobs/asker.js";
import { foldersAt } from "../../dist/jobs/folders.js";
import { pendingJobs } from "../../dist/jobs/host.js";
import { Journal } from "../../dist/jobs/journal.js";
import { fenced, section } from "../../dist/jobs/prompt.js";
import { applyEdits } from "../../dist/repo/edits.js";
import { ask } from "./asking.mjs";
import { enqueue } from "./host.mjs";
import { git } from "./releases.mjs";
import { plainFind, plainFix } from "./roles.mjs";

const quick = { depth: "quick", prove: false };
const noGraph = { stages: { graph: false } };

export const arms = {
  plain: { title: "Plain prompt", config: noGraph, find: findPlainly, fix: fixPlainly },
  redhanded: engine("redhanded", {}),
  quick: engine("redhanded, quick", quick),
  "no-graph": { title: "Quick hunt, no graph, unjudged", config: noGraph, find: huntOnly },
  "no-model": engine("redhanded, no model", { agent: "none", agentCommand: undefined }),
};

function engine(title, options) {
  return {
    title,
    async find(bench, run) {
      const result = await audit({ ...bench.agentOptions, ...options, cwd: run.repo, paths: run.target.scope });
      if (result.status === "waiting") return queueJobs(bench, run);
      if (result.status === "partial") return { failure: result.run.stoppedBy };
      const rejected = result.rejected.map(({ job, file = "", title }, index) => ({
        id: `${job}-${index}`,
        file,
        title,
        stage: "evidence check",
      }));
      const findings = [...result.findings.map(asReported), ...rejected.filter(({ title }) => title)];
      const jobs = result.usage.jobs + result.usage.cachedJobs;
      return { findings, usage: { ...usageOf(join(run.repo, ".bugaudit")), jobs } };
    },
    async fix(bench, run, findings) {
      const result = await fix({ ...bench.agentOptions, cwd: run.repo, targets: findings.map(({ id }) => id) });
      if (result.status === "waiting") return queueJobs(bench, run);
      if (result.status === "partial") return { failure: result.run.stoppedBy };
      const dir = join(run.dir, "fixed");
      git(run.repo, "worktree", "add", "--quiet", "--force", "--detach", dir, result.branch ?? "HEAD");
      const endings = result.findings.filter(({ id }) => findings.some((asked) => asked.id === id));
      return { dir, endings: endings.map(({ id, status, reason }) => ({ id, status, reason })) };
    },
  };
}

/** The graph serves the hunt, so this arm stops before the referee and reports every claim whose quote is in the code. */
async function huntOnly(bench, run) {
  const options = { ...bench.agentOptions, ...quick, cwd: run.repo, paths: run.target.scope };
  const stop = new AbortController();
  const onEvent = ({ stage }) => stage === "referee" && stop.abort();
  const hunted = await audit({ ...options, onEvent, signal: stop.signal }).catch((error) => {
    if (!stop.signal.aborted) throw error;
  });
  if (hunted?.status === "waiting") return queueJobs(bench, run);
  const { files, findings } = hunted ?? (await audit({ ...options, maxJobs: 0 }));
  const unreviewed = files.find(({ outcome }) => outcome === "unreviewed");
  if (unreviewed) return { failure: `${unreviewed.file} was not reviewed: ${unreviewed.reason}` };
  return {
    findings: findings.map((finding) => ({ ...asReported(finding), stage: "reported" })),
    usage: usageOf(join(run.repo, ".bugaudit")),
  };
}

function asReported(finding) {
  const { id, file, startLine, endLine, title, what, why, alsoAt = [], severity, likelihood, patch, proof } = finding;
  const others = alsoAt.map((place) => ` Also: ${place.title} (${place.file}:${place.startLine}).`).join("");
  return {
    ...{ id, file, startLine, endLine, title, severity, likelihood },
    what: `${what} ${why}${others}`,
    stage: isUpheld(finding) ? "reported" : `judges (${finding.status})`,
    isProven: proof !== undefined,
    needsTest: !isDesign(finding) && patch?.kind !== "docs" && finding.category !== "compile",
  };
}

async function queueJobs(bench, run) {
  const { folders } = await foldersAt(run.repo);
  for (const job of pendingJobs(folders)) enqueue(bench, run, folders.state, job);
}

/** Null where some job's usage is not known. */
function usageOf(state) {
  const entries = new Journal(state).entries().filter((entry) => entry.state !== "pending");
  const total = (read) => (entries.every((entry) => Number.isFinite(read(entry))) ? sum(entries, read) : null);
  return {
    jobs: entries.length,
    tokens: total(({ spend }) => (spend?.inputTokens ?? Number.NaN) + (spend?.outputTokens ?? Number.NaN)),
    seconds: total(({ durationMs }) => durationMs / 1000),
  };
}

async function askOnce(bench, run, role, sections) {
  const draft = () => ({ label: run.name, files: {}, sections });
  const outcome = (await ask(bench, run, { role, subjects: [{ key: run.target.id }], draft })).get(run.target.id);
  if (outcome.kind === "waiting") return undefined;
  return outcome.kind === "answered" ? outcome.answer : { failure: whyUnanswered(outcome) };
}

async function findPlainly(bench, run) {
  const { scope, scopeExclude } = run.target;
  const but = scopeExclude.length > 0 ? `, but not files that end in ${scopeExclude.join(", ")}` : "";
  const answer = await askOnce(bench, run, plainFind, [section("Scope", `${scope.join(", ")}${but}`)]);
  if (!answer?.findings) return answer;
  const findings = answer.findings.map((finding, index) => ({ ...finding, id: `${index}`, stage: "reported" }));
  return { findings, usage: usageOf(join(run.dir, "asked")) };
}

async function fixPlainly(bench, run, findings) {
  const shown = findings.map(({ file, startLine, title, what }) => ({ file, startLine, title, what }));
  const answer = await askOnce(bench, run, plainFix, [
    section("The bugs", fenced(JSON.stringify(shown, null, 1), "json")),
  ]);
  if (!answer?.edits) return answer;
  // One at a time, so that an edit which does not apply costs only itself.
  for (const edit of answer.edits) {
    const applied = await applyEdits([edit], (file) => readFile(join(run.repo, file)).catch(() => undefined));
    for (const [file, bytes] of applied.files ?? []) writeFileSync(join(run.repo, file), bytes);
  }
  return { dir: run.repo };
}
