import { posix } from "node:path";
import type { Workspace } from "./types.js";

/** Puts the copy of the package in `dir` ahead of any installed release of it, for flat and `src` layouts. */
export async function pythonPath(
  workspace: Workspace,
  dir: string,
  more: string[] = [],
): Promise<{ PYTHONPATH: string }> {
  const srcIsPackage = await workspace.read(posix.join(dir, "src/__init__.py"));
  const own = [dir, ...(srcIsPackage ? [] : [posix.join(dir, "src")])].map((path) => posix.join(workspace.root, path));
  return { PYTHONPATH: [...own, ...more].join(":") };
}
