import { lstatSync, readFileSync, type Stats } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../contract/errors.js";
import { hashContent } from "../contract/hash.js";

/** Larger files are data or generated code, and are never read. */
const largestFile = 4 * 1024 * 1024;
/** A file can change again within one tick of the file system's clock, which may be this long. */
const clockTickMs = 2000;

export type SourceFile =
  { bytes: Buffer; hash: string; stamp?: string } | { bytes?: undefined; reason: string; stamp?: string };

/** Reads a regular file. Symlinks are not followed. */
export function readSource(dir: string, path: string): SourceFile {
  try {
    const stats = lstatSync(join(dir, path));
    if (!stats.isFile()) return { reason: "not a regular file" };
    const stamp = Date.now() - stats.ctimeMs > clockTickMs ? stampFrom(stats) : undefined;
    if (stats.size > largestFile) return { reason: "larger than 4 MB", stamp };
    const bytes = readFileSync(join(dir, path));
    return { bytes, hash: hashContent(bytes), stamp };
  } catch (error) {
    return { reason: `could not be read (${codeOf(error)})` };
  }
}

/** While a file has the stamp that `readSource` gave, it has the same content. Undefined unless it is a regular file. */
export function stampOf(dir: string, path: string): string | undefined {
  try {
    const stats = lstatSync(`${dir}/${path}`);
    return stats.isFile() ? stampFrom(stats) : undefined;
  } catch {
    return undefined;
  }
}

function stampFrom({ size, ino, mtimeMs, ctimeMs }: Stats): string {
  return `${size} ${ino} ${mtimeMs} ${ctimeMs}`;
}
