import { type Claim, type Finding, isDesign } from "../contract/finding.js";
import { asDismissed } from "../findings/dismissals.js";
import { assignIds, type Known } from "../findings/identity.js";
import { mergeClaims } from "../findings/merge.js";
import { judge } from "./judge.js";
import { groupByFix } from "./proof/group.js";
import { prove } from "./proof/prove.js";
import type { Scene } from "./scene.js";

/** Takes claims to their final status: merge, identify, judge, prove, group. It can be repeated with more claims. */
export async function verify(scene: Scene, reports: Claim[][]): Promise<Finding[]> {
  const { session, source, history, dismissals, stages, lab } = scene;
  const known = new Map<string, Known>(
    [...dismissals, ...history.findings, ...history.known].map((finding) => [finding.id, finding]),
  );
  const dismissalOf = new Map(dismissals.map((dismissal) => [dismissal.id, dismissal]));
  const identified = assignIds(mergeClaims(reports), [...known.values()], (file) => source.text(file), dismissalOf);

  const settled: Finding[] = [];
  const open: Finding[] = [];
  for (const finding of identified) {
    const dismissal = dismissalOf.get(finding.id);
    if (dismissal) settled.push(asDismissed(finding, dismissal));
    else if (finding.source !== "hunter" && finding.category === "compile")
      settled.push({ ...finding, status: "confirmed" });
    else if (session.staff.agents.length === 0) settled.push(unjudged(finding));
    else open.push(finding);
  }

  const judged = await judge(scene, open);
  const canProve = stages.prove && lab !== undefined && !session.asker.isWaiting;
  const provable = new Set(judged.filter(({ finding, isProvable }) => canProve && isProvable && !isDesign(finding)));
  const rest = [...settled, ...judged.filter((verdict) => !provable.has(verdict)).map(({ finding }) => finding)];
  if (!lab || provable.size === 0) return rest;

  const tried = await prove(
    scene,
    lab,
    [...provable].map(({ finding }) => finding),
  );
  return [...rest, ...(session.asker.isWaiting ? tried : await groupByFix(scene, lab, tried))];
}

function unjudged(finding: Finding): Finding {
  const status = finding.confidence === "low" ? "possible" : "confirmed";
  return { ...finding, status, reason: "Found by a built-in rule; no model checked it." };
}
