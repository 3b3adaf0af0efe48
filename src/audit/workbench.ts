import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { envOf } from "../environment/types.js";
import { foldersOf } from "../jobs/folders.js";
import { loadRecord, loadSnapshot } from "../jobs/run-record.js";
import { loadConfig } from "../repo/config.js";
import { takeSnapshot } from "../repo/snapshot.js";
import type { Repository, Snapshot } from "../repo/types.js";
import { scopeOf } from "./audit.js";
import { equip, type Lab, refuse } from "./lab.js";

/** A snapshot to run things on, outside any workflow and without its lock. */
export interface Workbench {
  snapshot: Snapshot;
  /** Undefined without a sandbox. */
  lab?: Lab;
  /** The lab, or else a `UsageError` that says how to get a sandbox. */
  requireLab(): Lab;
  close(): Promise<void>;
}

/** Opens the working tree as it is now; or, with `preferRun`, what an unfinished run's jobs are reading. */
export async function openWorkbench(
  repository: Repository,
  { preferRun, unsandboxed, without }: { preferRun?: boolean; unsandboxed?: boolean; without?: string },
): Promise<Workbench> {
  const folders = await foldersOf(repository);
  const last = loadRecord(folders);
  const record = preferRun ? last : undefined;
  const ofRun =
    record?.status === "running" || record?.status === "waiting" ? loadSnapshot(folders, record.desk) : undefined;
  const options = {
    unsandboxed: unsandboxed || (ofRun && record?.options.unsandboxed),
    // A proof needs the dependencies that it was made with.
    env: last && envOf(last.options),
  };

  const scratch = mkdtempSync(join(folders.cache, "workbench-"));
  const removeScratch = (): void => rmSync(scratch, { recursive: true, force: true });
  try {
    const scope = scopeOf(repository, loadConfig(repository.root), {});
    if (without) scope.outputs.push(without);
    const { snapshot, sandbox, lab } = await equip(ofRun ?? (await takeSnapshot(repository, scope, scratch)), options);
    const close = async (): Promise<void> => {
      await lab?.close();
      removeScratch();
    };
    return { snapshot, lab, close, requireLab: () => lab ?? refuse(sandbox) };
  } catch (error) {
    removeScratch();
    throw error;
  }
}
