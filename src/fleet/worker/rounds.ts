import { randomUUID } from "node:crypto";
import { hashOf } from "../../contract/hash.js";
import type { Entry } from "../../jobs/journal.js";
import type { Pin } from "../../repo/remote.js";
import type { Allowance } from "../messages.js";
import type { SharedSettings } from "../options.js";
import type { Parcels } from "../parcels.js";
import type { Memory } from "./replay.js";

/** All that one replay depended on, so that any worker can repeat it, and the jobs that it posted. */
export interface Round {
  audit: string;
  address: string;
  pin: Pin;
  crew: string;
  startedAt: string;
  settings: SharedSettings;
  allowance: Allowance;
  run: number;
  /** The key of the round before. */
  previous?: string;
  /** The entries that the rounds before did not have. */
  entries: Entry[];
  /** In the first round only. */
  history?: Memory["history"];
  posted: Entry[];
}

/** A finished job, sealed. It is stored before its activity ends, so that no retry asks it again. */
export interface Answer {
  audit: string;
  entry: Entry;
}

const noHistory: Memory["history"] = { findings: [], known: [], coverage: [] };

/** The fleet's journal. */
export class Rounds {
  readonly #cached = new Map<string, Round>();

  constructor(private readonly parcels: Parcels) {}

  async round(key: string, signal: AbortSignal): Promise<Round> {
    const round = this.#cached.get(key) ?? (await this.parcels.get<Round>(key, signal));
    if (!round) throw new Error("Its journal expired while it was audited. Raise the namespace's retention.");
    this.#cached.set(key, round);
    return round;
  }

  /** Each gets a new key, so that a replay that was given up for dead overwrites nothing. */
  async addRound(round: Round): Promise<string> {
    const key = `round/${randomUUID()}`;
    await this.parcels.put(key, round);
    return key;
  }

  /** What a round starts from: its own entries, and those of every round before. */
  async memoryAt(round: Round, signal: AbortSignal): Promise<Memory> {
    const { run, entries, previous, history = noHistory } = round;
    if (!previous) return { run, entries, history };
    const earlier = await this.memoryAt(await this.round(previous, signal), signal);
    return { ...earlier, entries: earlier.entries.concat(entries) };
  }

  answer(address: string, id: string, signal: AbortSignal): Promise<Answer | undefined> {
    return this.parcels.get(`answer/${hashOf(address, id)}`, signal);
  }

  keepAnswer(address: string, answer: Answer): Promise<void> {
    return this.parcels.put(`answer/${hashOf(address, answer.entry.id)}`, answer);
  }

  /** What the last audit of the repository left. */
  async memory(address: string, signal: AbortSignal): Promise<Memory> {
    const memory = await this.parcels.get<Memory>(`memory/${hashOf(address)}`, signal);
    return memory ?? { run: 0, entries: [], history: noHistory };
  }

  keepMemory(address: string, memory: Memory): Promise<void> {
    return this.parcels.put(`memory/${hashOf(address)}`, memory);
  }

  clearCache(): void {
    this.#cached.clear();
  }
}
