import { randomBytes } from "node:crypto";
import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import type { ZodType } from "zod";
import { codeOf, messageOf, UsageError } from "../contract/errors.js";
import { isKnownDead } from "./owner.js";

const draftName = /^\.redhanded-(\d+)-[0-9a-f]{8}\.tmp$/;
const swept = new Set<string>();

export interface WriteOptions {
  /** Outlive a power cut, at the cost of waiting for the disk. */
  durable?: boolean;
  /** What `writeDraft` left on the same disk. Its room is used, so that the write succeeds though the disk is full. */
  room?: string;
}

/** A reader sees the old content or the new, never a part. A link at `path` is replaced, not followed. */
export function writeAtomically(path: string, content: string, { durable, room }: WriteOptions = {}): void {
  const draft = room ?? newDraft(dirname(path));
  writing(path, draft, () => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(draft, content, { flag: room ? "w" : "wx", flush: durable });
    renameSync(draft, path);
  });
  if (durable) flushFolder(dirname(path));
}

/** Writes a file of a new name in `dir`, and returns its path. The caller removes it, or else a later process does. */
export function writeDraft(dir: string, content: string | Uint8Array): string {
  const draft = newDraft(dir);
  writing(`in ${dir}`, draft, () => {
    mkdirSync(dir, { recursive: true });
    writeFileSync(draft, content, { flag: "wx" });
  });
  return draft;
}

/** Removes the drafts that killed processes left in `dir`. A process looks in each folder once. */
export function clearDeadDrafts(dir: string): void {
  if (swept.has(dir)) return;
  swept.add(dir);
  ifPossible(() => {
    for (const name of readdirSync(dir)) {
      const pid = Number(draftName.exec(name)?.[1]);
      if (pid && isKnownDead({ pid, host: hostname() })) rmSync(join(dir, name), { force: true });
    }
  });
}

export function writeStored(path: string, version: number, value: object, options?: WriteOptions): void {
  writeAtomically(path, JSON.stringify({ version, ...value }), options);
}

/** Reads what `writeStored` wrote. A file that is missing, was cut short or does not fit `shape` reads as undefined. */
export function readStored<Value>(path: string, version: number, shape?: ZodType): Value | undefined {
  let stored: { version?: unknown } | null;
  try {
    stored = JSON.parse(readFileSync(path, "utf8"));
  } catch (error) {
    if (error instanceof SyntaxError || codeOf(error) === "ENOENT") return undefined;
    throw new UsageError(`Cannot read ${path}: ${messageOf(error)}`, "Make it a readable file, or remove it.");
  }
  if (typeof stored?.version === "number" && stored.version > version) {
    throw new UsageError(`${path} was written by a newer redhanded (format ${stored.version}).`, "Upgrade redhanded.");
  }
  return stored?.version === version && (!shape || shape.safeParse(stored).success) ? (stored as Value) : undefined;
}

function newDraft(dir: string): string {
  clearDeadDrafts(dir);
  return join(dir, `.redhanded-${process.pid}-${randomBytes(4).toString("hex")}.tmp`);
}

function writing(target: string, draft: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    ifPossible(() => rmSync(draft, { force: true }));
    throw new UsageError(
      `Cannot write ${target}: ${messageOf(error)}`,
      "Free some space or correct the path and its permissions, then run the same command again.",
    );
  }
}

/** A rename lasts only once its folder is flushed. Windows and some network drives cannot do that. */
function flushFolder(dir: string): void {
  ifPossible(() => {
    const folder = openSync(dir, "r");
    try {
      fsyncSync(folder);
    } finally {
      closeSync(folder);
    }
  });
}

function ifPossible(work: () => void): void {
  try {
    work();
  } catch {
    // Nothing depends on it.
  }
}
