import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { UsageError } from "../contract/errors.js";
import { type Environment, type EnvironmentOptions, prepareEnvironment } from "../environment/index.js";
import type { Snapshot } from "../repo/types.js";
import { maskSecrets } from "../report/secrets.js";
import { chooseSandbox, type SandboxChoice } from "../sandbox/index.js";
import { shorten } from "../sandbox/output.js";
import type { Sandbox, Workspace, WorkspaceSource } from "../sandbox/types.js";

export { chooseSandbox, type SandboxChoice };

/** Test runners use several cores themselves. */
const mostWorkspaces = Math.min(Math.max(Math.floor(availableParallelism() / 2), 2), 4);

/** What a snapshot's code runs in, and what the report should say of that. */
export interface Equipment {
  snapshot: Snapshot;
  sandbox: SandboxChoice;
  /** Undefined when nothing may run. Whoever asked for it closes it. */
  lab?: Lab;
  /** Undefined with `--env none`. */
  environment?: Environment;
}

/** Nothing runs when dependencies were asked for and did not install: every failure would be blamed on the wrong thing. */
export async function equip(
  snapshot: Snapshot,
  { env = "none", ...options }: Partial<EnvironmentOptions>,
): Promise<Equipment> {
  if (env === "none") {
    const sandbox = await chooseSandbox(options.unsandboxed);
    const source = { dir: snapshot.dir, origin: snapshot.repository.root };
    return { snapshot, sandbox, lab: sandbox.sandbox && new Lab(sandbox.sandbox, source) };
  }
  const environment = await prepareEnvironment(snapshot, { ...options, env });
  if (environment.kind === "ready") {
    const { sandbox, source } = environment;
    return { snapshot: environment.snapshot, sandbox: { sandbox }, lab: new Lab(sandbox, source), environment };
  }
  const reason = `The environment could not be built: ${environment.reason}`;
  const remedy = "Mend that, or install the dependencies yourself and use --env none.";
  const output = maskSecrets(shorten(environment.output, 1500));
  options.onEvent?.({ type: "notice", level: "warning", message: `${reason}\n${output}`.trim() });
  return { snapshot, sandbox: { reason, remedy }, environment };
}

/** For a choice that has no sandbox. */
export function refuse(sandbox: SandboxChoice): never {
  const { reason, remedy } = sandbox as Extract<SandboxChoice, { reason: string }>;
  throw new UsageError(`A model's code runs only in a sandbox. ${reason}`, remedy);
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
      const workspace = (await this.#cleanIdle()) ?? (await this.sandbox.open(this.source));
      try {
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

  /** A copy that cannot be reset is thrown away. */
  async #cleanIdle(): Promise<Workspace | undefined> {
    const used = this.#idle.pop();
    try {
      await used?.reset();
      return used;
    } catch {
      await used?.dispose().catch(() => {});
      return undefined;
    }
  }
}
