import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { RunOptions } from "../contract/options.js";
import type { RunStatus } from "../contract/result.js";
import { readStored, writeStored } from "../repo/stored.js";
import type { Snapshot } from "../repo/types.js";
import type { Spent } from "./budget.js";
import type { Folders } from "./folders.js";

const version = 1;

const amount = z.number().nullable();
const recordShape = z.object({
  number: z.int(),
  workflow: z.string(),
  options: z.object({}),
  status: z.string(),
  startedAt: z.string(),
  snapshot: z.string(),
  spent: z.object({ jobs: z.int(), activeMs: z.number(), inputTokens: amount, outputTokens: amount, costUsd: amount }),
  awaited: z.array(z.string()).optional(),
  gate: z.string().optional(),
});
const runsShape = z.object({ runs: z.int().min(0) });
const snapshotShape = z.object({ id: z.string(), dir: z.string(), files: z.array(z.object({ path: z.string() })) });

/** The latest run in a repository. It names a command to start, so it is kept in the cache, out of the repository's reach. */
export interface RunRecord {
  number: number;
  workflow: string;
  options: RunOptions;
  /** `running` also stands for a run that was interrupted or killed. */
  status: RunStatus | "running";
  startedAt: string;
  /** The id of the snapshot that the run began with, and of the one that its jobs read now. */
  snapshot: string;
  desk: string;
  spent: Spent;
  /** The jobs that its last step stopped for. */
  awaited?: string[];
  /** The gate that its last step stopped at. */
  gate?: string;
  /** The user's answer to "trust this repository's toolchains without a sandbox?". */
  trusted?: boolean;
}

export function loadRecord({ cache }: Folders): RunRecord | undefined {
  return readStored<RunRecord>(join(cache, "run.json"), version, recordShape);
}

export function saveRecord({ cache }: Folders, record: RunRecord): void {
  writeStored(join(cache, "run.json"), version, record);
}

/** Runs are counted in the state folder, which outlives the cache on a CI machine. */
export function lastRunNumber({ state }: Folders): number {
  return readStored<{ runs: number }>(join(state, "runs.json"), version, runsShape)?.runs ?? 0;
}

export function saveRunNumber({ state }: Folders, runs: number): void {
  writeStored(join(state, "runs.json"), version, { runs });
}

export function snapshotsDir({ cache }: Folders): string {
  return join(cache, "snapshots");
}

export function saveSnapshot(folders: Folders, snapshot: Snapshot): void {
  writeStored(join(folders.cache, "run", `snapshot-${snapshot.id}.json`), version, snapshot);
}

export function loadSnapshot(folders: Folders, id: string): Snapshot | undefined {
  const snapshot = readStored<Snapshot>(join(folders.cache, "run", `snapshot-${id}.json`), version, snapshotShape);
  return snapshot && existsSync(snapshot.dir) ? snapshot : undefined;
}

/** A cache cleaner or a power cut may have taken some of a snapshot's files, or their ends. */
export function isWhole({ dir, files }: Snapshot): boolean {
  return files.every(({ path, bytes }) => statSync(join(dir, path), { throwIfNoEntry: false })?.size === bytes);
}

/** Removes what only an unfinished run needs: its posted jobs, its notes, and every snapshot but `keep`. */
export function clearRun(folders: Folders, keep?: Snapshot): void {
  rmSync(join(folders.cache, "run"), { recursive: true, force: true });
  clearExcept(snapshotsDir(folders), keep?.id);
}

export function clearExcept(dir: string, keep: string | undefined): void {
  for (const name of existsSync(dir) ? readdirSync(dir) : []) {
    if (!keep || !name.startsWith(keep)) rmSync(join(dir, name), { recursive: true, force: true });
  }
}
