import { locateRepository } from "../../src/repo/locate.js";
import { takeSnapshot } from "../../src/repo/snapshot.js";
import type { Scope, Snapshot } from "../../src/repo/types.js";
import { makeFolder } from "./folders.js";

/** A real snapshot of a folder or repository, or of a new plain folder that holds these files. */
export async function snapshotOf(
  source: string | Record<string, string | Uint8Array>,
  scope: Partial<Scope> = {},
): Promise<Snapshot> {
  const { repository } = await locateRepository([], typeof source === "string" ? source : makeFolder(source));
  return takeSnapshot(repository, { paths: [], exclude: [], tier1: [], outputs: [], ...scope }, makeFolder());
}
