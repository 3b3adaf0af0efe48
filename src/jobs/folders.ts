import { accessSync, constants, existsSync, lstatSync, mkdirSync, readdirSync, realpathSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { UsageError } from "../contract/errors.js";
import { hashOf } from "../contract/hash.js";
import { tryGit } from "../repo/git.js";
import { locateRepository } from "../repo/locate.js";
import { readStored, writeAtomically, writeStored } from "../repo/stored.js";
import type { Repository } from "../repo/types.js";
import { loadRecord } from "./run-record.js";

const stateName = ".bugaudit";
/** The version of the folder as a whole, and of `findings.jsonl`, whose lines carry none. */
const stateVersion = 1;

export interface Folders {
  /** What was paid for and found: `.bugaudit/`, unless that cannot be trusted. */
  state: string;
  /** Snapshots, the graph and the saved command. Outside the repository, which so cannot forge or load them. */
  cache: string;
  /** Why `.bugaudit/` is not used. */
  distrust?: string;
}

interface Site {
  repository: Repository;
  folders: Folders;
}

/** The repository that holds `cwd`, and its folders. */
export async function foldersAt(cwd = "."): Promise<Site> {
  const farm = farmHome();
  // The farm's home stands alone, even where the user keeps their whole home folder in git.
  const repository = realPath(cwd) === farm.root ? farm : (await locateRepository([], cwd)).repository;
  return { repository, folders: await foldersOf(repository) };
}

/** Whose jobs and gates are meant at `cwd`: its own unfinished run's, or else an unfinished farm's. */
export async function runAt(cwd = "."): Promise<Site> {
  const own = await foldersAt(cwd);
  const unfinished = ({ folders }: Site): string | undefined => {
    const record = loadRecord(folders);
    return record?.status === "complete" ? undefined : record?.workflow;
  };
  // A checkout that the farm works in has a record too, for its jobs' tools.
  if ((unfinished(own) ?? "farm") !== "farm" || !existsSync(farmHome().root)) return own;
  const farm = await foldersAt(farmHome().root);
  return unfinished(farm) ? farm : own;
}

/** The farm belongs to no repository, so a folder in the user's data folder stands in for one. It may not exist yet. */
export function farmHome(): Repository {
  const data = process.env.XDG_DATA_HOME || join(homedir(), ".local", "share");
  return { root: realPath(join(data, "redhanded", "farm")), name: "farm", isGit: false };
}

function realPath(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : resolve(path);
}

/** Creates nothing in the repository; `prepareState` does. */
export async function foldersOf(repository: Repository): Promise<Folders> {
  const cache = cacheDirFor(repository);
  const distrust = await reasonToDistrust(repository, cache);
  return { cache, distrust, state: distrust ? join(cache, "state") : join(repository.root, stateName) };
}

/** Apart from the working tree's graph, so that neither undoes the other's incremental updates. */
export function snapshotGraphDir({ cache }: Folders): string {
  return join(cache, "audit-graph");
}

export function prepareState(repository: Repository, { state, cache }: Folders): void {
  readStored(join(state, "state.json"), stateVersion);
  writeAtomically(join(state, ".gitignore"), "*\n");
  writeStored(join(state, "state.json"), stateVersion, { stamp: stampOf(state), repository: repository.name });
  if (!repository.isGit) writeStored(join(cache, "stamp.json"), stateVersion, { stamp: spareStampOf(state) });
}

export function cacheDirFor(repository: Repository): string {
  const name = `${repository.name.replace(/[^\w.-]/g, "_").slice(0, 40)}-${hashOf(repository.root).slice(0, 10)}`;
  const homes = [
    join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "redhanded"),
    join(tmpdir(), `redhanded-${process.getuid?.() ?? "cache"}`),
  ];
  const home = homes.find((candidate) => claim(candidate) && claim(join(candidate, name)));
  if (home) return join(home, name);
  throw new UsageError(`Cannot write to ${homes.join(" or ")}.`, "Set XDG_CACHE_HOME to a folder of your own.");
}

/** Makes the folder, and says whether it is ours to write in. */
function claim(dir: string): boolean {
  try {
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    accessSync(dir, constants.W_OK);
    return process.getuid === undefined || statSync(dir).uid === process.getuid();
  } catch {
    return false;
  }
}

async function reasonToDistrust(repository: Repository, cache: string): Promise<string | undefined> {
  const dir = join(repository.root, stateName);
  const entry = lstatSync(dir, { throwIfNoEntry: false });
  if (!entry) return undefined;
  if (!entry.isDirectory()) return "is not a plain folder";
  const entries = readdirSync(dir, { withFileTypes: true });
  if (entries.some((inner) => inner.isSymbolicLink())) return "holds a link";
  if (repository.isGit) {
    const tracked = await tryGit(repository.root, ["ls-files", "--", `:(icase)${stateName}`]);
    return tracked?.trim() ? "is committed" : undefined;
  }
  // Without git, only the stamp tells our folder from one that came in an archive.
  if (!entries.some(({ name }) => ["journal", "findings.jsonl", "history.json"].includes(name))) return undefined;
  const stampIn = (path: string) => readStored<{ stamp: string }>(path, stateVersion)?.stamp;
  const stamp = stampIn(join(dir, "state.json"));
  const isOurs = stamp ? stamp === stampOf(dir) : stampIn(join(cache, "stamp.json")) === spareStampOf(dir);
  return isOurs ? undefined : "was not made in this folder";
}

/** Survives a move of the folder, and not a copy. */
function stampOf(dir: string): string {
  return hashOf(String(statSync(dir, { bigint: true }).ino));
}

/** Kept in the cache, in case the stamp is damaged. A folder that is deleted and unpacked anew may get the same inode. */
function spareStampOf(dir: string): string {
  return hashOf(stampOf(dir), String(statSync(dir, { bigint: true }).birthtimeNs));
}
