import pLimit, { type LimitFunction } from "p-limit";
import type { z } from "zod";
import type { Agent, JobContext } from "../agents/types.js";
import { UsageError } from "../contract/errors.js";
import type { Emit } from "../contract/events.js";
import { hashOf } from "../contract/hash.js";
import type { Job, Spend, Tier, Usage } from "../contract/job.js";
import { unique } from "../contract/lists.js";
import type { PlannedJob, Rejection } from "../contract/result.js";
import { type Settled, settle } from "./attempts.js";
import { addSpend, type Budget, type Reserve } from "./budget.js";
import type { Entry, Journal } from "./journal.js";
import { assemblePrompt, bullets, estimateTokens, section } from "./prompt.js";
import { jsonSchemaOf, type Role, readAnswer, readPrompt } from "./role.js";
import type { Staff } from "./staff.js";

/** So many failures in a row mean that the agent is broken, not the jobs. */
const mostFailuresInARow = 8;

/** Something to ask about. Its key hashes all of it that an answer depends on, and never an absolute path. */
export interface Subject {
  key: string;
}

export interface Question<S extends Subject, Schema extends z.ZodObject> {
  role: Role<Schema>;
  /** Instructions for this pass, after the role's own. */
  brief?: string;
  /** Anything else that would change the answer: a round, an attempt. */
  options?: unknown;
  tier?: Tier;
  /** Most important first. */
  subjects: S[];
  /** Packs the subjects that have no answer yet into jobs. By default each is a job. */
  pack?(subjects: S[]): S[][];
  draft(batch: S[]): Draft;
  desk: Desk;
  reserve?: Reserve;
  /** Answers from this run or earlier are asked again, and used only if the budget does not reach that far. */
  staleUpTo?: number;
}

export interface Draft {
  label: string;
  /** The hash of each file that the job covers. */
  files: Record<string, string>;
  findings?: Job["findings"];
  /** Left out of the job where its agent cannot see them. The subjects' keys must cover their content. */
  images?: string[];
  sections: string[];
}

/** Where a model works: the code that it can read, and its tools. */
export interface Desk extends Omit<JobContext, "signal"> {
  cwd: string;
  /** Tells this agent how to use the desk. It may hold absolute paths, so it is no part of a job's id. */
  describe(agent: Agent): string;
}

export interface Answered<Answer> {
  kind: "answered";
  job: string;
  answer: Answer;
  files: Entry["files"];
  run: number;
}

export type Outcome<Answer> =
  | Answered<Answer>
  | { kind: "waiting"; job: string }
  | { kind: "failed"; job: string; reason: string }
  | { kind: "not-asked"; job?: string; reason: string };

export interface AskerSetup {
  staff: Staff;
  journal: Journal;
  budget: Budget;
  run: number;
  concurrency: number;
  emit: Emit;
  signal: AbortSignal;
  /** Only record in `planned` what would be asked. */
  dryRun?: boolean;
  /** Puts a job where the host will find it. */
  post(job: Job): void;
  /** Called after the budget has changed. */
  save(): void;
}

/** A question, with what all its jobs share. */
interface Prepared<S extends Subject = Subject> extends Question<S, z.ZodObject> {
  basis: string;
  instructions: string;
  schema: object;
}

/** The one way to a model. A workflow cannot tell a fresh answer from one in the journal. */
export class Asker {
  readonly planned: PlannedJob[] = [];
  /** The ids of the jobs that this replay needs the host to answer. */
  readonly awaited = new Set<string>();
  readonly #setAside = new Map<string, Rejection[]>();
  readonly #reused = new Set<string>();
  readonly #isSound = new WeakMap<Entry, boolean>();
  readonly #limit: LimitFunction;
  #halt?: string;
  #failuresInARow = 0;
  #hasAnswer = false;

  constructor(private readonly setup: AskerSetup) {
    this.#limit = pLimit(setup.concurrency);
  }

  /** True once any job waits for the host. The workflow should return at the next step that needs its answer. */
  get isWaiting(): boolean {
    return this.awaited.size > 0;
  }

  /** Malformed items in the answers that were used. */
  get setAside(): Rejection[] {
    return [...this.#setAside.values()].flat();
  }

  get usage(): Usage {
    const { jobs, inputTokens, outputTokens, costUsd } = this.setup.budget.spent;
    return { jobs, cachedJobs: this.#reused.size, inputTokens, outputTokens, costUsd };
  }

  /** The subjects that `ask` would have to issue jobs for. */
  unanswered<S extends Subject, Schema extends z.ZodObject>(question: Question<S, Schema>): S[] {
    return this.#open(this.#prepare(question));
  }

  /** Gives every subject an outcome, by its key. Subjects that shared a job share one outcome object. */
  async ask<S extends Subject, Schema extends z.ZodObject>(
    question: Question<S, Schema>,
  ): Promise<Map<string, Outcome<z.output<Schema>>>> {
    const prepared = this.#prepare(question);
    const open = this.#open(prepared);
    const batches = open.length === 0 ? [] : (question.pack?.(open) ?? open.map((subject) => [subject]));
    if (batches.length > 0) this.setup.emit({ type: "queued", role: question.role.name, jobs: batches.length });

    const unasked = new Map<string, Outcome<never>>();
    // Settled, not raced: after an error or an abort, every child process has stopped before this throws.
    const issued = await Promise.allSettled(
      batches.map(async (batch) => {
        const refusal = await this.#limit(() => this.#issue(prepared, batch));
        if (refusal) for (const { key } of batch) unasked.set(key, refusal);
      }),
    );
    this.setup.signal.throwIfAborted();
    for (const result of issued) if (result.status === "rejected") throw result.reason;
    if (batches.length > 0) this.setup.save();

    const byJob = new Map<string, Outcome<z.output<Schema>>>();
    const outcomeOf = ({ key }: S): Outcome<z.output<Schema>> => {
      const entry = this.#current(prepared, key);
      if (!entry) return unasked.get(key) ?? { kind: "not-asked", reason: "it was packed into no job" };
      const outcome = byJob.get(entry.id) ?? this.#read(question.role, entry);
      byJob.set(entry.id, outcome);
      return outcome;
    };
    return new Map(question.subjects.map((subject) => [subject.key, outcomeOf(subject)]));
  }

  #prepare<S extends Subject>(question: Question<S, z.ZodObject>): Prepared<S> {
    const { role, brief, options, tier = role.tier } = question;
    const agent = this.setup.staff.agentFor(role.name);
    const [instructions, schema] = [readPrompt(...role.instructions), jsonSchemaOf(role)];
    const prompt = [instructions, brief, schema];
    const basis = hashOf(role.name, prompt, options, tier, agent?.name, agent?.model(tier), agent?.effort);
    return { ...question, basis, instructions, schema };
  }

  #open<S extends Subject>(question: Prepared<S>): S[] {
    return question.subjects.filter(({ key }) => !this.#current(question, key, question.staleUpTo));
  }

  /** An answer that is sound and fresh enough, or this run's own job in whatever state. */
  #current({ role, basis }: Pick<Prepared, "role" | "basis">, key: string, staleUpTo = 0): Entry | undefined {
    return this.setup.journal
      .covering(basis, key)
      .find((entry) => entry.run === this.setup.run || (entry.run > staleUpTo && this.#hasSoundAnswer(role, entry)));
  }

  #hasSoundAnswer(role: Role, entry: Entry): boolean {
    if (entry.state !== "answered") return false;
    const isSound = this.#isSound.get(entry) ?? readAnswer(role, entry.answer).kind === "valid";
    this.#isSound.set(entry, isSound);
    return isSound;
  }

  #read<Schema extends z.ZodObject>(role: Role<Schema>, entry: Entry): Outcome<z.output<Schema>> {
    const { id: job, files, run } = entry;
    if (entry.state === "pending") {
      this.awaited.add(job);
      return { kind: "waiting", job };
    }
    if (entry.state === "failed") return { kind: "failed", job, reason: entry.reason };
    const reading = readAnswer(role, entry.answer);
    if (reading.kind === "invalid")
      return { kind: "failed", job, reason: `its stored answer is damaged (${reading.reason})` };

    if (run !== this.setup.run) this.#reused.add(job);
    this.#setAside.set(
      job,
      reading.setAside.map(({ item, reason }) => ({ job, reason: `malformed (${reason})`, ...namesIn(item) })),
    );
    return { kind: "answered", job, answer: reading.answer, files, run };
  }

  /** Leaves an entry in the journal, or says why not. */
  async #issue<S extends Subject>(question: Prepared<S>, batch: S[]): Promise<Outcome<never> | undefined> {
    const { staff, journal, budget, run, signal, dryRun } = this.setup;
    const { role, basis } = question;
    signal.throwIfAborted();
    const agent = staff.agentFor(role.name);
    const refusal = dryRun ? undefined : (this.#halt ?? budget.refusal(question.reserve));
    if (refusal) return { kind: "not-asked", reason: refusal };

    const subjects = batch.map(({ key }) => key);
    const superseded = subjects.flatMap((key) => this.#current(question, key)?.id ?? []);
    const id = hashOf(basis, subjects.toSorted(), unique(superseded).sort()).slice(0, 16);
    if (dryRun) {
      const draft = question.draft(batch);
      const { files, prompt } = jobOf(id, question, draft, agent);
      this.planned.push({ role: role.name, label: draft.label, files, estimatedTokens: estimateTokens(prompt.length) });
      return { kind: "not-asked", job: id, reason: "this is a dry run" };
    }
    if (!agent) return { kind: "not-asked", job: id, reason: "no agent was chosen" };

    const draft = question.draft(batch);
    const job = jobOf(id, question, draft, agent);
    const entry: Entry = { id, role: role.name, basis, subjects, files: draft.files, run, state: "pending" };
    if (agent.name === "host") {
      this.setup.post(job);
      journal.put(entry);
      budget.startJob();
      budget.endJob(undefined, true);
      return undefined;
    }
    try {
      return this.#takeStock(await this.#pay(job, { agent, role, desk: question.desk, label: draft.label }, entry));
    } catch (error) {
      this.#halt ??= "the run was stopped by an error";
      throw error;
    }
  }

  /** Has the agent answer, and keeps both the answer and what it cost. */
  async #pay(
    job: Job,
    { agent, role, desk, label }: { agent: Agent; role: Role; desk: Desk; label: string },
    entry: Entry,
  ): Promise<Settled> {
    const { journal, budget, emit, signal, save } = this.setup;
    const context = { signal, tools: desk.tools, toolServer: desk.toolServer };
    const named = { id: job.id, role: role.name, label };
    let spend: Spend | undefined;
    const onSpend = (more: Spend | undefined): void => {
      spend = addSpend(spend, more);
    };
    let settled: Settled | undefined;
    budget.startJob();
    try {
      settled = await journal.withRoom(async (room) => {
        emit({ type: "job-started", ...named });
        const started = performance.now();
        const ending = await settle(job, { agent, role, context, journal, emit, onSpend });
        const paid = { ...entry, spend, durationMs: Math.round(performance.now() - started) };
        if (ending.kind === "answered") journal.put({ ...paid, state: "answered", answer: ending.answer }, room);
        if (ending.kind === "failed") journal.put({ ...paid, state: "failed", reason: ending.reason }, room);
        return ending;
      });
    } finally {
      budget.endJob(spend, settled?.kind === "answered" || settled?.kind === "failed");
      save();
    }
    const failure = settled.kind === "answered" ? undefined : settled.reason;
    emit({ type: "job-ended", ...named, failure, usage: this.usage });
    return settled;
  }

  /** Halts the run when no further job could be answered. */
  #takeStock(settled: Settled): Outcome<never> | undefined {
    if (settled.kind === "answered") {
      this.#hasAnswer = true;
      this.#failuresInARow = 0;
      return undefined;
    }
    if (settled.kind === "failed") {
      this.#failuresInARow += 1;
      if (this.#failuresInARow >= mostFailuresInARow) {
        this.#halt ??= `${mostFailuresInARow} jobs failed in a row, the last because ${settled.reason}`;
      }
      return undefined;
    }
    this.#halt = settled.kind === "exhausted" ? settled.reason : `${settled.reason} ${settled.remedy}`;
    if (settled.kind === "misconfigured" && !this.#hasAnswer) throw new UsageError(settled.reason, settled.remedy);
    return { kind: "not-asked", reason: this.#halt };
  }
}

function jobOf<S extends Subject>(id: string, question: Prepared<S>, draft: Draft, agent: Agent | undefined): Job {
  const { role, tier = role.tier, instructions, brief = "", schema, desk } = question;
  const { files, findings = [], sections } = draft;
  const images = (agent?.seesImages && draft.images) || [];
  const parts = [instructions, brief, agent ? desk.describe(agent) : "", ...sections, imagesSection(images)];
  return {
    id,
    role: role.name,
    tier,
    prompt: assemblePrompt(parts, schema),
    schema,
    cwd: desk.cwd,
    files: Object.keys(files),
    findings: findings.map(({ id, file, startLine, endLine, title }) => ({ id, file, startLine, endLine, title })),
    ...(images.length > 0 && { images }),
  };
}

function imagesSection(images: string[]): string {
  const lead = "If these are not attached, in this order, open each file with a tool that shows you images.";
  return section("Images", images.length > 0 && lead, bullets(images));
}

function namesIn(item: unknown): Pick<Rejection, "title" | "file"> {
  const { title, id, file } = (item ?? {}) as Record<string, unknown>;
  const text = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
  return { title: text(title) ?? text(id), file: text(file) };
}

/** Why a subject has no answer, in words. */
export function whyUnanswered(outcome: Exclude<Outcome<unknown>, { kind: "answered" }> | undefined): string {
  if (!outcome) return "it was not asked";
  if (outcome.kind === "waiting") return "its job waits for the host's answer";
  return outcome.kind === "failed" ? `its job failed: ${outcome.reason}` : outcome.reason;
}
