import { existsSync, mkdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { UsageError } from "../contract/errors.js";
import { hashOf } from "../contract/hash.js";
import type { RunHooks } from "../contract/options.js";
import { version } from "../contract/package.js";
import { tryLock } from "../repo/lock.js";
import { readStored, writeStored } from "../repo/stored.js";
import { type Project, parseObject } from "../runners/project.js";
import { callEngine } from "../sandbox/container.js";
import { findProgram, realPath, remove, textAt } from "../sandbox/files.js";
import { cacheFolder, markUsed, staleBeside } from "../sandbox/storage.js";
import { hostPath, versionChoices } from "../sandbox/toolchains.js";
import type { Installed } from "./install.js";
import { installers } from "./installers/index.js";
import type { Tree } from "./tree.js";
import type { Unbuildable } from "./types.js";

/** Changes with a manifest, a lock file, a toolchain or the commands to run. `image` stands for the toolchains. */
export function fingerprintOf(tree: Tree, project: Project, confinement: string, image?: string): string {
  const inputs = installers.map(({ packages, steps, inputs, program }) => {
    const plan = packages(tree).map((dir) => steps(dir, { tree, project, tools: "" }));
    return plan.length > 0 && [plan, tree.hashes(inputs), image ?? identityOf(program)];
  });
  return hashOf(version, process.platform, process.arch, confinement, inputs).slice(0, 20);
}

function identityOf(program: string): unknown {
  const found = findProgram(program, hostPath());
  // A version manager's shim is the same file whichever version it starts.
  const choice = found && versionChoices.map((name) => process.env[name]);
  return found && [realPath(found), statSync(found).mtimeMs, choice];
}

/** One fingerprint's place in the cache. Foreign code can write in its three folders, and nowhere beside them. */
export class Slot {
  readonly origin: string;
  readonly prepared: { stores: string; tools: string };
  readonly #folder: string;
  readonly #stamp: string;

  /** `engine` is the program that holds this install's volume, if it has one. */
  constructor(
    fingerprint: string,
    private readonly engine?: string,
  ) {
    const parent = cacheFolder("environments");
    if (!parent)
      throw new UsageError("The cache folder cannot be written.", "Set XDG_CACHE_HOME to a folder that can.");
    this.#folder = join(parent, fingerprint);
    this.#stamp = join(this.#folder, "installed.json");
    this.origin = join(this.#folder, "repo");
    this.prepared = { stores: join(this.#folder, "stores"), tools: join(this.#folder, "tools") };
  }

  /** Calls `fill` on empty folders unless that has succeeded before. A second caller waits for the first. */
  async fillOnce(
    fill: () => Promise<Installed | Unbuildable>,
    { isIntact, signal, onEvent }: RunHooks & { isIntact(): Promise<boolean> },
  ): Promise<(Installed & { cached: boolean }) | Unbuildable> {
    const release = await this.#lock({ signal, onEvent });
    const folders = [this.origin, ...Object.values(this.prepared)];
    try {
      if (existsSync(this.#folder)) markUsed(this.#folder);
      for (const stale of staleBeside(this.#folder)) await prune(stale);
      const known = readStored<Installed>(this.#stamp, 1);
      if (known && folders.every(existsSync) && (await isIntact())) return { ...known, cached: true };
      remove(this.#folder);
      for (const folder of folders) mkdirSync(folder, { recursive: true });
      const result = await fill();
      if (result.kind === "unbuildable") return result;
      writeStored(this.#stamp, 1, { ...result, engine: this.engine });
      return { ...result, cached: false };
    } finally {
      if (!existsSync(this.#stamp)) remove(this.#folder);
      release();
    }
  }

  async #lock({ signal, onEvent }: RunHooks): Promise<() => void> {
    const path = `${this.#folder}.lock`;
    for (let waits = 0; ; waits++) {
      signal?.throwIfAborted();
      const lock = tryLock(path);
      if ("release" in lock) return lock.release;
      const message = `Waiting for process ${lock.owner.pid} on ${lock.owner.host}, which holds ${path}.`;
      if (waits === 10) onEvent?.({ type: "notice", level: "info", message });
      await sleep(200);
    }
  }
}

export function volumeOf(fingerprint: string): string {
  return `redhanded-${fingerprint}`;
}

/** Removes another install, with its volume, unless a run holds it or has just used it. */
async function prune(folder: string): Promise<void> {
  const lock = tryLock(`${folder}.lock`);
  if (!("release" in lock)) return;
  try {
    if (!staleBeside(folder).includes(folder)) return;
    const stamp = join(folder, "installed.json");
    const { engine } = parseObject<{ engine: string }>(textAt(stamp)) ?? {};
    if (engine)
      await callEngine(engine, ["volume", "rm", "--force", volumeOf(basename(folder))], { timeoutMs: 60_000 });
    // The stamp goes first, so that a half-removed install is never taken for a whole one.
    remove(stamp);
    remove(folder);
  } finally {
    lock.release();
  }
}
