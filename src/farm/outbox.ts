import { chmodSync } from "node:fs";
import { join } from "node:path";
import { farmHome } from "../jobs/folders.js";
import { writeAtomically } from "../repo/stored.js";
import type { Target } from "./state.js";

/** Keeps what the farm hands to its user instead of sending. Returns the file's path. */
export function saveFile(target: Target, kind: "patch" | "advisory", content: string): string {
  const [folder, extension] = kind === "patch" ? ["patches", "patch"] : ["advisories", "md"];
  const path = join(farmHome().root, folder, target.upstream.full_name, `${slugOf(target)}.${extension}`);
  writeAtomically(path, content);
  chmodSync(path, 0o600);
  return path;
}

/** The same in every run, so that a run can find what a crashed one sent. */
export function slugOf({ issue, bugs }: Target): string {
  return issue ? `issue-${issue.number}` : `bug-${bugs?.[0]?.id}`;
}
