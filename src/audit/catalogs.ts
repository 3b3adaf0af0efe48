import type { Snapshot, SnapshotFile } from "../repo/types.js";

export interface Catalogs {
  forFiles(files: SnapshotFile[]): { id: string; version: string; text: string }[];
  sinksIn(file: SnapshotFile, text: string): { line: number; name: string }[];
}

export function loadCatalogs(_snapshot: Snapshot, _extraPaths: string[]): Catalogs {
  return { forFiles: () => [], sinksIn: () => [] };
}
