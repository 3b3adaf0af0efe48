import { findBubblewrap } from "./bubblewrap.js";
import type { Confinement } from "./confinement.js";
import { execute } from "./execute.js";
import { findSeatbelt } from "./seatbelt.js";
import type { Sandbox, SandboxSearch } from "./types.js";
import { sandboxOf } from "./workspace.js";

export type SandboxChoice = { sandbox: Sandbox } | { sandbox?: undefined; reason: string; remedy: string };

/** The machine's sandbox. Only where it has none does `allowUnsandboxed` count. */
export async function chooseSandbox(allowUnsandboxed: boolean | undefined): Promise<SandboxChoice> {
  const search = await findSandbox();
  if (search.kind === "found") return { sandbox: search.sandbox };
  if (allowUnsandboxed) return { sandbox: unsandboxed };
  return { reason: search.reason, remedy: `${search.remedy} Or pass --unsandboxed to run the code unconfined.` };
}

/** This machine's sandbox, once it has been seen to start. */
export async function findSandbox(): Promise<SandboxSearch> {
  if (process.platform === "linux") return findBubblewrap();
  if (process.platform === "darwin") return findSeatbelt();
  return {
    kind: "unavailable",
    reason: `redhanded has no sandbox for ${process.platform}.`,
    remedy: "Run it on Linux with bubblewrap (WSL 2 on Windows) or on macOS.",
  };
}

const none: Confinement = {
  kind: "unsandboxed",
  description: "none: commands ran on a throwaway copy with a clean environment, but with the user's own rights",
  remaps: false,
  overlays: false,
  run: (_launch, command) => execute(command),
};

export const unsandboxed: Sandbox = sandboxOf(none);
