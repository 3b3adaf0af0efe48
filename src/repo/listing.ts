import type { Snapshot } from "./types.js";

/** A regular file that could go into a snapshot. */
export interface Entry {
  path: string;
  bytes: number;
  executable: boolean;
}

/** The content to audit, before any of it is read: a work tree, a plain folder or a branch. */
export interface Listing extends Pick<Snapshot, "commit" | "branch" | "skipped" | "absent" | "ref"> {
  entries: Entry[];
  /** Paths at which the content differs from `commit`. */
  uncommitted: string[];
  /** Checked-out submodules, which are context only. */
  submodules: string[];
  /** For a branch, the files that it changed and the base that it is compared with. */
  changes?: { paths: Set<string>; base: string };
  /** Each entry's content, or the error that reading it gave. */
  read(entries: Entry[]): AsyncIterable<[Entry, Buffer | Error]>;
}

export const symbolicLink = "symbolic link, not followed";
export const submoduleMode = "160000";
