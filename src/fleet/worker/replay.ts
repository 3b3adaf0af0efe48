import { join } from "node:path";
import type { z } from "zod";
import type { Agent, JobContext } from "../../agents/types.js";
import { scopeOf } from "../../audit/audit.js";
import type { AuditSettings } from "../../audit/options.js";
import { auditSnapshot } from "../../audit/pipeline.js";
import type { Config } from "../../contract/config.js";
import type { Job } from "../../contract/job.js";
import type { AuditResult } from "../../contract/result.js";
import { type History, withoutForgotten } from "../../findings/history.js";
import { Asker, type AskerSetup, type Outcome, type Question, type Subject } from "../../jobs/asker.js";
import { Budget, nothingSpent, type Reserve } from "../../jobs/budget.js";
import { type Folders, foldersOf } from "../../jobs/folders.js";
import { postJob } from "../../jobs/host.js";
import { type Entry, Journal } from "../../jobs/journal.js";
import { loadRecord, loadSnapshot, type RunRecord, saveRecord, snapshotsDir } from "../../jobs/run-record.js";
import type { Session } from "../../jobs/session.js";
import type { Staff } from "../../jobs/staff.js";
import { loadUserConfig } from "../../jobs/user-config.js";
import { loadConfig } from "../../repo/config.js";
import { takeSnapshot } from "../../repo/snapshot.js";
import { readStored, writeStored } from "../../repo/stored.js";
import type { Repository, Snapshot } from "../../repo/types.js";
import { maskResult } from "../../report/secrets.js";
import type { Allowance } from "../messages.js";
import { staffFor } from "./crew.js";
import { hide, type Secrets, seal, secretsOf, unsealer } from "./seal.js";

/** What the audits of a repository have learnt so far, sealed. */
export interface Memory {
  /** The number of the audit that it belongs to. */
  run: number;
  entries: Entry[];
  history: Omit<History, "coverage"> & { coverage: [string, { hash: string; run: number }][] };
}

export interface ReplayTask {
  repository: Repository;
  settings: AuditSettings;
  startedAt: string;
  allowance: Allowance;
  memory: Memory;
}

export type Replayed =
  | { kind: "waiting"; posted: { entry: Entry; reserve?: Reserve }[]; toolServer: JobContext["toolServer"] }
  /** The result is masked. */
  | { kind: "ended"; result: AuditResult; memory: Memory };

/**
 * Runs the ordinary audit against the answers so far. Jobs that it lacks are posted on this machine's disk, as for a
 * host. The same task posts the same jobs on any worker, which is why no prompt has to travel.
 */
export async function replay({ repository, settings, startedAt, allowance, memory }: ReplayTask): Promise<Replayed> {
  const folders = await foldersOf(repository);
  const config = loadConfig(repository.root);
  const snapshot = await snapshotOf(repository, config, folders);
  const secrets = keptSecrets(folders) ?? keepSecrets(folders, secretsOf(snapshot));
  const unseal = unsealer(secrets);
  const entries = memory.entries.map(unseal).flatMap(({ value, isWhole }) => (isWhole ? [value] : []));
  const earlier = unseal(memory.history).value;

  // A job's tool server finds the snapshot through this record.
  const record: RunRecord = {
    number: memory.run,
    workflow: "audit",
    options: settings,
    status: "running",
    startedAt,
    snapshot: snapshot.id,
    desk: snapshot.id,
    spent: nothingSpent,
  };
  const shared = {
    staff: await staffFor(settings),
    journal: new Journal(folders.state, entries),
    budget: new Share(allowance),
    concurrency: 1,
    emit: () => {},
    signal: new AbortController().signal,
    save: () => {},
  };
  const asker = new Poster(shared, record.number, folders);
  const session: Session = { ...shared, repository, folders, config, user: loadUserConfig(), record, snapshot, asker };
  const audited = await auditSnapshot(session, snapshot, settings, { ...earlier, coverage: new Map(earlier.coverage) });
  saveRecord(folders, record);

  if (audited.result.status === "waiting") {
    const pending = shared.journal.entries().filter(({ state }) => state === "pending");
    const posted = pending.map((entry) => ({ entry, reserve: asker.reserves.get(entry.id) }));
    return { kind: "waiting", posted, toolServer: asker.toolServer };
  }
  const { findings, known, coverage } = audited.history;
  const history = seal({ findings, known: withoutForgotten(known, memory.run), coverage: [...coverage] }, secrets);
  return {
    kind: "ended",
    result: hide(maskResult(audited.result), secrets),
    memory: { run: memory.run, entries: stillUseful(memory.entries, snapshot), history },
  };
}

/** The repository's secrets, once a replay on this machine has looked for them. */
export function keptSecrets({ cache }: Folders): Secrets | undefined {
  return readStored<{ secrets: Secrets }>(join(cache, "secrets.json"), 1)?.secrets;
}

function keepSecrets({ cache }: Folders, secrets: Secrets): Secrets {
  writeStored(join(cache, "secrets.json"), 1, { secrets });
  return secrets;
}

/** The checkout never changes, so it is copied once. */
async function snapshotOf(repository: Repository, config: Config, folders: Folders): Promise<Snapshot> {
  const last = loadRecord(folders);
  const kept = last && loadSnapshot(folders, last.snapshot);
  return kept ?? takeSnapshot(repository, scopeOf(repository, config, {}), snapshotsDir(folders));
}

/** The next audit tries failed jobs again, and has no use for an answer whose every file has changed. */
function stillUseful(entries: Entry[], { files }: Snapshot): Entry[] {
  const hashes = new Set(files.map(({ hash }) => hash));
  return entries.filter(({ state, files }) => {
    const covered = Object.values(files);
    return state === "answered" && (covered.length === 0 || covered.some((hash) => hashes.has(hash)));
  });
}

/** The fleet's budget as it stood when the round began. */
class Share extends Budget {
  constructor(private readonly allowance: Allowance) {
    super(allowance.limits, allowance.spent, () => 0);
  }

  override refusal(reserve?: Reserve): string | undefined {
    return this.allowance.halt ?? super.refusal(reserve);
  }
}

/** Posts every job as if for a host, in the words that its real agent would get. */
class Poster extends Asker {
  readonly reserves = new Map<string, Reserve | undefined>();
  toolServer: JobContext["toolServer"];
  readonly #staff: Staff;

  constructor(setup: Omit<AskerSetup, "run" | "post">, run: number, folders: Folders) {
    const agentFor = (role: string): Agent | undefined => asHost(setup.staff.agentFor(role));
    const post = (job: Job): void => postJob(folders, job);
    super({ ...setup, staff: { ...setup.staff, agentFor }, run, post });
    this.#staff = setup.staff;
  }

  override async ask<S extends Subject, Schema extends z.ZodObject>(
    question: Question<S, Schema>,
  ): Promise<Map<string, Outcome<z.output<Schema>>>> {
    const { desk, role, reserve } = question;
    const describe = (host: Agent): string => desk.describe(this.#staff.agentFor(role.name) ?? host);
    const outcomes = await super.ask({ ...question, desk: { ...desk, describe } });
    for (const outcome of outcomes.values()) if (outcome.kind === "waiting") this.reserves.set(outcome.job, reserve);
    this.toolServer = desk.toolServer;
    return outcomes;
  }
}

/** Its real name moves into its model's, so that job ids still depend on it. */
function asHost(agent: Agent | undefined): Agent | undefined {
  return agent && { ...agent, name: "host", model: (tier) => `${agent.name} ${agent.model(tier) ?? ""}` };
}
