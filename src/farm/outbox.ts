import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { farmHome } from "../jobs/folders.js";
import type { Target } from "./state.js";

const places = {
  patch: ["patches", "patch"],
  /** For the bugs that a verified patch leaves. */
  attempt: ["patches", "unfixed.patch"],
  advisory: ["advisories", "md"],
} as const;

/** Keeps what the farm hands to its user instead of sending. Returns the file's path. A replay writes it again. */
export function saveFile(target: Target, kind: keyof typeof places, content: string | Buffer): string {
  const [folder, extension] = places[kind];
  const path = join(farmHome().root, folder, target.upstream.full_name, `${slugOf(target)}.${extension}`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode: 0o600 });
  return path;
}

/** The same in every run, so that a run can find what a crashed one sent. */
export function slugOf({ issue, bugs }: Target): string {
  return issue ? `issue-${issue.number}` : `bug-${bugs?.[0]?.id}`;
}
