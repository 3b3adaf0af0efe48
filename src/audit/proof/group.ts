import type { Finding } from "../../contract/finding.js";
import { groupBy, unique } from "../../contract/lists.js";
import { rank } from "../../findings/rank.js";
import { neighboursOf } from "../hunt/pack.js";
import type { Lab } from "../lab.js";
import { remember } from "../memo.js";
import type { Scene } from "../scene.js";
import { passesWith } from "./check.js";

/** Each patch is tried on this many of the nearest other proofs, which keeps the cost linear. */
const mostTried = 6;

/** When one finding's patch turns another's test green, they are one bug: the other becomes one of its `alsoAt`. */
export async function groupByFix(scene: Scene, lab: Lab, findings: Finding[]): Promise<Finding[]> {
  const proven = rank(findings.filter(({ status }) => status === "proven"));
  const byFile = groupBy(
    proven.flatMap((finding) => filesOf(finding).map((file) => ({ file, finding }))),
    ({ file }) => file,
  );
  const standing = new Map(findings.map((finding) => [finding.id, finding]));

  for (const cause of proven) {
    if (!standing.has(cause.id)) continue;
    const related = filesOf(cause).flatMap((file) => [file, ...neighboursOf(scene, file)]);
    const candidates = unique([
      ...related.flatMap((file) => byFile.get(file) ?? []).map(({ finding }) => finding),
      ...(proven.length <= mostTried + 1 ? proven : []),
    ])
      .filter((other) => other !== cause && standing.has(other.id))
      .sort((a, b) => distance(cause, a) - distance(cause, b))
      .slice(0, mostTried);
    const cured = await Promise.all(candidates.map((symptom) => cures(scene, lab, cause, symptom)));
    for (const { id } of candidates.filter((_, index) => cured[index])) {
      const [whole, part] = [standing.get(cause.id), standing.get(id)];
      if (!whole || !part) continue;
      standing.set(cause.id, absorb(whole, part));
      scene.absorbed.push(part);
      standing.delete(id);
    }
  }
  return [...standing.values()];
}

function cures(scene: Scene, lab: Lab, { patch }: Finding, { proof }: Finding): Promise<boolean> | boolean {
  if (!patch || !proof) return false;
  const run = () => lab.use((workspace) => passesWith(workspace, proof.test, patch.edits, scene.session.signal));
  return remember(scene, ["cures", patch.edits, proof.test], run);
}

function absorb(whole: Finding, part: Finding): Finding {
  const { id, file, startLine, endLine, title } = part;
  const [worst = whole] = rank([whole, part]);
  return {
    ...whole,
    severity: worst.severity,
    tags: unique([...whole.tags, ...part.tags]),
    alsoAt: [...(whole.alsoAt ?? []), { id, file, startLine, endLine, title }, ...(part.alsoAt ?? [])],
  };
}

function filesOf({ file, patch }: Finding): string[] {
  return unique([file, ...(patch?.edits.map((edit) => edit.file) ?? [])]);
}

/** Patches that touch the same text come first, then findings near each other in one file. */
function distance(a: Finding, b: Finding): number {
  const touchSameText = a.patch?.edits.some((x) =>
    b.patch?.edits.some((y) => x.file === y.file && (x.find.includes(y.find) || y.find.includes(x.find))),
  );
  if (touchSameText) return -1;
  return a.file === b.file ? Math.abs(a.startLine - b.startLine) : 100;
}
