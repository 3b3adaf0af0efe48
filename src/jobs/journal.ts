import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Spend } from "../contract/job.js";
import { readStored, writeAtomically, writeDraft, writeStored } from "../repo/stored.js";

const entryVersion = 1;
/** More than a model writes in one answer. */
const roomBytes = 512 * 1024;

const entryShape = z.object({
  id: z.string(),
  role: z.string(),
  basis: z.string(),
  subjects: z.array(z.string()),
  files: z.record(z.string(), z.string()),
  run: z.int(),
  state: z.enum(["pending", "answered", "failed"]),
});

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
    if (!/^[0-9a-f]{1,64}$/.test(id)) return undefined;
    const entry = readStored<Entry>(this.#pathOf(id), entryVersion, entryShape);
    return entry?.id === id ? entry : undefined;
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

  /** An answer is on the disk when this returns. `room` comes from `withRoom`. */
  put(entry: Entry, room?: string): void {
    const durable = entry.state === "answered";
    if (!this.#isInMemory) writeStored(this.#pathOf(entry.id), entryVersion, entry, { durable, room });
    if (this.#byId) this.#index(entry);
  }

  /** Holds disk space for one entry while `work` gets it, so that no answer is paid for that could not be kept. */
  async withRoom<T>(work: (room: string) => Promise<T>): Promise<T> {
    // Random, because a file system may compress anything else to nothing.
    const room = writeDraft(this.#dir, randomBytes(roomBytes));
    try {
      return await work(room);
    } finally {
      rmSync(room, { force: true });
    }
  }

  remove({ id }: Entry): void {
    rmSync(this.#pathOf(id), { force: true });
    this.#byId?.delete(id);
  }

  /** Keeps a reply that could not be used, and returns where. */
  keepReply(id: string, attempt: number, text: string): string {
    const path = `replies/${id}.${attempt}.txt`;
    writeAtomically(join(this.stateDir, path), text);
    return path;
  }

  #pathOf(id: string): string {
    return join(this.#dir, `${id}.json`);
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
