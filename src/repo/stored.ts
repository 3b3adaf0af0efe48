import { randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf, messageOf, UsageError } from "../contract/errors.js";

/** A reader sees the old content or the new, never a part. A link at `path` is replaced, not followed. */
export function writeAtomically(path: string, content: string): void {
  const draft = `${path}.${randomBytes(4).toString("hex")}.tmp`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(draft, content, { flag: "wx" });
    renameSync(draft, path);
  } catch (error) {
    if (codeOf(error) !== "ENOTDIR" && codeOf(error) !== "EEXIST") rmSync(draft, { force: true });
    throw new UsageError(
      `Cannot write ${path}: ${messageOf(error)}`,
      "Free some space or correct the path and its permissions, then run the same command again.",
    );
  }
}

export function writeStored(path: string, version: number, value: object): void {
  writeAtomically(path, JSON.stringify({ version, ...value }));
}

/** Reads what `writeStored` wrote. A file that is missing or was cut short reads as undefined. */
export function readStored<Value>(path: string, version: number): Value | undefined {
  let stored: { version?: unknown } | null;
  try {
    stored = JSON.parse(readFileSync(path, "utf8"));
  } catch (error) {
    if (error instanceof SyntaxError || codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
  if (typeof stored?.version === "number" && stored.version > version) {
    throw new UsageError(`${path} was written by a newer redhanded (format ${stored.version}).`, "Upgrade redhanded.");
  }
  return stored?.version === version ? (stored as Value) : undefined;
}
