import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { historyOf } from "../audit/audit.js";
import { memoDir } from "../audit/memo.js";
import { sharedContextNote } from "../audit/pipeline.js";
import type { Finding } from "../contract/finding.js";
import { unique } from "../contract/lists.js";
import { version } from "../contract/package.js";
import type { AuditResult, FileOutcome, RunInfo } from "../contract/result.js";
import { count, listSome } from "../contract/words.js";
import { fixBranchPrefix } from "../findings/fixes.js";
import type { History } from "../findings/history.js";
import { ledgerPath, writeLedger } from "../findings/ledger.js";
import { rank } from "../findings/rank.js";
import { clearExcept } from "../jobs/run-record.js";
import { describeStaff } from "../jobs/staff.js";
import { writeAtomically } from "../repo/stored.js";
import type { Snapshot } from "../repo/types.js";
import { type Baseline, staticsOf } from "./baseline.js";
import { patchBetween } from "./git-reads.js";
import { committedTasks, type Run, type Task } from "./progress.js";
import { renderFixReport } from "./report.js";

export interface FixResult extends AuditResult {
  /** Absent with `detectOnly`, and while a first audit waits for its host. */
  fix?: {
    /** The commit that the fixes start from. */
    base: string;
    commits: number;
    /** With `commit: false`, where the verified edits are. */
    patchFile?: string;
    /** What each suite and check said before any fix. */
    baseline: string[];
  };
}

/** Updates the ledger, and writes the report unless the run waits. */
export async function publishFix(run: Run, baseline: Baseline, stoppedBy: string | undefined): Promise<FixResult> {
  const { session, settings, progress, worktree } = run;
  const { folders, asker } = session;
  const stem = join(folders.state, `fix-${progress.branch.slice(fixBranchPrefix.length)}`);
  const hasFixes = progress.tip !== progress.base;
  const patchFile = hasFixes && settings.commit === false ? `${stem}.patch` : undefined;
  const branch = hasFixes && !patchFile ? progress.branch : undefined;
  const history = historyOf(session);
  const findings = rank(progress.tasks.map((task) => findingOf(run, task, patchFile)));
  const result: FixResult = {
    schemaVersion: 1,
    status: asker.isWaiting || run.gate ? "waiting" : stoppedBy ? "partial" : "complete",
    files: progress.audit?.files ?? filesOf(session.snapshot, history),
    usage: asker.usage,
    findings,
    gone: [],
    rejected: progress.audit?.rejected ?? [],
    checks: (await staticsOf(worktree.tip, baseline)).checks,
    run: describeRun(run, baseline, stoppedBy),
    ...(branch && { branch }),
    ...(run.gate && { gate: run.gate }),
    fix: { base: progress.base, commits: committedTasks(progress).length, patchFile, baseline: baseline.notes },
  };

  // Why a finding was passed over holds for this run only, so the ledger does not keep it.
  const kept = progress.tasks.map((task) => (isSettled(task) ? findingOf(run, task, patchFile) : task.finding));
  const ledger = new Map([...history.findings, ...kept].map((finding) => [finding.id, finding]));
  writeLedger(ledgerPath(folders.state), rank([...ledger.values()]));
  if (result.status === "waiting") return result;

  if (patchFile) writeFileSync(patchFile, await patchBetween(worktree.dir, progress.base, progress.tip));
  const published = { ...result, report: `${stem}.md` };
  writeAtomically(published.report, renderFixReport(published));
  if (result.status === "complete") clearExcept(memoDir(folders.cache), session.snapshot.id);
  return published;
}

/** The last audit may have been cut short, have had no agent, or be older than the code. */
export function gapsInLedger({
  session,
  settings,
  progress,
}: Pick<Run, "session" | "settings" | "progress">): string[] {
  if (progress.audit || settings.fromLedger || settings.ids?.length) return [];
  const { coverage } = historyOf(session);
  const sources = session.snapshot.files.filter(({ kind, inScope }) => kind === "source" && inScope);
  const unread = sources.filter(({ path, hash }) => coverage.get(path)?.hash !== hash).map(({ path }) => path);
  if (unread.length === 0) return [];
  return [
    `The findings are an earlier audit's, and no model has reviewed ${unread.length} of ${count(sources.length, "source file")} in their present state (${listSome(unread)}). Run \`redhanded audit\` with an agent to find the bugs there.`,
  ];
}

function isSettled({ ending }: Task): boolean {
  return ending !== undefined && ending.kind !== "left";
}

function findingOf({ progress, postponed }: Run, task: Task, patchFile: string | undefined): Finding {
  const { finding, ending, goal } = task;
  const notFixed = (why: string): string => `Not fixed: ${why.replace(/\.$/, "")}.`;
  if (!ending) return { ...finding, reason: notFixed(postponed.get(task) ?? "the run has not come to it yet") };
  switch (ending.kind) {
    case "fixed": {
      const how = { test: "Its test passes", diagnostic: "Its diagnostic is gone", docs: "Only docs change" }[goal];
      const where = patchFile ? "the patch file" : `commit ${ending.commit.slice(0, 7)}`;
      const reason = `Fixed ${ending.cured ? "by another finding's fix, " : ""}in ${where}. ${how}.`;
      return { ...finding, status: "fixed", reason, ...(!patchFile && { fixBranch: progress.branch }) };
    }
    case "waiting":
      return {
        ...finding,
        status: "fixed",
        reason: `Its fix already waits on ${ending.branch}.`,
        fixBranch: ending.branch,
      };
    case "gone":
      return { ...finding, status: "fixed", reason: ending.reason };
    case "quarantined":
      return { ...finding, status: "quarantined", reason: ending.reason };
    case "doubted":
      return { ...finding, status: "possible", reason: notFixed(ending.reason), proof: undefined, patch: undefined };
    case "left":
      return ["dismissed", "fixed"].includes(finding.status)
        ? finding
        : { ...finding, reason: notFixed(ending.reason) };
  }
}

/** What the earlier audits covered, since this run made none. */
function filesOf({ files, skipped }: Snapshot, { coverage }: History): FileOutcome[] {
  const reason = "fix worked from a ledger, and no audit here has had a model review this content";
  return [
    ...files
      .filter(({ inScope }) => inScope)
      .map(
        ({ path: file, hash }): FileOutcome =>
          coverage.get(file)?.hash === hash ? { file, outcome: "reviewed" } : { file, outcome: "unreviewed", reason },
      ),
    ...skipped.map(({ path: file, reason }): FileOutcome => ({ file, outcome: "skipped", reason })),
  ];
}

function describeRun({ session, settings, progress, worktree }: Run, baseline: Baseline, stoppedBy?: string): RunInfo {
  const { snapshot, repository, record, staff, config } = session;
  const { absent } = worktree.tip.snapshot;
  const audited = progress.audit?.run;
  const checked =
    "Each fix was checked alone and with its wave, in a sandboxed copy, test by test and diagnostic by diagnostic.";
  return {
    repository: repository.name,
    commit: progress.base,
    branch: snapshot.branch,
    dirty: snapshot.dirty,
    date: record.startedAt,
    scope: snapshot.scope,
    depth: config.depth ?? "standard",
    agent: describeStaff(staff),
    sandbox: worktree.tip.lab.sandbox.description,
    method: [
      ...(audited?.method ?? [`The findings came from ${settings.fromLedger ?? "the last audit"}.`]),
      `Each proof was run again on HEAD. ${checked}`,
      ...(settings.autonomous ? [`${count(progress.round, "round")} of fixing.`] : []),
    ],
    limitations: unique([
      ...(baseline.hasTests ? [] : [noTests]),
      ...gapsInLedger({ session, settings, progress }),
      ...(settings.sharedContext ? [sharedContextNote] : []),
      ...(absent.length > 0 ? [`The checks ran without the submodules: ${listSome(absent, 20)}.`] : []),
      ...(audited?.limitations.filter((line) => !line.includes("`redhanded fix`")) ?? []),
    ]),
    ...(stoppedBy && { stoppedBy }),
    version,
  };
}

const noTests =
  "The repository has no tests that pass here, so only small, local fixes were made. Beyond their own regression tests and the static checks, nothing else could be checked.";
