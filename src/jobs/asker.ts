import pLimit, { type LimitFunction } from "p-limit";
import type { z } from "zod";
import type { Agent, JobContext } from "../agents/types.js";
import { UsageError } from "../contract/errors.js";
import type { Emit } from "../contract/events.js";
import { hashOf } from "../contract/hash.js";
import type { Job, Tier, Usage } from "../contract/job.js";
import { unique } from "../contract/lists.js";
import type { PlannedJob, Rejection } from "../contract/result.js";
import { type Settled, settle } from "./attempts.js";
import type { Budget, Reserve } from "./budget.js";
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
  /** Called when the budget has changed. */
  save(): void;
}

/** The one way to a model. A workflow cannot tell a fresh answer from one in the journal. */
export class Asker {
  readonly planned: PlannedJob[] = [];
  /** The ids of the jobs that this replay needs the host to answer. */
  readonly awaited = new Set<string>();
  readonly #setAside = new Map<string, Rejection[]>();
  readonly #reused = new Set<string>();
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
    const basis = this.#basisOf(question);
    return question.subjects.filter(({ key }) => !this.#current(basis, key, question.staleUpTo));
  }

  /** Gives every subject an outcome, by its key. Subjects that shared a job share one outcome object. */
  async ask<S extends Subject, Schema extends z.ZodObject>(
    question: Question<S, Schema>,
  ): Promise<Map<string, Outcome<z.output<Schema>>>> {
    const basis = this.#basisOf(question);
    const open = this.unanswered(question);
    const batches = open.length === 0 ? [] : (question.pack?.(open) ?? open.map((subject) => [subject]));
    if (batches.length > 0) this.setup.emit({ type: "queued", role: question.role.name, jobs: batches.length });

    const unasked = new Map<string, Outcome<never>>();
    // Settled, not raced: after an error or an abort, every child process has stopped before this throws.
    const issued = await Promise.allSettled(
      batches.map(async (batch) => {
        const refusal = await this.#limit(() => this.#issue(question, basis, batch));
        if (refusal) for (const { key } of batch) unasked.set(key, refusal);
      }),
    );
    this.setup.signal.throwIfAborted();
    for (const result of issued) if (result.status === "rejected") throw result.reason;

    const byJob = new Map<string, Outcome<z.output<Schema>>>();
    const outcomeOf = ({ key }: S): Outcome<z.output<Schema>> => {
      const entry = this.#current(basis, key);
      if (!entry) return unasked.get(key) ?? { kind: "not-asked", reason: "it was packed into no job" };
      const outcome = byJob.get(entry.id) ?? this.#read(question.role, entry);
      byJob.set(entry.id, outcome);
      return outcome;
    };
    return new Map(question.subjects.map((subject) => [subject.key, outcomeOf(subject)]));
  }

  #basisOf({
    role,
    brief,
    options,
    tier = role.tier,
  }: Pick<Question<Subject, z.ZodObject>, "role" | "brief" | "options" | "tier">): string {
    const agent = this.setup.staff.agentFor(role.name);
    const prompt = [readPrompt(...role.instructions), brief, jsonSchemaOf(role)];
    return hashOf(role.name, prompt, options, tier, agent?.name, agent?.model(tier), agent?.effort);
  }

  /** An answer that is fresh enough, or this run's own job in whatever state. */
  #current(basis: string, key: string, staleUpTo = 0): Entry | undefined {
    return this.setup.journal
      .covering(basis, key)
      .find((entry) => entry.run === this.setup.run || (entry.state === "answered" && entry.run > staleUpTo));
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
  async #issue<S extends Subject, Schema extends z.ZodObject>(
    question: Question<S, Schema>,
    basis: string,
    batch: S[],
  ): Promise<Outcome<never> | undefined> {
    const { staff, journal, budget, run, emit, signal, dryRun } = this.setup;
    const { role, desk } = question;
    signal.throwIfAborted();
    const agent = staff.agentFor(role.name);
    const refusal = dryRun ? undefined : (this.#halt ?? budget.refusal(question.reserve));
    if (refusal) return { kind: "not-asked", reason: refusal };

    const subjects = batch.map(({ key }) => key);
    const superseded = subjects.flatMap((key) => this.#current(basis, key)?.id ?? []);
    const id = hashOf(basis, subjects.toSorted(), unique(superseded).sort()).slice(0, 16);
    const { label, files, findings = [], sections, images: offered = [] } = question.draft(batch);
    const images = agent?.seesImages ? offered : [];
    const schema = jsonSchemaOf(role);
    const parts = [
      readPrompt(...role.instructions),
      question.brief ?? "",
      agent ? desk.describe(agent) : "",
      ...sections,
      imagesSection(images),
    ];
    const job: Job = {
      id,
      role: role.name,
      tier: question.tier ?? role.tier,
      prompt: assemblePrompt(parts, schema),
      schema,
      cwd: desk.cwd,
      files: Object.keys(files),
      findings: findings.map(({ id, file, startLine, endLine, title }) => ({ id, file, startLine, endLine, title })),
      ...(images.length > 0 && { images }),
    };
    if (dryRun)
      this.planned.push({
        role: role.name,
        label,
        files: job.files,
        estimatedTokens: estimateTokens(job.prompt.length),
      });
    if (dryRun || !agent)
      return { kind: "not-asked", job: id, reason: dryRun ? "this is a dry run" : "no agent was chosen" };

    const entry = { id, role: role.name, basis, subjects, files, run };
    budget.startJob();
    if (agent.name === "host") {
      this.setup.post(job);
      journal.put({ ...entry, state: "pending" });
      budget.endJob(undefined, true);
      this.setup.save();
      return undefined;
    }

    emit({ type: "job-started", id, role: role.name, label });
    const started = performance.now();
    let settled: Settled | undefined;
    try {
      const context = { signal, tools: desk.tools, toolServer: desk.toolServer };
      settled = await settle(job, { agent, role, context, journal, emit });
      const cost = { spend: settled.spend, durationMs: Math.round(performance.now() - started) };
      if (settled.kind === "answered") journal.put({ ...entry, ...cost, state: "answered", answer: settled.answer });
      if (settled.kind === "failed") journal.put({ ...entry, ...cost, state: "failed", reason: settled.reason });
    } catch (error) {
      this.#halt = "the run was stopped by an error";
      throw error;
    } finally {
      budget.endJob(settled?.spend, settled?.kind === "answered" || settled?.kind === "failed");
      this.setup.save();
    }
    const failure = settled.kind === "answered" ? undefined : settled.reason;
    emit({ type: "job-ended", id, role: role.name, label, failure, usage: this.usage });
    return this.#takeStock(settled);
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
