import { type Finding, isDesign, isUpheld } from "../contract/finding.js";
import { unique } from "../contract/lists.js";
import { version } from "../contract/package.js";
import type { AuditResult, RunInfo } from "../contract/result.js";
import { count, listSome } from "../contract/words.js";
import type { History } from "../findings/history.js";
import type { Reserve } from "../jobs/budget.js";
import type { Session } from "../jobs/session.js";
import { describeStaff } from "../jobs/staff.js";
import type { Snapshot } from "../repo/types.js";
import { Briefing } from "./hunt/briefing.js";
import { exhibitPass } from "./hunt/exhibits.js";
import { type Coverage, describe, huntAll } from "./hunt/index.js";
import { type Hunt, runPass } from "./hunt/pass.js";
import { siblingExhibits } from "./hunt/siblings.js";
import { hasSkeptic, tooSlight } from "./judge.js";
import type { AuditSettings } from "./options.js";
import { fileOutcomes } from "./outcomes.js";
import { reconcile } from "./reconcile.js";
import { type Scene, setScene } from "./scene.js";
import { checkStatically, type StaticResults } from "./static-checks.js";
import { verify } from "./verify.js";

/** The hunt first leaves 30% of the budget for verifying. If that turns out to need less, it goes on and leaves 10%. */
const reserves: Reserve[] = [
  { share: 0.3, jobs: 2 },
  { share: 0.1, jobs: 2 },
];

export const sharedContextNote = "One context played every role in turn, so no role was independent of the others.";

export interface Audited {
  result: AuditResult;
  /** What the next audit should start from. */
  history: History;
}

/** Audits one snapshot. It writes no report and no ledger, so other workflows can run it on any content. */
export async function auditSnapshot(
  session: Session,
  snapshot: Snapshot,
  settings: AuditSettings,
  history: History,
): Promise<Audited> {
  const scene = await setScene(session, snapshot, settings, history);
  try {
    const statics = await checkStatically(scene);
    const { coverage, found } = await investigate(scene, statics);
    const files = fileOutcomes(scene, coverage);
    const reconciled = await reconcile(scene, found, files, statics, coverage);
    const { asker } = session;
    const result: AuditResult = {
      schemaVersion: 1,
      status: asker.isWaiting ? "waiting" : scene.record.shortfalls.size > 0 ? "partial" : "complete",
      files,
      usage: asker.usage,
      findings: reconciled.findings,
      gone: asker.isWaiting || settings.dryRun ? [] : reconciled.gone,
      rejected: [...scene.record.rejected, ...asker.setAside],
      checks: statics.checks,
      run: describeRun(scene, found),
      ...(settings.dryRun && { plan: asker.planned }),
    };
    return { result, history: reconciled.history };
  } finally {
    await scene.lab?.close();
  }
}

async function investigate(scene: Scene, statics: StaticResults): Promise<{ coverage: Coverage; found: Finding[] }> {
  const { asker, budget } = scene.session;
  const { record } = scene;
  const briefing = new Briefing(scene, statics);
  const reports: Hunt["reports"] = new Map();
  const hunt = { scene, briefing, reports, deepRounds: new Map<string, number>() };
  const verifyAll = (): Promise<Finding[]> => verify(scene, [...statics.reports, ...reports.values()]);
  const [methodBefore, limitationsBefore] = [record.method.length, record.limitations.length];

  let coverage: Coverage = { units: [], outcomes: new Map() };
  let found: Finding[] = [];
  for (const reserve of reserves) {
    record.shortfalls.clear();
    record.method.length = methodBefore;
    record.limitations.length = limitationsBefore;
    coverage = await huntAll({ ...hunt, reserve });
    if (asker.isWaiting || scene.settings.dryRun) return { coverage, found };
    const wasHeldBack = record.shortfalls.size > 0 && budget.refusal(reserve) !== undefined;
    found = await verifyAll();
    if (asker.isWaiting) return { coverage, found };
    if (!wasHeldBack) break;
  }

  if (scene.stages.siblings && scene.depth !== "quick") {
    const pass = exhibitPass(scene, "siblings", siblingExhibits(scene, found), found);
    const searched = await runPass({ ...hunt, reserve: { share: 0, jobs: 2 } }, pass);
    describe(scene, "Search for each proven mistake elsewhere", searched);
    if (searched.size > 0 && !asker.isWaiting) found = await verifyAll();
  }
  return { coverage, found };
}

function describeRun(scene: Scene, found: Finding[]): RunInfo {
  const { session, snapshot, record, sandbox, depth } = scene;
  const verification = describeVerification(scene, found);
  const slight = found.filter(({ reason }) => reason?.startsWith(tooSlight)).length;
  return {
    repository: session.repository.name,
    commit: snapshot.commit,
    branch: snapshot.branch,
    dirty: snapshot.dirty,
    date: session.record.startedAt,
    scope: scene.settings.issue ? `${snapshot.scope}, for a reported symptom` : snapshot.scope,
    depth,
    agent: describeStaff(session.staff),
    sandbox: sandbox.sandbox?.description ?? "none available",
    method: [...record.method, ...verification.method],
    limitations: unique([
      ...(scene.settings.sharedContext ? [sharedContextNote] : []),
      ...verification.limitations,
      ...(slight > 0
        ? [
            `Listed as possible, for being both low and rare: ${count(slight, "bug")}. \`redhanded fix <id>\` proves and fixes one.`,
          ]
        : []),
      ...record.limitations,
      ...(snapshot.absent.length > 0
        ? [`Submodules that are not checked out were not audited: ${listSome(snapshot.absent, 20)}.`]
        : []),
      ...(session.folders.distrust ? [`.bugaudit ${session.folders.distrust}, so nothing in it was trusted.`] : []),
    ]),
    ...(record.shortfalls.size > 0 && { stoppedBy: listSome([...record.shortfalls], 3) }),
    version,
  };
}

function describeVerification(scene: Scene, found: Finding[]): Pick<RunInfo, "method" | "limitations"> {
  const { session, stages, sandbox } = scene;
  const dismissed = new Set(scene.dismissals.map(({ id }) => id));
  if (session.staff.agents.length === 0) return { method: [], limitations: [] };
  const judged = found.filter(
    ({ id, source, category }) => !dismissed.has(id) && (source === "hunter" || category !== "compile"),
  );
  const judges = hasSkeptic(scene) ? "a skeptic and then a referee, in separate jobs" : "a referee alone";
  const method =
    judged.length === 0
      ? []
      : [`Each quote was checked against its file, and ${count(judged.length, "finding")} went to ${judges}.`];
  if (!stages.prove) return { method, limitations: ["Proofs were turned off, so no finding was tested."] };
  if (!sandbox.sandbox)
    return {
      method,
      limitations: [
        `No finding was proven, because a model's tests run only in a sandbox. ${sandbox.reason} ${sandbox.remedy}`,
      ],
    };

  const testable = judged.filter(
    (finding) => isUpheld(finding) && !isDesign(finding) && finding.patch?.kind !== "docs",
  );
  const proven = testable.filter(({ proof }) => proof).length;
  if (testable.length === 0) return { method, limitations: [] };
  return {
    method: [
      ...method,
      `Proof: for ${proven} of ${count(testable.length, "upheld finding")} that a test could apply to, the engine saw a test fail twice and pass with the patch.`,
    ],
    limitations:
      proven > 0
        ? ["A proof shows that its patch cures its bug, not that it breaks nothing else; `redhanded fix` checks that."]
        : [],
  };
}
