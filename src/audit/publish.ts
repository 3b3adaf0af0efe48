import { existsSync, readFileSync, statSync } from "node:fs";
import { extname, join, resolve } from "node:path";
import type { Config } from "../contract/config.js";
import { configFile } from "../contract/config.js";
import { UsageError } from "../contract/errors.js";
import type { AuditResult, ReportFormat } from "../contract/result.js";
import { count, listSome } from "../contract/words.js";
import { saveHistory } from "../findings/history.js";
import { ledgerPath, writeLedger } from "../findings/ledger.js";
import { clearExcept } from "../jobs/run-record.js";
import type { Session } from "../jobs/session.js";
import { changedSince } from "../repo/history.js";
import { writeAtomically } from "../repo/stored.js";
import { defaultReportPath, renderReport } from "../report/index.js";
import { inline } from "../report/markdown/escape.js";
import { renderInventory, renderStaticAnalysis } from "../report/markdown/state.js";
import { maskResult } from "../report/secrets.js";
import { memoDir } from "./memo.js";
import type { AuditSettings } from "./options.js";
import type { Audited } from "./pipeline.js";
import { Source } from "./source.js";

const formatByExtension: Record<string, ReportFormat> = { ".json": "json", ".sarif": "sarif", ".html": "html" };

export interface ReportTarget {
  /** Absolute. */
  path: string;
  format: ReportFormat;
}

/** Where the report will go. Checked before anything is spent. */
export function reportTarget(
  root: string,
  config: Config,
  { out, format: asked, cwd = "." }: AuditSettings,
): ReportTarget {
  const format = asked ?? formatByExtension[extname(out ?? "")] ?? "markdown";
  const configured = out === undefined && format === "markdown" ? config.report : undefined;
  const path = out ? resolve(cwd, out) : join(root, configured ?? defaultReportPath(format));
  if (!existsSync(path)) return { path, format };
  if (!statSync(path).isFile())
    throw new UsageError(`The report's path, ${path}, is not a file.`, "Name a file with --out.");
  if (configured && !/^# Bug Report/i.test(readFileSync(path, "utf8"))) {
    throw new UsageError(
      `"report" in ${configFile} names ${configured}, which holds something else.`,
      "Name another file, or delete that one.",
    );
  }
  return { path, format };
}

/** Writes the report and the files of `.bugaudit/`. A run that waits for its host only notes its progress. */
export async function publishAudit(
  session: Session,
  { result, history }: Audited,
  target: ReportTarget,
): Promise<AuditResult> {
  const { folders, snapshot, record } = session;
  const masked = maskResult(result);
  writeAtomically(join(folders.state, "notes.md"), renderNotes(masked, record.number));
  writeAtomically(join(folders.state, "inventory.md"), renderInventory(masked.files));
  writeAtomically(join(folders.state, "static-analysis.md"), renderStaticAnalysis(masked.checks));
  if (result.status === "waiting") return result;

  session.emit({ type: "stage", stage: "report" });
  writeLedger(ledgerPath(folders.state), history.findings);
  saveHistory(folders.state, history, record.number);
  clearExcept(memoDir(folders.cache), snapshot.id);

  const limitations = [...(await driftSince(session)), ...result.run.limitations];
  const published = { ...result, run: { ...result.run, limitations }, report: target.path };
  const source = new Source(snapshot);
  writeAtomically(
    target.path,
    await renderReport(target.format, published, { readSource: (file) => source.text(file) || undefined }),
  );
  return published;
}

async function driftSince({ snapshot, emit }: Session): Promise<string[]> {
  const { files, headMoved } = await changedSince(snapshot);
  const changes = [
    headMoved && "HEAD moved",
    files.length > 0 && `${count(files.length, "file")} changed (${listSome(files)})`,
  ].filter(Boolean);
  if (changes.length === 0) return [];
  const message = `During the run, ${changes.join(" and ")}. Findings refer to the content as it was when the run began.`;
  emit({ type: "notice", level: "warning", message });
  return [message];
}

function renderNotes({ status, run, usage, files, findings, rejected }: AuditResult, number: number): string {
  const reviewed = files.filter(({ outcome }) => outcome === "reviewed").length;
  const notes = [
    `Status: ${status}${run.stoppedBy ? ` (${run.stoppedBy})` : ""}`,
    `Started ${run.date}, on ${run.scope}, with the agent ${run.agent.name}`,
    `${count(usage.jobs, "job")} asked and ${usage.cachedJobs} reused; ${reviewed} of ${count(files.length, "file")} reviewed; ${count(findings.length, "finding")}`,
    ...run.method,
    ...run.limitations,
    ...rejected.map(
      ({ job, reason, title = "an item", file }) =>
        `Rejected from job ${job}: ${title}${file ? ` (${file})` : ""}: ${reason}`,
    ),
  ];
  return `# Run ${number}\n\n${notes.map((note) => `- ${inline(note)}\n`).join("")}`;
}
