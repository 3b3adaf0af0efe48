import { lstat, readFile } from "node:fs/promises";
import { join } from "node:path";
import { excluded } from "../../repo/omissions.js";
import { decodeText } from "../../repo/text.js";
import type { Snapshot } from "../../repo/types.js";
import { type LockFormat, lockFormats } from "./formats.js";

export interface Locked {
  package: string;
  version: string;
  /** OSV's name for it: `npm`, `PyPI`, `crates.io`, `Go`, `RubyGems`, `Packagist`. */
  ecosystem: string;
  lockFile: string;
}

const unreadFormats =
  /(^|\/)(bun\.lockb?|packages\.lock\.json|gradle\.lockfile|pom\.xml|Package\.resolved|pubspec\.lock|mix\.lock)$/;

/** The registry packages that the lock files in scope name, by file and then by name. */
export async function readLockFiles(snapshot: Snapshot): Promise<{ locked: Locked[]; limitations: string[] }> {
  const inScope = [
    ...snapshot.files.filter((file) => file.inScope),
    ...snapshot.skipped.filter(({ reason }) => reason !== excluded),
  ];
  const paths = inScope.map(({ path }) => path).sort();
  const byFile: Locked[][] = [];
  const limitations: string[] = [];
  for (const lockFile of paths) {
    const format = lockFormats.find(({ file }) => file.test(lockFile));
    if (!format) continue;
    const { locked, limitation } = await readLockFile(snapshot, lockFile, format);
    byFile.push(locked);
    if (limitation) limitations.push(limitation);
  }
  const unread = paths.filter((path) => unreadFormats.test(path));
  if (unread.length > 0) {
    const others = unread.length > 1 ? ` and ${unread.length - 1} more` : "";
    limitations.push(`No advisories were looked up for ${unread[0]}${others}: the format is not supported.`);
  }
  if (byFile.length === 0) limitations.push("No advisories were looked up: no supported lock file is in scope.");
  return { locked: byFile.flat(), limitations };
}

async function readLockFile(
  snapshot: Snapshot,
  lockFile: string,
  { ecosystem, read }: LockFormat,
): Promise<{ locked: Locked[]; limitation?: string }> {
  const failed = (why: string) => ({ locked: [], limitation: `No advisories were looked up for ${lockFile}: ${why}.` });
  const path = join(snapshot.dir, lockFile);
  if (!(await lstat(path).catch(() => undefined))?.isFile()) return failed("it is a link, or too large to copy");
  const text = decodeText(await readFile(path))?.text;
  if (text === undefined) return failed("it is not text");
  let pins: Awaited<ReturnType<typeof read>>;
  try {
    pins = await read(text);
  } catch {
    return failed("it could not be parsed");
  }
  const distinct = new Map<string, Locked>();
  let loose = 0;
  for (const { name, version } of pins) {
    if (!version || !/^v?\d[\w.+!-]*$/.test(version)) loose++;
    else distinct.set(`${name} ${version}`, { package: name, version, ecosystem, lockFile });
  }
  const locked = [...distinct].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, entry]) => entry);
  if (loose === 0) return { locked };
  return { locked, limitation: `${lockFile}: ${loose} not locked to a registry's version, and so not looked up.` };
}
