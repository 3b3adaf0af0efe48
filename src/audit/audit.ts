import { relative, resolve } from "node:path";
import type { Config } from "../contract/config.js";
import { defined, type RunHooks, validate } from "../contract/options.js";
import { type AuditResult, reportFormats } from "../contract/result.js";
import { dismissalsFile } from "../findings/dismissals.js";
import { type History, loadHistory } from "../findings/history.js";
import { type Session, withSession } from "../jobs/session.js";
import { loadConfig } from "../repo/config.js";
import { locateRepository } from "../repo/locate.js";
import { safeRelativePath } from "../repo/paths.js";
import { takeSnapshot } from "../repo/snapshot.js";
import type { Repository, Scope } from "../repo/types.js";
import { defaultReportPath } from "../report/index.js";
import { type AuditOptions, type AuditSettings, auditOptionsSchema, issueText } from "./options.js";
import { auditSnapshot } from "./pipeline.js";
import { publishAudit, reportTarget } from "./publish.js";

/**
 * Audits a repository and writes its report. Called again with the same options, it goes on where it stopped.
 * Rejects with a `UsageError` for bad options, config or set-up; a limit or a failed job gives a `partial` result.
 */
export async function audit({ onEvent, signal, confirm, ...options }: AuditOptions = {}): Promise<AuditResult> {
  const given = validate(auditOptionsSchema, defined(options), "An option", "See `redhanded audit --help`.");
  const cwd = resolve(given.cwd ?? ".");
  const { repository, paths } = await locateRepository(given.paths ?? [], cwd, { mustExist: !given.branch });
  const settings = { ...given, cwd, paths, issue: given.issue && issueText(given.issue, cwd) };
  return runAudit(repository, settings, { onEvent, signal, confirm }, given.dryRun ? "dry-run" : "start");
}

/** `settings` are resolved: paths are relative to the repository, and the issue is text. */
export function runAudit(
  repository: Repository,
  settings: AuditSettings,
  hooks: RunHooks,
  mode: "start" | "resume" | "dry-run",
): Promise<AuditResult> {
  const config = loadConfig(repository.root, hooks.onEvent);
  const target = reportTarget(repository.root, config, settings);
  const scope = scopeOf(repository, config, settings, target.path);
  const request = { workflow: "audit", repository, config, options: settings, hooks, mode };
  return withSession(
    { ...request, takeSnapshot: (parent) => takeSnapshot(repository, scope, parent) },
    async (session) => {
      const audited = await auditSnapshot(session, session.snapshot, settings, historyOf(session));
      return mode === "dry-run" ? audited.result : publishAudit(session, audited, target);
    },
  );
}

export function scopeOf(
  { root }: Repository,
  config: Config,
  { paths = [], branch, base }: AuditSettings,
  report?: string,
): Scope {
  const reports = [
    config.report,
    report && safeRelativePath(relative(root, report)),
    ...reportFormats.map(defaultReportPath),
  ];
  const outputs = [dismissalsFile, ...reports.flatMap((path) => path || [])];
  return { paths, branch, base, exclude: config.exclude, tier1: config.tier1, outputs };
}

/** A damaged line of the ledger is left out with a warning: the journal still has what it came from. */
export function historyOf({ folders, emit }: Session): History {
  return loadHistory(folders.state, (message) => emit({ type: "notice", level: "warning", message }));
}
