import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import pLimit from "p-limit";
import { scopeOf } from "../audit/audit.js";
import { deskFor } from "../audit/desk.js";
import { type Lab, refuse } from "../audit/lab.js";
import type { Patched } from "../audit/proof/admission.js";
import { type Scene, setScene } from "../audit/scene.js";
import type { ProgressEvent } from "../contract/events.js";
import { hashContent, hashOf } from "../contract/hash.js";
import { envOf } from "../environment/types.js";
import { snapshotsDir } from "../jobs/run-record.js";
import type { Session } from "../jobs/session.js";
import { selfAndParents } from "../repo/paths.js";
import { pathsChanged, resolveCommit } from "../repo/refs.js";
import { takeSnapshot } from "../repo/snapshot.js";
import type { Snapshot } from "../repo/types.js";
import { readFromDisk } from "../repo/work-tree.js";
import { filteredPaths } from "./git-reads.js";
import { addWorktree, commitFiles, mergeInWorktree, removeWorktree } from "./git-writes.js";
import { OverlaidLab } from "./overlay.js";

/** A scene in which code may run. */
export type Stage = Scene & { lab: Lab };

/**
 * Our own checkout, in the cache. No code runs in it and no model sees it: they get snapshots of it.
 * It lasts for one invocation, under the repository's lock, so any that is found on the way in was a dead run's.
 */
export class Worktree {
  readonly dir: string;
  #tip?: Stage;
  /** The first stage, whose sandboxed copies serve all later ones, so that their build caches stay warm. */
  #first?: Stage;
  /** What has changed since the first stage. */
  #changes: Patched = new Map();
  readonly #oneAtATime = pLimit(1);
  readonly #previews = new Set<string>();

  private constructor(private readonly session: Session) {
    this.dir = join(session.folders.cache, `redhanded-${hashOf(session.folders.cache).slice(0, 10)}`);
  }

  static async at<T>(session: Session, commit: string, work: (worktree: Worktree) => Promise<T>): Promise<T> {
    const worktree = new Worktree(session);
    try {
      await addWorktree(session.repository.root, worktree.dir, commit);
      await worktree.refresh(new Map());
      return await work(worktree);
    } finally {
      await worktree.#first?.lab.close();
      await removeWorktree(session.repository.root, worktree.dir);
    }
  }

  /** The last commit, with its graph. */
  get tip(): Stage {
    if (!this.#tip) throw new Error("The worktree is not open.");
    return this.#tip;
  }

  /** Takes in files that have been committed, and builds the graph anew. */
  async refresh(committed: Patched): Promise<void> {
    this.#changes = new Map([...this.#changes, ...committed]);
    this.#tip = await this.#stage(this.#changes);
    const kept = [this.#tip, this.#first, this.session].map((owner) => owner?.snapshot.dir);
    for (const dir of this.#previews) if (!kept.includes(dir)) rmSync(dir, { recursive: true, force: true });
    this.#previews.clear();
    this.#previews.add(this.#tip.snapshot.dir);
  }

  /** What the tip would be with these files. The worktree is left as it was. */
  preview(files: Patched): Promise<Stage> {
    return this.#oneAtATime(async () => {
      const before = [...files.keys()].map((file) => [file, this.#read(file)] as const);
      try {
        this.#write(files);
        const stage = await this.#stage(new Map([...this.#changes, ...files]));
        this.#previews.add(stage.snapshot.dir);
        return stage;
      } finally {
        for (const [file, content] of before) {
          if (content) writeFileSync(join(this.dir, file), content);
          else rmSync(join(this.dir, file), { force: true });
        }
      }
    });
  }

  /** Call `refresh` after the last commit of a wave. */
  commit(files: Patched, message: string): Promise<string> {
    this.#write(files);
    return commitFiles(this.dir, [...files.keys()], message);
  }

  /** Merges a commit into the tip and returns the result, or undefined on a conflict. */
  async merge(commit: string, message: string): Promise<string | undefined> {
    const from = this.tip.snapshot.commit ?? "";
    if (!(await mergeInWorktree(this.dir, commit, message))) return undefined;
    const changed = await pathsChanged(this.dir, from, "HEAD");
    const regular = changed.filter((file) => lstatSync(join(this.dir, file), { throwIfNoEntry: false })?.isFile());
    await this.refresh(new Map(regular.map((file) => [file, readFileSync(join(this.dir, file))])));
    return resolveCommit(this.dir, "HEAD");
  }

  has(file: string): boolean {
    return existsSync(join(this.dir, file));
  }

  /** Why these files may not be written. A snapshot has no links or submodules, so it could not tell. */
  async whyUnwritable(files: string[]): Promise<string | undefined> {
    const submodules = new Set(this.tip.snapshot.absent);
    for (const path of files.flatMap((file) => selfAndParents(file).reverse())) {
      const stats = lstatSync(join(this.dir, path), { throwIfNoEntry: false });
      if (submodules.has(path)) return `${path} is a submodule.`;
      if (stats?.isSymbolicLink()) return `${path} is a symbolic link.`;
      if (stats?.isFile() && !files.includes(path)) return `${path} is not a folder.`;
      if (/^\.(git|husky$)|^redhanded\..*json$/i.test(basename(path)))
        return `${path} configures git, CI or redhanded.`;
    }
    const [filtered] = await filteredPaths(this.dir, files);
    return filtered && `${filtered} is stored through a git filter, such as LFS or git-crypt, and redhanded runs none.`;
  }

  /** Points the host's tools at the tip, for the jobs that `ask` issues. Returns the files that an agent wrote to, restored. */
  async lend<T>(ask: (stage: Stage) => Promise<T>): Promise<{ answer: T; touched: string[] }> {
    const { snapshot } = this.tip;
    this.session.record.desk = snapshot.id;
    this.session.save();
    const answer = await ask(this.tip);
    const touched: string[] = [];
    for await (const [{ path, hash }, bytes] of readFromDisk(snapshot.dir, snapshot.files)) {
      if (!(bytes instanceof Error) && hashContent(bytes) === hash) continue;
      touched.push(path);
      rmSync(join(snapshot.dir, path), { recursive: true, force: true });
      writeFile(join(snapshot.dir, path), this.#read(path) ?? Buffer.alloc(0));
    }
    return { answer, touched };
  }

  async snapshot(paths: string[] = []): Promise<Snapshot> {
    const { repository, config, folders } = this.session;
    const scope = scopeOf(repository, config, { paths });
    return { ...(await takeSnapshot({ ...repository, root: this.dir }, scope, snapshotsDir(folders))), repository };
  }

  async #stage(changes: Patched): Promise<Stage> {
    const { config, record, emit } = this.session;
    const session = {
      ...this.session,
      // The graph is what tells a changed contract, so it cannot be turned off here.
      config: { ...config, stages: { ...config.stages, graph: true } },
      emit: (event: ProgressEvent) =>
        event.type === "stage" && !["prove", "environment"].includes(event.stage) ? undefined : emit(event),
    };
    const history = { findings: [], known: [], coverage: new Map() };
    const settings = { env: envOf(record.options), unsandboxed: record.options.unsandboxed };
    const scene = await setScene(session, await this.snapshot(), settings, history, this.#first);
    if (!scene.lab) refuse(scene.sandbox);
    this.#first ??= { ...scene, lab: scene.lab };
    const lab = new OverlaidLab(this.#first.lab, changes);
    return { ...scene, lab, desk: deskFor(session.repository.root, scene.source, scene.graph, lab) };
  }

  #read(file: string): Buffer | undefined {
    return this.has(file) ? readFileSync(join(this.dir, file)) : undefined;
  }

  #write(files: Patched): void {
    for (const [file, content] of files) writeFile(join(this.dir, file), content);
  }
}

function writeFile(path: string, content: Buffer): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}
