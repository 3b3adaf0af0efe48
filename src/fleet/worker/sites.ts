import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import type { JobContext } from "../../agents/types.js";
import { hashOf } from "../../contract/hash.js";
import { cacheDirFor } from "../../jobs/folders.js";
import { acquireLock, liveOwner } from "../../jobs/lock.js";
import { fetchPinned, type Pin } from "../../repo/remote.js";
import type { Repository } from "../../repo/types.js";
import { nameOf } from "../repos.js";

const keptIdleMs = 15 * 60_000;

/** This worker's checkout of one commit. */
export interface Site {
  repository: Repository;
  /** Fetches and replays take turns, since they share the caches. Jobs do not. */
  inTurn: LimitFunction;
  /** The keys of the rounds whose jobs have been posted here. */
  replayed: Set<string>;
  toolServer?: JobContext["toolServer"];
  users: number;
  lastUsed: number;
}

/** Each worker has a folder of its own, so that several can run on one machine. */
export class Sites {
  readonly #home = realpathSync.native(cacheDirFor({ root: "", name: "fleet", isGit: false }));
  readonly #dir = mkdtempSync(join(this.#home, "worker-"));
  readonly #sites = new Map<string, Site>();

  constructor() {
    acquireLock(join(this.#dir, "owner"));
  }

  async use<T>(address: string, pin: Pin, signal: AbortSignal, work: (site: Site) => Promise<T>): Promise<T> {
    const key = hashOf(address, pin);
    const site = this.#sites.get(key) ?? this.#open(nameOf(address));
    this.#sites.set(key, site);
    site.users += 1;
    try {
      const { root } = site.repository;
      if (!existsSync(root)) await site.inTurn(() => fetchPinned(address, pin, root, signal));
      return await work(site);
    } finally {
      site.users -= 1;
      site.lastUsed = Date.now();
    }
  }

  /** Removes the checkouts that have long been idle, and all that dead workers left. */
  async sweep(): Promise<void> {
    for (const [key, { users, lastUsed, repository }] of this.#sites) {
      if (users > 0 || Date.now() - lastUsed < keptIdleMs) continue;
      this.#sites.delete(key);
      await removeSite(dirname(repository.root));
    }
    for (const dir of foldersIn(this.#home)) {
      const owner = join(dir, "owner");
      if (existsSync(owner) && !liveOwner(owner)) await removeWorker(dir);
    }
  }

  close(): Promise<void> {
    return removeWorker(this.#dir);
  }

  #open(name: string): Site {
    mkdirSync(this.#dir, { recursive: true });
    const repository = { root: join(mkdtempSync(join(this.#dir, "site-")), name), name, isGit: true };
    return { repository, inTurn: pLimit(1), replayed: new Set(), users: 0, lastUsed: Date.now() };
  }
}

async function removeWorker(dir: string): Promise<void> {
  for (const site of foldersIn(dir)) await removeSite(site);
  await remove(dir);
}

async function removeSite(dir: string): Promise<void> {
  for (const root of foldersIn(dir)) await remove(cacheDirFor({ root, name: root.slice(dir.length + 1), isGit: true }));
  await remove(dir);
}

function remove(dir: string): Promise<void> {
  return rm(dir, { recursive: true, force: true, maxRetries: 3 });
}

function foldersIn(dir: string): string[] {
  const entries = existsSync(dir) ? readdirSync(dir, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(dir, name));
}
