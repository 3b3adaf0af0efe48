import { mkdtempSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Scene } from "../audit/scene.js";
import { count, listSome } from "../contract/words.js";
import { foldersOf, prepareState } from "../jobs/folders.js";
import type { Repository } from "../repo/types.js";
import { clustersOf } from "./clusters.js";
import { checkFreshness } from "./freshness.js";
import { commonLeads, leadsOf } from "./leads.js";
import { publish, type Triage } from "./ledger.js";
import { readMatrix, readResultFile } from "./matrix/read.js";
import { hostsOf, type Matrix, nameOf } from "./matrix/types.js";
import { type IntegrationsSettings, isCodeOnly } from "./options.js";
import { excuseFor, type Profile, requireFences } from "./profile.js";
import { type IntegrationsResult, resultOf, type Stop } from "./result.js";
import type { Results, Runner } from "./runner.js";
import { Album, readerWithin } from "./shots.js";
import { retry, ruleByCode, type Suspect, suspectsOf } from "./suspects.js";
import { unviewed, view } from "./viewer.js";

const mostLeads = 8;
const codeOnlyNote = "Nothing was rerun and no model was asked, so flakes and drift are among the regressions.";

/** Clusters a result by code alone. It runs nothing, so it needs no sandbox, snapshot or lock. */
export async function triageFile(
  repository: Repository,
  file: string,
  profile: Profile | undefined,
): Promise<IntegrationsResult> {
  const matrix = await readMatrix(readResultFile(file), file, profile?.scenarioIs);
  if (profile) requireFences(profile, hostsOf(matrix.cells));
  const folders = await foldersOf(repository);
  const album = new Album(mkdtempSync(join(folders.cache, "images-")), profile);
  try {
    const shots = await album.collect(matrix.cells, readerWithin([repository.root, dirname(file)]));
    const suspects = suspectsOf({ matrix, shots }, profile);
    const { note, stop = profile && referenceStop(profile, matrix, suspects) } = await checkFreshness({
      repository,
      profile,
      matrix,
      file,
    });
    if (!stop) ruleWithoutModel(suspects);
    const limitations = [
      codeOnlyNote,
      ...(profile ? [] : ["There is no profile, so no host is known to be the reference, or unfinished."]),
      ...(note ? [note] : []),
    ];
    const clusters = stop ? [] : clustersOf(suspects);
    prepareState(repository, folders);
    const triage = { name: repository.name, matrix, suspects, clusters, limitations, stop, album: album.dir };
    return resultOf(publish(folders.state, triage));
  } finally {
    rmSync(album.dir, { recursive: true, force: true });
  }
}

/** Runs or reads the matrix, retries what is red, and classes it. Nothing in the repository changes. */
export async function triage(
  scene: Scene,
  runner: Runner,
  profile: Profile,
  settings: IntegrationsSettings,
): Promise<IntegrationsResult> {
  const { session } = scene;
  const obtained = await obtain(scene, runner, profile, settings);
  if (!obtained.results) return resultOf({ stop: obtained.stop });
  const { matrix } = obtained.results;
  requireFences(profile, hostsOf(matrix.cells));
  const suspects = suspectsOf(obtained.results, profile);
  const limitations = [obtained.note ?? [], isCodeOnly(settings) ? codeOnlyNote : []].flat();
  const finish = (fields: Pick<Triage, "clusters" | "stop">) => {
    const name = session.repository.name;
    return publish(session.folders.state, { name, matrix, suspects, limitations, album: runner.album.dir, ...fields });
  };
  const rerun = async (isReference: boolean): Promise<void> => {
    if (isCodeOnly(settings)) return;
    const chosen = suspects.filter(({ cell }) => (cell.host === profile.referenceHost) === isReference);
    limitations.push(
      ...(await retry(runner, chosen, (cell) => session.emit({ type: "stage", stage: "retry", detail: nameOf(cell) }))),
    );
  };

  if (!obtained.stop) await rerun(true);
  const stop = obtained.stop ?? referenceStop(profile, matrix, suspects);
  if (stop) return resultOf(finish({ clusters: [], stop }));
  await rerun(false);

  if (isCodeOnly(settings)) ruleWithoutModel(suspects);
  for (const suspect of suspects) suspect.ruling ??= ruleByCode(suspect);
  const undecided = suspects.filter(({ ruling }) => !ruling);
  const shortfalls = await view(session, undecided, runner.album.dir);
  if (session.asker.isWaiting) return resultOf({ status: "waiting" });
  limitations.push(...shortfalls);
  const clusters = withLeads(scene, profile, clustersOf(suspects));
  return resultOf({ ...finish({ clusters }), status: shortfalls.length > 0 ? "partial" : "complete" });
}

async function obtain(
  { session }: Scene,
  runner: Runner,
  profile: Profile,
  { fromMatrix, regen }: IntegrationsSettings,
): Promise<{ results?: Results; stop?: Stop; note?: string }> {
  const { repository } = session;
  if (!fromMatrix && regen !== false) {
    session.emit({ type: "stage", stage: "matrix" });
    const run = await runner.full();
    if (run.kind === "read") return { results: run };
    return { stop: { reason: "no-result", detail: `The full run gave no matrix: ${run.reason}` } };
  }
  const file = fromMatrix ?? join(repository.root, profile.results);
  const matrix = await runner.read(readResultFile(file), file);
  const shots = await runner.album.collect(matrix.cells, readerWithin([repository.root, dirname(file)]));
  const freshness = await checkFreshness({ repository, profile, matrix, file, build: await runner.fingerprint() });
  return { results: { matrix, shots }, ...freshness };
}

function ruleWithoutModel(suspects: Suspect[]): void {
  for (const suspect of suspects) suspect.ruling ??= ruleByCode(suspect) ?? unviewed("this triage is by code alone");
}

/** A flake in the reference host, or a scenario that it does not support, stops nothing. */
function referenceStop(profile: Profile, matrix: Matrix, suspects: Suspect[]): Stop | undefined {
  const { referenceHost } = profile;
  const red = suspects.filter(({ cell, ruling }) => cell.host === referenceHost && !ruling);
  if (red.length > 0) {
    const scenarios = listSome(red.map(({ cell }) => cell.scenario));
    const detail = `The reference host, ${referenceHost}, is red in ${scenarios}, so the fault is not a host's. Mend the shared code or the test set-up first.`;
    return { reason: "reference-red", detail };
  }
  const own = matrix.cells.filter(({ host }) => host === referenceHost);
  const unrun = own.filter((cell) => cell.status === "notrun" && !excuseFor(profile, cell));
  if (unrun.length === 0 && own.some(({ status }) => status !== "skipped" && status !== "notrun")) return undefined;
  const what = unrun.length > 0 ? `did not run ${count(unrun.length, "scenario")}` : "ran no scenario";
  return {
    reason: "reference-not-run",
    detail: `The reference host, ${referenceHost}, ${what}. Run the whole matrix.`,
  };
}

function withLeads(scene: Scene, profile: Profile, clusters: Triage["clusters"]): Triage["clusters"] {
  const known = new Map<string, Set<string>>();
  const leadsByHost = (host: string): Set<string> => {
    const leads = known.get(host) ?? new Set(leadsOf(scene, profile, [host]));
    known.set(host, leads);
    return leads;
  };
  return clusters.map((cluster) =>
    cluster.class === "regression"
      ? { ...cluster, leads: commonLeads(leadsByHost, cluster.cells).slice(0, mostLeads) }
      : cluster,
  );
}
