import type { ReviewTier } from "../contract/result.js";

/** A git work tree, or else a plain folder. */
export interface Repository {
  /** Absolute, with symlinks resolved. */
  root: string;
  name: string;
  isGit: boolean;
}

/** What to audit. Paths are relative to the root, with forward slashes; none means everything. */
export interface Scope {
  paths: string[];
  branch?: string;
  base?: string;
  /** Globs. */
  exclude: string[];
  tier1: string[];
  /** Files that redhanded writes in the repository, which a snapshot leaves out. */
  outputs: string[];
}

export interface SnapshotFile {
  /** Relative to the repository, with forward slashes. */
  path: string;
  /** Lower case: `typescript`, `python`, `csharp`, `markdown`, `json`…; `text` when unknown. */
  language: string;
  /** What it is to the project. */
  kind: "source" | "test" | "docs" | "config" | "data" | "migration" | "generated";
  tier: ReviewTier;
  /** Why it has that tier: "entry point", "calculates", "test". */
  tierReason: string;
  /** True when it does arithmetic worth a formula pass. */
  calculates: boolean;
  /** Of the bytes. */
  hash: string;
  bytes: number;
  lines: number;
  /** False for a file outside the scope, which is there to be read and is not reviewed. */
  inScope: boolean;
}

/** An immutable copy of the audited content. Plain data, so it can be stored and sent to a child process. */
export interface Snapshot {
  /** Hashes the content and the scope; never a path of this machine. */
  id: string;
  /** Where the copy is. */
  dir: string;
  repository: Repository;
  commit: string | null;
  branch: string | null;
  /** Set when the content was read from this git ref, not from the work tree. */
  ref?: string;
  dirty: boolean;
  /** The scope in words. */
  scope: string;
  /** Every text file that may be read, sorted by path. */
  files: SnapshotFile[];
  /** Everything in scope that will not be reviewed. Small ones (a lock file, an image) are still in `dir`. */
  skipped: { path: string; reason: string }[];
  /** Submodules that are not checked out. */
  absent: string[];
  /** Set once dependencies were installed for it: the folder that has them, and in a container the image's programs. */
  installed?: { root: string; programs?: string[] };
}
