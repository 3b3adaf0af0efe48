import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { findSandbox, unsandboxed } from "../sandbox/index.js";
import type { Sandbox, Workspace, WorkspaceSource } from "../sandbox/types.js";

/** Test runners use several cores themselves. */
const mostWorkspaces = Math.min(Math.max(Math.floor(availableParallelism() / 2), 2), 4);

export type SandboxChoice = { sandbox: Sandbox } | { sandbox?: undefined; reason: string; remedy: string };

/** The machine's sandbox. Only where it has none does `allowUnsandboxed` count. */
export async function chooseSandbox(allowUnsandboxed: boolean | undefined): Promise<SandboxChoice> {
  const search = await findSandbox();
  if (search.kind === "found") return { sandbox: search.sandbox };
  if (allowUnsandboxed) return { sandbox: unsandboxed };
  return { reason: search.reason, remedy: `${search.remedy} Or pass --unsandboxed to run the code unconfined.` };
}

/** A few throwaway copies of one source, made when first needed and lent out clean. */
export class Lab {
  readonly #idle: Workspace[] = [];
  readonly #limit = pLimit(mostWorkspaces);
  readonly #running = new Set<Promise<unknown>>();

  constructor(
    readonly sandbox: Sandbox,
    private readonly source: WorkspaceSource,
  ) {}

  use<T>(work: (workspace: Workspace) => Promise<T>): Promise<T> {
    const running = this.#limit(async () => {
      const used = this.#idle.pop();
      const workspace = used ?? (await this.sandbox.open(this.source));
      try {
        await used?.reset();
        return await work(workspace);
      } finally {
        this.#idle.push(workspace);
      }
    });
    this.#running.add(running);
    return running.finally(() => this.#running.delete(running));
  }

  /** Waits for work in progress, then removes the copies. */
  async close(): Promise<void> {
    await Promise.allSettled(this.#running);
    await Promise.all(this.#idle.splice(0).map((workspace) => workspace.dispose()));
  }
}
