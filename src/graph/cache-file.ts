// A file of results that can be computed again. The layout: a signature line, the CRC-32 of the rest, the rest.
import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { crc32 } from "node:zlib";

const abandonedAfterMs = 60 * 60 * 1000;

/** Undefined when it is missing, damaged, or was written under another signature. */
export function readCacheFile(path: string, signature: string): Buffer | undefined {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch {
    return undefined;
  }
  const line = Buffer.from(`${signature}\n`);
  if (bytes.length < line.length + 4 || !bytes.subarray(0, line.length).equals(line)) return undefined;
  const content = bytes.subarray(line.length + 4);
  return bytes.readUInt32LE(line.length) === crc32(content) ? content : undefined;
}

/**
 * Replaces the file in one rename, so a reader sees a whole one and of two writers the last wins.
 * A cache that cannot be written (a full or read-only disk) costs only speed.
 */
export function writeCacheFile(path: string, signature: string, pieces: Buffer[]): void {
  const line = Buffer.from(`${signature}\n`);
  const bytes = Buffer.concat([line, Buffer.alloc(4), ...pieces]);
  bytes.writeUInt32LE(crc32(bytes.subarray(line.length + 4)), line.length);

  const draft = `${path}.${randomUUID()}`;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    removeAbandonedDrafts(path);
    try {
      writeFileSync(draft, bytes);
      renameSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch (error) {
    if (!(error instanceof Error && "code" in error)) throw error;
  }
}

function removeAbandonedDrafts(path: string) {
  for (const name of readdirSync(dirname(path))) {
    if (!name.startsWith(`${basename(path)}.`)) continue;
    const draft = join(dirname(path), name);
    const modified = statSync(draft, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - modified > abandonedAfterMs) rmSync(draft, { force: true });
  }
}
