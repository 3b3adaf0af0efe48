import type { z } from "zod";
import type { Finding } from "../contract/finding.js";
import { count } from "../contract/words.js";
import { rank } from "../findings/rank.js";
import { type Outcome, whyUnanswered } from "../jobs/asker.js";
import type { Reserve } from "../jobs/budget.js";
import { type Case, caseOf, draftCases, packCases } from "./dossier.js";
import { noteShortfall } from "./hunt/pass.js";
import { isWeakGround } from "./roles/grounds.js";
import { type RefereeRuling, referee } from "./roles/referee.js";
import { type SkepticRuling, skeptic } from "./roles/skeptic.js";
import type { Scene } from "./scene.js";

const findingsInAJob = { usual: 20, quick: 45 };
/** The skeptic leaves as much for the referee as it takes itself. */
const forTheReferee: Reserve = { share: 0.15, jobs: 1 };

/** Begins the reason of a bug that is both low and rare. Most are nitpicks, so one is proven and fixed only by name. */
export const tooSlight = "Too slight and too rare to be worth a proof:";

export interface Judged {
  finding: Finding;
  /** The referee ruled it a bug and no ruling is missing, so a test can prove it, even after a split vote. */
  isProvable: boolean;
}

/** A role's ruling, or why there is none. */
type Vote<Ruling> = Ruling | { verdict: "missing"; reason: string; wasAsked: boolean };

/** The skeptic costs as much as the referee and seldom changes an outcome. A reported symptom has too few findings to save on. */
export function hasSkeptic({ depth, settings }: Scene): boolean {
  return depth !== "quick" || settings.issue !== undefined;
}

/** Has the skeptic and then the referee rule on each finding. Neither sees what the other said. */
export async function judge(scene: Scene, findings: Finding[]): Promise<Judged[]> {
  const { session } = scene;
  const cases = rank(findings).map((finding) => caseOf(scene, finding));
  if (!hasSkeptic(scene)) {
    const rulings = await poll(scene, referee, cases);
    return cases.map((subject) => decide(scene, subject.finding, undefined, rulings(subject)));
  }
  const challenges = await poll(scene, skeptic, cases, forTheReferee);
  const challenged = cases.filter((subject) => {
    const vote = challenges(subject);
    return !session.asker.isWaiting && (vote.verdict !== "missing" || vote.wasAsked);
  });
  const rulings = await poll(scene, referee, challenged);
  return cases.map((subject) => decide(scene, subject.finding, challenges(subject), rulings(subject)));
}

async function poll<R extends typeof skeptic | typeof referee>(
  scene: Scene,
  role: R,
  cases: Case[],
  reserve?: Reserve,
): Promise<(subject: Case) => Vote<z.output<R["answer"]>["rulings"][number]>> {
  if (cases.length > 0) scene.session.emit({ type: "stage", stage: role.name, detail: count(cases.length, "finding") });
  const outcomes: Map<string, Outcome<z.output<R["answer"]>>> = await scene.session.asker.ask<Case, R["answer"]>({
    role,
    subjects: cases,
    pack: (open) => packCases(scene, open, findingsInAJob[scene.depth === "quick" ? "quick" : "usual"]),
    draft: (batch) => draftCases(scene, role.name === "skeptic" ? "challenge" : "rule on", batch),
    desk: scene.desk,
    reserve,
  });
  for (const outcome of outcomes.values()) if (outcome.kind !== "answered") noteShortfall(scene, outcome);

  return ({ key, finding }) => {
    const outcome = outcomes.get(key);
    if (outcome?.kind !== "answered") {
      return {
        verdict: "missing",
        reason: `The ${role.name} has not ruled on it: ${whyUnanswered(outcome)}.`,
        wasAsked: outcome?.kind === "failed",
      };
    }
    const ruling = outcome.answer.rulings.find(({ id }) => id.trim() === finding.id);
    return ruling ?? { verdict: "missing", reason: `The ${role.name} gave no ruling on it.`, wasAsked: true };
  };
}

/** It takes every vote to confirm a finding, and two, on sound grounds, to dismiss one. */
function decide(
  { settings }: Scene,
  claimed: Finding,
  challenge: Vote<SkepticRuling> | undefined,
  ruling: Vote<RefereeRuling>,
): Judged {
  const unsettled = (finding: Finding, reason: string): Judged => ({
    finding: { ...finding, status: "possible", reason },
    isProvable: false,
  });
  if (challenge?.verdict === "missing") return unsettled(claimed, challenge.reason);
  if (ruling.verdict === "missing") return unsettled(claimed, ruling.reason);

  const isDisproved = challenge?.verdict === "disproved";
  const finding: Finding = {
    ...claimed,
    severity: ruling.severity,
    confidence: ruling.confidence,
    likelihood: ruling.likelihood ?? undefined,
    silent: ruling.silent ?? undefined,
    against: (isDisproved ? challenge.reason : challenge?.against) || ruling.against || claimed.against,
  };
  if (ruling.verdict === "unsure") return unsettled(finding, `The referee was unsure: ${ruling.reason}`);
  // A bug that somebody has met and reported is not too rare.
  const isSlight = ruling.severity === "low" && ruling.likelihood === "rare" && settings.issue === undefined;
  if (ruling.verdict === "bug" && isSlight) return unsettled(finding, `${tooSlight} ${ruling.reason}`);
  if (ruling.verdict === "bug") {
    const doubt = isDisproved
      ? "Split vote: the skeptic ruled against it, and the referee for it:"
      : ruling.confidence === "low" && "Upheld with low confidence:";
    const status = doubt ? "possible" : "confirmed";
    return {
      finding: { ...finding, status, reason: doubt ? `${doubt} ${ruling.reason}` : undefined },
      isProvable: true,
    };
  }

  const verdict = ruling.verdict === "intentional" ? "intentional" : "not a bug";
  if (!challenge) return unsettled(finding, `The referee alone ruled it ${verdict}: ${ruling.reason}`);
  if (!isDisproved)
    return unsettled(
      finding,
      `Split vote: the skeptic could not disprove it, and the referee ruled it ${verdict}: ${ruling.reason}`,
    );
  if (isWeakGround(challenge) || isWeakGround(ruling)) {
    return unsettled(finding, `Ruled ${verdict} on a ground that can only lower its severity: ${ruling.reason}`);
  }
  return {
    finding: { ...finding, status: "dismissed", reason: `Ruled ${verdict}: ${ruling.reason}` },
    isProvable: false,
  };
}
