import { accessSync, constants, lstatSync, mkdirSync, mkdtempSync, realpathSync, statSync, utimesSync } from "node:fs";
import { homedir, hostname, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { hashOf } from "../contract/hash.js";
import { isKnownDead } from "../repo/lock.js";
import { namesIn, remove } from "./files.js";

/** Makes a private folder for one workspace, after clearing those whose owner is known to be dead. */
export function claimFolder(): string {
  const parent = cacheFolder("workspaces") ?? tmpdir();
  // A process id means nothing on another machine or in another container that shares this folder.
  const processNamespace = statSync("/proc/self/ns/pid", { throwIfNoEntry: false })?.ino;
  const prefix = `rh${hashOf(hostname(), processNamespace).slice(0, 6)}-`;
  for (const name of namesIn(parent).filter((name) => name.startsWith(prefix))) {
    const isOurs = lstatSync(join(parent, name), { throwIfNoEntry: false })?.uid === process.getuid?.();
    if (isOurs && isKnownDead({ pid: Number(name.split("-")[1]), host: hostname() })) remove(join(parent, name));
  }
  return realpathSync(mkdtempSync(join(parent, `${prefix}${process.pid}-`)));
}

/**
 * Go's build cache for one repository's copies, since an empty one costs half a minute of compiling the standard
 * library. It is keyed by content and safe to share; no other repository, nor the user's own Go, ever reads it.
 */
export function goBuildCache(origin: string): string | undefined {
  const folder = cacheFolder(join("go-build", hashOf(origin).slice(0, 16)));
  if (!folder) return undefined;
  markUsed(folder);
  for (const stale of staleBeside(folder)) remove(stale);
  return folder;
}

const day = 86_400_000;
const kept = { days: 14, folders: 50 };

export function markUsed(folder: string): void {
  utimesSync(folder, new Date(), new Date());
}

/** The folders beside this one that are unused for two weeks, or for a day if fifty others were used since. */
export function staleBeside(folder: string): string[] {
  // Ours are named by a hash. The cache may be a link to a folder that also holds the user's own.
  return namesIn(dirname(folder))
    .filter((name) => /^[\da-f]{16}([\da-f]{4})?$/.test(name))
    .map((name) => join(dirname(folder), name))
    .flatMap((path) => {
      const stats = lstatSync(path, { throwIfNoEntry: false });
      return stats?.isDirectory() ? [{ path, idleDays: (Date.now() - stats.mtimeMs) / day }] : [];
    })
    .sort((a, b) => a.idleDays - b.idleDays)
    .filter(({ idleDays }, rank) => idleDays > (rank < kept.folders ? kept.days : 1))
    .map(({ path }) => path);
}

/** Preferred to the temporary folder, which is often held in memory, and builds are large. */
export function cacheFolder(name: string): string | undefined {
  const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "redhanded", name);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(folder, constants.W_OK);
    return realpathSync(folder);
  } catch {
    return undefined;
  }
}
