import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { audit, historyOf, scopeOf } from "../audit/audit.js";
import { chooseSandbox } from "../audit/lab.js";
import { auditSnapshot } from "../audit/pipeline.js";
import { publishAudit } from "../audit/publish.js";
import type { Config } from "../contract/config.js";
import { UsageError } from "../contract/errors.js";
import type { Finding } from "../contract/finding.js";
import { defined, type RunHooks, runOptionsSchema, validate } from "../contract/options.js";
import type { AuditResult } from "../contract/result.js";
import { fixBranchPrefix } from "../findings/fixes.js";
import { findById, ledgerPath, readLedger } from "../findings/ledger.js";
import { type Session, withSession } from "../jobs/session.js";
import { loadUserConfig } from "../jobs/user-config.js";
import { loadConfig } from "../repo/config.js";
import { locateRepository } from "../repo/locate.js";
import { selfAndParents } from "../repo/paths.js";
import { takeSnapshot } from "../repo/snapshot.js";
import type { Repository } from "../repo/types.js";
import { takeBaseline } from "./baseline.js";
import { recoverCommits } from "./commits.js";
import { fixBranches, operationInProgress, requireHead, statusOf } from "./git-reads.js";
import { baselineFindings, tasksFor } from "./intake.js";
import { autonomousCaps, type FixOptions, type FixSettings, fixOptionsSchema } from "./options.js";
import { loadProgress, type Progress, type Run, saveProgress } from "./progress.js";
import { type FixResult, gapsInLedger, publishFix } from "./result.js";
import { fixInRounds } from "./rounds.js";
import { Worktree } from "./worktree.js";

/**
 * Fixes upheld findings on a new branch, one verified commit each, and never touches the user's branch, index or files.
 * Called again with the same options, it goes on where it stopped. Rejects with a `UsageError` for bad options or set-up.
 */
export async function fix({ onEvent, signal, confirm, ...options }: FixOptions = {}): Promise<FixResult> {
  const hooks = { onEvent, signal, confirm };
  const {
    targets = [],
    detectOnly,
    ...given
  } = validate(fixOptionsSchema, defined(options), "An option", "See `redhanded fix --help`.");
  const cwd = resolve(given.cwd ?? ".");
  const isPath = (target: string): boolean => existsSync(resolve(cwd, target)) || /[/\\.]/.test(target);
  const ids = targets.filter((target) => !isPath(target));
  if (detectOnly && (given.fromLedger || ids.length > 0))
    throw new UsageError("--detect-only audits afresh, so it takes no ids and no ledger.", "Name paths only.");
  if (!given.autonomous && (given.maxRounds ?? given.maxIdleRounds) !== undefined)
    throw new UsageError("Only --autonomous works in rounds.", "Add it, or leave out the limit on rounds.");
  if (detectOnly) return audit({ ...runOptionsSchema.strip().parse(given), env: given.env, paths: targets, ...hooks });
  if (given.autonomous && ids.length > 0)
    throw new UsageError(
      "--autonomous hunts for new bugs, so it cannot be held to ids.",
      "Name paths, or leave it out.",
    );

  const fromLedger = given.fromLedger && resolve(cwd, given.fromLedger);
  if (fromLedger && !statSync(fromLedger, { throwIfNoEntry: false })?.isFile())
    throw new UsageError(
      `--from-ledger names ${fromLedger}, which is not a file.`,
      "Name a findings.jsonl from an audit.",
    );
  const located = await locateRepository(targets.filter(isPath), cwd);
  const paths = ids.length > 0 && !targets.some(isPath) ? [] : located.paths;
  const head = await requireHead(located.repository, "fix");
  const operation = await operationInProgress(located.repository.root);
  if (operation) {
    throw new UsageError(
      `A ${operation} is in progress, so HEAD (${head.slice(0, 7)}) is not where your work stands.`,
      `Finish or abort the ${operation}, then run fix again.`,
    );
  }
  return runFix(located.repository, { ...given, cwd, paths, ids, fromLedger }, hooks, "start");
}

export async function runFix(
  repository: Repository,
  settings: FixSettings,
  hooks: RunHooks,
  mode: "start" | "resume",
): Promise<FixResult> {
  if (settings.env !== "container") await requireSandbox("fix", settings.unsandboxed);
  const config = withTimeCap(loadConfig(repository.root, hooks.onEvent), settings);
  const scope = scopeOf(repository, config, { paths: settings.paths });
  const request = { workflow: "fix", repository, config, options: settings, hooks, mode };
  return withSession({ ...request, takeSnapshot: (parent) => takeSnapshot(repository, scope, parent) }, (session) =>
    workflow(session, settings),
  );
}

export async function requireSandbox(command: string, unsandboxed: boolean | undefined): Promise<void> {
  const choice = await chooseSandbox(unsandboxed);
  if (!choice.sandbox)
    throw new UsageError(
      `${command} runs a model's code, and does so only in a sandbox. ${choice.reason}`,
      choice.remedy,
    );
}

async function workflow(session: Session, settings: FixSettings): Promise<FixResult> {
  const progress = loadProgress(session) ?? (await begin(session));
  let findings: Finding[] = [];
  if (!progress.baseline) {
    const audited = needsAudit(session, settings, progress) ? await auditFirst(session, settings, progress) : undefined;
    if (audited?.status === "waiting") return audited;
    findings = settings.fromLedger ? readLedger(settings.fromLedger) : historyOf(session).findings;
    for (const id of settings.ids ?? []) findById(findings, id);
    for (const message of gapsInLedger({ session, settings, progress }))
      session.emit({ type: "notice", level: "warning", message });
  }
  if (settings.commit !== false) await recoverCommits(session.repository.root, progress);

  return Worktree.at(session, progress.tip, async (worktree) => {
    const run: Run = { session, settings, progress, worktree, postponed: new Map() };
    if (!progress.baseline) {
      session.emit({ type: "stage", stage: "baseline" });
      const baseline = await takeBaseline(worktree.tip);
      progress.tasks = await tasksFor(run, [...findings, ...(await baselineFindings(run, baseline, findings))]);
      progress.baseline = baseline;
      saveProgress(run);
    }
    const stoppedBy = await fixInRounds(run, progress.baseline);
    return publishFix(run, progress.baseline, stoppedBy ?? progress.audit?.run.stoppedBy);
  });
}

async function begin({ repository, snapshot }: Session): Promise<Progress> {
  const base = snapshot.commit ?? (await requireHead(repository, "fix"));
  const taken = new Set((await fixBranches(repository.root)).map(({ name }) => name));
  const nameAt = (time: number): string =>
    fixBranchPrefix + new Date(time).toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  let time = Date.now();
  while (taken.has(nameAt(time))) time += 1000;
  const uncommitted = (await statusOf(repository.root)).map(({ path }) => path);
  return { base, tip: base, branch: nameAt(time), uncommitted, tasks: [], round: 1, fixesByRound: [0] };
}

/** True with no ledger, or with one that knows nothing of the paths that were named. */
function needsAudit(session: Session, { fromLedger, ids = [], paths = [] }: FixSettings, progress: Progress): boolean {
  if (fromLedger || ids.length > 0 || progress.audit) return false;
  if (!existsSync(ledgerPath(session.folders.state))) return true;
  const { findings, coverage } = historyOf(session);
  const seen = new Set([...coverage.keys(), ...findings.map(({ file }) => file)].flatMap(selfAndParents));
  return paths.some((path) => !seen.has(path));
}

/** Its report goes to the state folder, since `fix` writes nothing that git would show. */
async function auditFirst(
  session: Session,
  { paths, env, unsandboxed, sharedContext }: FixSettings,
  progress: Progress,
): Promise<AuditResult> {
  const audited = await auditSnapshot(
    session,
    session.snapshot,
    { paths, env, unsandboxed, sharedContext },
    historyOf(session),
  );
  const result = await publishAudit(session, audited, {
    path: join(session.folders.state, "BUG_REPORT.md"),
    format: "markdown",
  });
  if (result.status === "waiting") return result;
  progress.audit = { files: result.files, rejected: result.rejected, run: result.run };
  saveProgress({ session, progress });
  return result;
}

function withTimeCap(config: Config, { autonomous }: FixSettings): Config {
  if (!autonomous) return config;
  // A repository may lower the cap, and only its user may raise it.
  const cap = loadUserConfig().limits.maxMinutes ?? autonomousCaps.maxMinutes;
  return { ...config, limits: { ...config.limits, maxMinutes: Math.min(cap, config.limits.maxMinutes ?? cap) } };
}
