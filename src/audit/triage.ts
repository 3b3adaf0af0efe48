import { join } from "node:path";
import { UsageError } from "../contract/errors.js";
import type { Finding } from "../contract/finding.js";
import type { RunStatus } from "../contract/result.js";
import { addDismissal, asDismissed, readDismissals, underDismissal } from "../findings/dismissals.js";
import { underBranches } from "../findings/fixes.js";
import { loadHistory } from "../findings/history.js";
import { findById, ledgerPath, readLedger, writeLedger } from "../findings/ledger.js";
import { rank } from "../findings/rank.js";
import { foldersAt } from "../jobs/folders.js";
import { readGate } from "../jobs/gates.js";
import { Journal } from "../jobs/journal.js";
import { liveOwner } from "../jobs/lock.js";
import { loadRecord } from "../jobs/run-record.js";
import { maskFinding, maskSecrets } from "../report/secrets.js";

export interface RepositoryStatus {
  schemaVersion: 1;
  run?: {
    workflow: string;
    status: RunStatus | "running" | "interrupted";
    startedAt: string;
    jobs: number;
    waitingJobs: number;
    /** The gate at which it waits, until a person decides. */
    gate?: string;
  };
  findings: Finding[];
}

/** The latest run, and every finding on record, worst first. */
export async function status({ cwd }: { cwd?: string } = {}): Promise<RepositoryStatus> {
  const { repository, folders } = await foldersAt(cwd);
  const dismissals = new Map(readDismissals(repository.root).map((dismissal) => [dismissal.id, dismissal]));
  const ledger = await underBranches(repository, readLedger(ledgerPath(folders.state)));
  const findings = ledger.map((finding) => underDismissal(finding, dismissals.get(finding.id)));
  const record = loadRecord(folders);
  const journal = new Journal(folders.state);
  const awaited = record?.status === "waiting" ? (record.awaited ?? []) : [];
  const gate = record?.status === "waiting" && record.gate ? readGate(folders, record.gate) : undefined;
  const run: RepositoryStatus["run"] = record && {
    workflow: record.workflow,
    status: record.status === "running" && !liveOwner(join(folders.cache, "lock")) ? "interrupted" : record.status,
    startedAt: record.startedAt,
    jobs: record.spent.jobs,
    waitingJobs: awaited.filter((id) => journal.get(id)?.state === "pending").length,
    ...(gate && !gate.decision && { gate: gate.name }),
  };
  return { schemaVersion: 1, run, findings: rank(findings) };
}

/** Keeps a finding out of later reports and fixes, in a file that a team can commit. */
export async function dismiss(id: string, why: string, { cwd }: { cwd?: string } = {}): Promise<Finding> {
  if (!why.trim()) throw new UsageError("A dismissal needs a reason.", 'Give one with --why "…".');
  const { repository, folders } = await foldersAt(cwd);
  const ledger = readLedger(ledgerPath(folders.state));
  const finding = findById(ledger, id);
  // Its other symptoms would come back as findings of their own.
  const symptoms = new Set(finding.alsoAt?.map((place) => place.id));
  for (const known of loadHistory(folders.state, () => {}).known.filter((entry) => symptoms.has(entry.id))) {
    addDismissal(
      repository.root,
      { ...known, quote: maskSecrets(known.quote), title: maskSecrets(known.title) },
      why.trim(),
    );
  }
  const dismissed = asDismissed(finding, addDismissal(repository.root, maskFinding(finding), why.trim()));
  writeLedger(
    ledgerPath(folders.state),
    ledger.map((other) => (other === finding ? dismissed : other)),
  );
  return dismissed;
}
