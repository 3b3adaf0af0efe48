import { existsSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { scopeOf } from "../audit/audit.js";
import type { Emit } from "../contract/events.js";
import { hashOf } from "../contract/hash.js";
import { unique } from "../contract/lists.js";
import { addWorktree, removeWorktree } from "../fix/git-writes.js";
import { Asker } from "../jobs/asker.js";
import { cacheDirFor } from "../jobs/folders.js";
import { postJob } from "../jobs/host.js";
import { saveRecord, snapshotsDir } from "../jobs/run-record.js";
import type { Session } from "../jobs/session.js";
import { loadConfig } from "../repo/config.js";
import { takeSnapshot } from "../repo/snapshot.js";
import type { Repository } from "../repo/types.js";
import { cloneOf } from "./clones.js";
import { mostUnattended } from "./options.js";
import type { Farm, Target } from "./state.js";

/** Gives a target a worktree of its own, at `base`. No code runs in it. */
export function checkOut(farm: Farm, target: Target, base: string): Promise<void> {
  return addWorktree(cloneOf(farm, target.upstream), worktreeOf(farm.session, target).root, base);
}

/**
 * A session in the target's worktree, so that audit's and fix's parts work there as in any repository.
 * It shares the farm's journal, budget and staff, and its jobs are posted with the farm's.
 */
export async function sessionFor(farm: Farm, target: Target): Promise<Session> {
  const { session } = farm;
  const repository = worktreeOf(session, target);
  const cache = cacheDirFor(repository);
  const folders = { cache, state: join(cache, "state") };
  const config = loadConfig(repository.root);
  const snapshot = await takeSnapshot(repository, scopeOf(repository, config, {}), snapshotsDir(folders));
  const record = { ...session.record, snapshot: snapshot.id, desk: snapshot.id };
  const save = (): void => {
    saveRecord(folders, record);
    session.save();
  };
  const emit = emitFor(farm, target);
  const asker =
    farm.askers.get(target) ??
    new Asker({
      ...session,
      run: record.number,
      concurrency: Math.floor(session.concurrency / lanesOf(farm)),
      post: (job) => postJob(session.folders, job),
    });
  farm.askers.set(target, asker);
  return { ...session, repository, folders, config, snapshot, record, asker, emit, save, confirm: undefined };
}

/** Names the target in each stage. Stages that overlap become notices, since a new stage restarts the count of jobs. */
export function emitFor(farm: Farm, { id }: Target): Emit {
  const { emit } = farm.session;
  return (event) => {
    if (event.type !== "stage") return emit(event);
    if (lanesOf(farm) === 1) return emit({ ...event, stage: `${id}: ${event.stage}` });
    emit({ type: "notice", level: "info", message: [id, event.stage, event.detail].filter(Boolean).join(": ") });
  };
}

/** How many repositories are worked on at once. They share `--concurrency` between them. */
export function lanesOf({ session, state }: Farm): number {
  const repositories = unique(state.targets.map(({ upstream }) => upstream.full_name));
  return Math.max(Math.min(mostUnattended, session.concurrency, repositories.length), 1);
}

/** Removes every target's worktree and snapshots. The clones stay. */
export async function clearWorktrees(session: Session): Promise<void> {
  const worktrees = worktreesDir(session);
  for (const name of existsSync(worktrees) ? readdirSync(worktrees) : []) {
    const root = join(worktrees, name);
    rmSync(cacheDirFor({ root, name, isGit: true }), { recursive: true, force: true });
    await removeWorktree(root, root).catch(() => rmSync(root, { recursive: true, force: true }));
  }
}

function worktreeOf(session: Session, { id }: Target): Repository {
  const name = `${id.replace(/[^\w.-]/g, "-")}-${hashOf(id).slice(0, 6)}`;
  return { root: join(worktreesDir(session), name), name, isGit: true };
}

function worktreesDir({ folders }: Session): string {
  return join(realpathSync.native(folders.cache), "worktrees");
}
