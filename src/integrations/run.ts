import { join } from "node:path";
import { scopeOf } from "../audit/audit.js";
import { type Scene, setScene } from "../audit/scene.js";
import { UsageError } from "../contract/errors.js";
import type { RunHooks } from "../contract/options.js";
import { count } from "../contract/words.js";
import { requireHead } from "../fix/git-reads.js";
import { passGate } from "../jobs/gates.js";
import { type Session, withSession } from "../jobs/session.js";
import { loadConfig } from "../repo/config.js";
import { takeSnapshot } from "../repo/snapshot.js";
import type { Repository } from "../repo/types.js";
import { commandLine } from "./command.js";
import { draftProfile } from "./init.js";
import { approvedClusters } from "./ledger.js";
import { nameOf } from "./matrix/types.js";
import { type IntegrationsSettings, isCodeOnly } from "./options.js";
import { confirmProfile, type Profile, profileFile, requireProfile } from "./profile.js";
import { repair } from "./repair.js";
import { type IntegrationsResult, resultOf } from "./result.js";
import { Runner } from "./runner.js";
import { triageLines } from "./summary.js";
import { triage } from "./triage.js";

/** All of `integrations` that runs a command or asks a model. */
export async function runIntegrations(
  repository: Repository,
  settings: IntegrationsSettings,
  hooks: RunHooks,
  mode: "start" | "resume",
): Promise<IntegrationsResult> {
  if (!settings.init) requireProfile(repository.root);
  if (settings.fromLedger) await requireHead(repository, "A repair");
  const config = loadConfig(repository.root, hooks.onEvent);
  // The profile is read from the working tree, so that it can be corrected while a run waits at a gate.
  const scope = scopeOf(repository, config, {}, join(repository.root, profileFile));
  const options = isCodeOnly(settings) ? { ...settings, agent: "none" as const } : settings;
  const request = { workflow: "integrations", repository, config, options, hooks, mode };
  return withSession(
    { ...request, takeSnapshot: (parent) => takeSnapshot(repository, scope, parent) },
    async (session) => ({ ...(await workflow(session, settings)), usage: session.asker.usage }),
  );
}

async function workflow(session: Session, settings: IntegrationsSettings): Promise<IntegrationsResult> {
  const { root } = session.repository;
  const path = join(root, profileFile);
  const stop = settings.init && (await inScene(session, (scene) => draftProfile(scene, settings.fromMatrix)));
  if (stop) return resultOf({ stop, profile: path });

  const profile = requireProfile(root);
  const verdict = await confirmProfile(session, profile);
  if (!verdict) return resultOf({ gate: "PROFILE", profile: path });
  if (verdict === "rejected") {
    const detail = `The profile was rejected, so nothing was run. Correct ${profileFile}, and run the command again.`;
    return resultOf({ stop: { reason: "profile-rejected", detail }, profile: path });
  }
  if (settings.init) return resultOf({ profile: path });
  if (settings.fromLedger)
    return repair(session, profile, approvedClusters(settings.fromLedger, settings.clusters ?? []));

  const triaged = await inScene(session, (scene) => {
    const { lab, snapshot, sandbox } = scene;
    if (lab) return triage(scene, new Runner(session, profile, { lab, snapshot }), profile, settings);
    const { reason, remedy } = sandbox as Extract<Scene["sandbox"], { reason: string }>;
    throw new UsageError(`The profile's commands run only in a sandbox. ${reason}`, remedy);
  });
  const isOver = settings.triageOnly || triaged.status !== "complete" || triaged.clusters.length === 0;
  return isOver ? triaged : afterTriage(session, profile, triaged);
}

/** The CLUSTERS gate, then the REBAKE gate, then the repairs that the first approved. */
async function afterTriage(
  session: Session,
  profile: Profile,
  triaged: IntegrationsResult,
): Promise<IntegrationsResult> {
  const regressions = triaged.clusters.filter((cluster) => cluster.class === "regression");
  const canRepair = regressions.length > 0 && session.staff.agents.length > 0 && session.snapshot.commit !== null;
  const clusters = await passGate(session, {
    name: "CLUSTERS",
    shown: triageLines(triaged, Infinity).join("\n"),
    question: canRepair
      ? `Repair ${count(regressions.length, "regression")}, on a new branch?`
      : "Do you accept this triage? Nothing will be repaired.",
  });
  if (!clusters) return { ...triaged, status: "waiting", gate: "CLUSTERS" };

  const result = { ...triaged };
  const drift = triaged.clusters.filter((cluster) => cluster.class === "drift");
  if (drift.length > 0) {
    const lines = drift.map(({ id, cells, reason }) => `${id}  ${cells.map(nameOf).join(", ")}\n        ${reason}`);
    const rebake = await passGate(session, {
      name: "REBAKE",
      shown: [...lines, `Compare the images in ${triaged.grid}. A wrong golden hides a bug for good.`].join("\n"),
      question: "Are these changes harmless? A yes lists the commands that replace their goldens, and runs none.",
    });
    if (!rebake) return { ...triaged, status: "waiting", gate: "REBAKE" };
    if (rebake.verdict === "approved")
      result.rebake = drift
        .flatMap(({ cells }) => cells)
        .flatMap(
          (cell) => commandLine(profile.commands.rebake, { ...cell, concurrency: "1", results: profile.results }) ?? [],
        );
  }
  if (clusters.verdict === "rejected" || !canRepair) return result;
  const { status, stop, repairs, branch, limitations } = await repair(session, profile, regressions);
  return { ...result, status, stop, repairs, branch, limitations: [...result.limitations, ...limitations] };
}

async function inScene<T>(session: Session, work: (scene: Scene) => Promise<T>): Promise<T> {
  const { unsandboxed } = session.record.options;
  const scene = await setScene(
    session,
    session.snapshot,
    { unsandboxed },
    { findings: [], known: [], coverage: new Map() },
  );
  try {
    return await work(scene);
  } finally {
    await scene.lab?.close();
  }
}
