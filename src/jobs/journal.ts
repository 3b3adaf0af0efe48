import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Spend } from "../contract/job.js";
import { readStored, writeAtomically, writeStored } from "../repo/stored.js";

const entryVersion = 1;

export type Entry = {
  id: string;
  role: string;
  /** Hashes all that the answer depends on, but for its subjects: prompt, options, agent, model, round. */
  basis: string;
  /** The keys of what the job covered: a file's content, a finding in its code. */
  subjects: string[];
  /** The hash of each file that it covered. */
  files: Record<string, string>;
  /** The number of the run that issued it. */
  run: number;
  spend?: Spend;
  durationMs?: number;
} & ({ state: "pending" } | { state: "answered"; answer: unknown } | { state: "failed"; reason: string });

/**
 * Every job that was issued, one file each, so that several hosts can answer at once without a lock.
 * Looking an answer up by subject is what gives resume, incremental audits and host mode.
 */
export class Journal {
  readonly #dir: string;
  readonly #isInMemory: boolean;
  #byId?: Map<string, Entry>;
  readonly #bySubject = new Map<string, Set<string>>();

  /** Given `entries`, it holds only those and what is put later, in memory: their keeper is elsewhere. */
  constructor(
    readonly stateDir: string,
    entries?: Entry[],
  ) {
    this.#dir = join(stateDir, "journal");
    this.#isInMemory = entries !== undefined;
    if (entries) this.#byId = new Map();
    for (const entry of entries ?? []) this.#index(entry);
  }

  /** Reads one entry without loading the rest. */
  get(id: string): Entry | undefined {
    if (this.#isInMemory) return this.#load().get(id);
    return /^[0-9a-f]+$/.test(id) ? readStored<Entry>(join(this.#dir, `${id}.json`), entryVersion) : undefined;
  }

  entries(): Entry[] {
    return [...this.#load().values()];
  }

  /** The entries that cover a subject, newest run first. */
  covering(basis: string, subject: string): Entry[] {
    const byId = this.#load();
    return [...(this.#bySubject.get(basis + subject) ?? [])]
      .flatMap((id) => byId.get(id) ?? [])
      .sort((a, b) => b.run - a.run);
  }

  put(entry: Entry): void {
    if (!this.#isInMemory) writeStored(join(this.#dir, `${entry.id}.json`), entryVersion, entry);
    if (this.#byId) this.#index(entry);
  }

  remove({ id }: Entry): void {
    rmSync(join(this.#dir, `${id}.json`), { force: true });
    this.#byId?.delete(id);
  }

  /** Keeps a reply that could not be used, and returns where. */
  keepReply(id: string, attempt: number, text: string): string {
    const path = `replies/${id}.${attempt}.txt`;
    writeAtomically(join(this.stateDir, path), text);
    return path;
  }

  #load(): Map<string, Entry> {
    if (this.#byId) return this.#byId;
    this.#byId = new Map();
    for (const name of existsSync(this.#dir) ? readdirSync(this.#dir).sort() : []) {
      const entry = this.get(name.replace(/\.json$/, ""));
      if (entry) this.#index(entry);
    }
    return this.#byId;
  }

  #index(entry: Entry): void {
    this.#byId?.set(entry.id, entry);
    for (const subject of entry.subjects) {
      const key = entry.basis + subject;
      this.#bySubject.set(key, (this.#bySubject.get(key) ?? new Set<string>()).add(entry.id));
    }
  }
}
