import { isDiskFull, messageOf, UsageError } from "../contract/errors.js";
import { classifyFailure, prepareEnvironment } from "../environment/index.js";
import { resultOf, takeBaseline } from "../fix/baseline.js";
import { type Stage, Worktree } from "../fix/worktree.js";
import { detectSuites } from "../runners/index.js";
import { cloneOf, updateClone } from "./clones.js";
import { record } from "./history.js";
import { policyOf, strictestOf, whyRefused } from "./policy.js";
import { readPolicyFiles, withDefaults } from "./policy-files.js";
import type { Farm, Outcome, Target } from "./state.js";
import { checkOut, emitFor, sessionFor } from "./worktrees.js";

/** Fetches the target, and reads its policy again from the commit that will be worked on. */
export async function clone(farm: Farm, target: Target): Promise<Outcome | undefined> {
  emitFor(farm, target)({ type: "stage", stage: "clone" });
  let base: string;
  try {
    base = await updateClone(farm, target.upstream);
    await checkOut(farm, target, base);
  } catch (error) {
    farm.session.signal.throwIfAborted();
    if (isDiskFull(error)) throw error;
    return { outcome: "failed", reason: `it could not be cloned: ${messageOf(error)}` };
  }
  record({ event: "cloned", target: target.id, detail: `${target.upstream.default_branch} at ${base.slice(0, 12)}` });
  const files = await readPolicyFiles(cloneOf(farm, target.upstream), base);
  target.policy = strictestOf(policyOf(withDefaults(files, target.ownerDefaults)), target.policy);
  const refused = whyRefused(target.policy);
  if (refused) return { outcome: "skipped", reason: refused };
  target.base = base;
  return undefined;
}

/** Installs the dependencies and takes the baseline, before anything is spent on a model. */
export async function build(farm: Farm, target: Target, base: string): Promise<Outcome | undefined> {
  const { env = "sandbox", unsandboxed } = farm.settings;
  const session = await sessionFor(farm, target).catch(asFailure);
  if ("outcome" in session) return session;
  const options = { env, unsandboxed, signal: session.signal, onEvent: session.emit };
  const environment = await prepareEnvironment(session.snapshot, options);
  if (environment.kind === "unbuildable") return { outcome: "unfarmable", reason: environment.reason };

  session.emit({ type: "stage", stage: "baseline" });
  return Worktree.at(session, base, async ({ tip }): Promise<Outcome | undefined> => {
    const baseline = await takeBaseline(tip);
    if (!baseline.hasTests && (await lacksEnvironment(tip)))
      return { outcome: "unfarmable", reason: `its tests cannot run here. ${baseline.notes.join(" ")}` };
    target.baseline = baseline;
    return undefined;
  }).catch(asFailure);
}

/** A repository's broken redhanded settings cost only its own target. */
function asFailure(error: unknown): Outcome {
  if (error instanceof UsageError && !isDiskFull(error)) return { outcome: "failed", reason: error.problem };
  throw error;
}

/** A suite that is red because of its code can still be worked on: fixes are compared with it test by test. */
async function lacksEnvironment(stage: Stage): Promise<boolean> {
  if (!stage.snapshot.files.some(({ kind }) => kind === "test")) return false;
  const results = await Promise.all(detectSuites(stage.snapshot).map((suite) => resultOf(stage, suite)));
  const causes = results.map(({ run }) => classifyFailure(run));
  return causes.includes("environment") && !causes.includes("code");
}
