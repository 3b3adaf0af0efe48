import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { type EnvMode, envOf } from "../environment/types.js";
import type { Graph } from "../graph/types.js";
import { foldersOf } from "../jobs/folders.js";
import { loadRecord, loadSnapshot } from "../jobs/run-record.js";
import { loadConfig } from "../repo/config.js";
import { isKnownDead } from "../repo/owner.js";
import { takeSnapshot } from "../repo/snapshot.js";
import type { Repository, Snapshot } from "../repo/types.js";
import { scopeOf } from "./audit.js";
import { equip, type Lab, refuse } from "./lab.js";
import { graphFor } from "./scene.js";

/** A snapshot to run things on, outside any workflow and without its lock. */
export interface Workbench {
  snapshot: Snapshot;
  /** Undefined without a sandbox. */
  lab?: Lab;
  /** The lab, or else a `UsageError` that says how to get a sandbox. */
  requireLab(): Lab;
  /** Built when first asked for. */
  graph(signal?: AbortSignal): Promise<Graph>;
  close(): Promise<void>;
}

interface WorkbenchOptions {
  preferRun?: boolean;
  unsandboxed?: boolean;
  /** A file to leave out. */
  without?: string;
  /** By default, that of the latest run. */
  env?: EnvMode;
}

/** Opens the working tree as it is now; or, with `preferRun`, what an unfinished run's jobs are reading. */
export async function openWorkbench(
  repository: Repository,
  { preferRun, unsandboxed, without, env }: WorkbenchOptions,
): Promise<Workbench> {
  const folders = await foldersOf(repository);
  const last = loadRecord(folders);
  const record = preferRun ? last : undefined;
  const ofRun =
    record?.status === "running" || record?.status === "waiting" ? loadSnapshot(folders, record.desk) : undefined;
  const options = {
    unsandboxed: unsandboxed || (ofRun && record?.options.unsandboxed),
    env: env ?? (last && envOf(last.options)),
  };

  clearAbandoned(folders.cache);
  const scratch = mkdtempSync(join(folders.cache, `workbench-${process.pid}-`));
  const removeScratch = (): void => rmSync(scratch, { recursive: true, force: true });
  try {
    const config = loadConfig(repository.root);
    const scope = scopeOf(repository, config, {});
    if (without) scope.outputs.push(without);
    const { snapshot, sandbox, lab } = await equip(ofRun ?? (await takeSnapshot(repository, scope, scratch)), options);
    const close = async (): Promise<void> => {
      await lab?.close();
      removeScratch();
    };
    let built: Promise<Graph> | undefined;
    const graph = (signal?: AbortSignal): Promise<Graph> => {
      built ??= graphFor(snapshot, config, folders, signal).catch((error) => {
        built = undefined;
        throw error;
      });
      return built;
    };
    return { snapshot, lab, graph, close, requireLab: () => lab ?? refuse(sandbox) };
  } catch (error) {
    removeScratch();
    throw error;
  }
}

/** Agents end a job's tool server with SIGKILL. */
function clearAbandoned(cache: string): void {
  for (const name of readdirSync(cache)) {
    const pid = Number(/^workbench-(\d+)-/.exec(name)?.[1]);
    if (pid && isKnownDead({ pid, host: hostname() })) rmSync(join(cache, name), { recursive: true, force: true });
  }
}
