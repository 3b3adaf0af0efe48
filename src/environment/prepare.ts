import { listSome } from "../contract/words.js";
import type { Snapshot } from "../repo/types.js";
import { projectOf } from "../runners/project.js";
import { callEngine, containerOf } from "../sandbox/container.js";
import { succeeded } from "../sandbox/output.js";
import type { Sandbox } from "../sandbox/types.js";
import { sandboxOf } from "../sandbox/workspace.js";
import { fingerprintOf, Slot, volumeOf } from "./cache.js";
import { ensureImage, findEngine } from "./image.js";
import { install } from "./install.js";
import { Tree } from "./tree.js";
import type { Environment, EnvironmentOptions } from "./types.js";

/** Where an install runs. `volume` is a container's: it can be pruned apart from our cache. */
interface Site {
  sandbox: Sandbox;
  fingerprint: string;
  programs?: string[];
  engine?: string;
  volume?: (...args: string[]) => Promise<boolean>;
}

export function prepareInSandbox(
  snapshot: Snapshot,
  sandbox: Sandbox,
  options: EnvironmentOptions,
): Promise<Environment> {
  const tree = new Tree(snapshot.dir);
  return prepare(
    snapshot,
    tree,
    { sandbox, fingerprint: fingerprintOf(tree, projectOf(snapshot), sandbox.kind) },
    options,
  );
}

export async function prepareInContainer(snapshot: Snapshot, options: EnvironmentOptions): Promise<Environment> {
  const tree = new Tree(snapshot.dir);
  const engine = await findEngine(options.signal);
  const built = await ensureImage(engine, tree, options);
  if (built.kind === "unbuildable") return built;
  const { tag, image } = built;
  const fingerprint = fingerprintOf(tree, projectOf(snapshot), engine.program, tag);
  const name = volumeOf(fingerprint);
  const sandbox = sandboxOf(containerOf({ engine, tag, volume: name }, image));
  const volume = async (...args: string[]) =>
    succeeded(await callEngine(engine.program, ["volume", ...args, name], { timeoutMs: 60_000 }));
  return prepare(
    snapshot,
    tree,
    { sandbox, fingerprint, programs: image.programs, engine: engine.program, volume },
    options,
  );
}

async function prepare(
  snapshot: Snapshot,
  tree: Tree,
  { sandbox, fingerprint, programs, engine, volume }: Site,
  options: EnvironmentOptions,
): Promise<Environment> {
  const slot = new Slot(fingerprint, engine);
  const source = { dir: snapshot.dir, origin: slot.origin, prepared: slot.prepared };
  const fill = async () => {
    await volume?.("rm", "--force");
    await volume?.("create");
    const installed = await install({ ...options, sandbox, source, tree, project: projectOf(snapshot) });
    if (installed.kind === "unbuildable") await volume?.("rm", "--force");
    return installed;
  };
  const result = await slot.fillOnce(fill, { ...options, isIntact: async () => volume?.("inspect") ?? true });
  if (result.kind === "unbuildable") return result;

  const { packages, gaps, cached } = result;
  const summary =
    packages.length === 0
      ? "No manifest names anything to install."
      : `Dependencies were installed for ${listSome(packages, 10)} (--env ${options.env}, fingerprint ${fingerprint}).`;
  const installed = { root: slot.origin, programs };
  return { kind: "ready", sandbox, source, snapshot: { ...snapshot, installed }, summary, gaps, cached };
}
