import { afterAll } from "vitest";
import { findSandbox, unsandboxed } from "../../src/sandbox/index.js";
import type { Sandbox, Workspace } from "../../src/sandbox/types.js";
import { makeFolder } from "../support/folders.js";

const opened: Workspace[] = [];
afterAll(() => Promise.all(opened.map((workspace) => workspace.dispose())));

const search = await findSandbox();
/** The real sandbox where there is one, so that tests of what runs in it need only Node. */
export const bestSandbox = search.kind === "found" ? search.sandbox : unsandboxed;

/** A workspace whose source has `files`, and whose origin also has whatever `install` puts there. */
export async function open(
  files: Record<string, string>,
  install?: (origin: string) => unknown,
  sandbox: Sandbox = bestSandbox,
) {
  const [dir, origin] = [makeFolder(files), makeFolder(files)];
  install?.(origin);
  const workspace = await sandbox.open({ dir, origin });
  opened.push(workspace);
  const sh = (script: string, more = {}) => workspace.run({ argv: ["sh", "-c", script], timeoutMs: 120_000, ...more });
  return { workspace, dir, origin, sh };
}
