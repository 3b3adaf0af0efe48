import { symlinkSync } from "node:fs";
import { join } from "node:path";
import type { TestRun } from "../../src/runners/index.js";
import { open } from "../sandbox/support.js";
import { npmTool } from "../support/needs.js";
import { snapshotOf } from "../support/snapshot.js";

/** A repository with these files, and with the real runners installed at its root if `installed`. */
export async function project(files: Record<string, string>, installed = false) {
  const { modules } = npmTool("runners", "");
  const { workspace, origin } = await open(
    files,
    (origin) => installed && symlinkSync(modules, join(origin, "node_modules")),
  );
  return { workspace, snapshot: await snapshotOf(origin) };
}

/** A finished run as sorted lines. Any other run is returned whole, so that a failed assertion shows it. */
export function summary(run: TestRun) {
  if (run.kind !== "finished") return run;
  return run.tests.map(({ id, outcome, cause }) => `${id}: ${outcome}${cause ? `/${cause}` : ""}`).sort();
}
