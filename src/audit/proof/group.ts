import { type Edit, type Finding, isAtLeast } from "../../contract/finding.js";
import { groupBy, unique } from "../../contract/lists.js";
import { rank } from "../../findings/rank.js";
import { neighboursOf } from "../hunt/pack.js";
import type { Lab } from "../lab.js";
import { remember } from "../memo.js";
import type { Scene } from "../scene.js";
import { passesWith } from "./check.js";

/** Each test is tried with this many of the nearest other patches, which keeps the cost linear. */
const mostTried = 6;

/** When one finding's patch turns another's test green, they are one bug: the other becomes one of its `alsoAt`. */
export async function groupByFix(scene: Scene, lab: Lab, findings: Finding[]): Promise<Finding[]> {
  const proven = rank(findings.filter(({ status }) => status === "proven"));
  const byFile = groupBy(
    proven.flatMap((finding) => filesOf(finding).map((file) => ({ file, finding }))),
    ({ file }) => file,
  );
  const nearest = (symptom: Finding): Finding[] => {
    const related = filesOf(symptom).flatMap((file) => [file, ...neighboursOf(scene, file)]);
    const nearby = related.flatMap((file) => byFile.get(file) ?? []).map(({ finding }) => finding);
    return unique(proven.length <= mostTried + 1 ? proven : nearby)
      .filter((other) => other !== symptom)
      .sort((a, b) => distance(symptom, a) - distance(symptom, b))
      .slice(0, mostTried);
  };
  const links = await Promise.all(
    proven.map(async (symptom) =>
      (await curesAmong(scene, lab, symptom, nearest(symptom))).map((cause) => ({ cause, symptom })),
    ),
  );
  const byCause = groupBy(links.flat(), ({ cause }) => cause);

  const standing = new Map(findings.map((finding) => [finding.id, finding]));
  for (const cause of proven) {
    const cured = byCause.get(cause)?.map(({ symptom }) => symptom) ?? [];
    const curedIds = new Set<string | undefined>(cured.map(({ id }) => id));
    for (const symptom of cured) {
      const [whole, part] = [standing.get(cause.id), standing.get(symptom.id)];
      // The symptoms under `part` would lose the only patch that is known to cure them.
      if (!whole || !part || part.alsoAt?.some(({ id }) => !curedIds.has(id))) continue;
      standing.set(cause.id, absorb(whole, part));
      standing.delete(symptom.id);
      scene.absorbed.push(part);
    }
  }
  return [...standing.values()];
}

/** Most patches cure no other test, so those that apply together are tried together, and singly only if that is green. */
async function curesAmong(scene: Scene, lab: Lab, { proof }: Finding, candidates: Finding[]): Promise<Finding[]> {
  if (!proof) return [];
  const editsOf = (causes: Finding[]): Edit[] => causes.flatMap(({ patch }) => patch?.edits ?? []);
  const isGreen = (causes: Finding[]): Promise<boolean> => {
    const edits = editsOf(causes);
    const run = () => lab.use((workspace) => passesWith(workspace, proof.test, edits, scene.session.signal));
    return remember(scene, ["cures", edits, proof.test], run);
  };

  const together: Finding[] = [];
  const singly: Finding[] = [];
  for (const candidate of candidates) {
    const { kind } = await scene.source.withEdits(editsOf([...together, candidate]));
    (kind === "applied" ? together : singly).push(candidate);
  }
  if (together.length === 1 || (together.length > 1 && (await isGreen(together)))) singly.push(...together);
  const green = await Promise.all(singly.map((cause) => isGreen([cause])));
  return singly.filter((_, index) => green[index]);
}

function absorb(whole: Finding, part: Finding): Finding {
  const { id, file, startLine, endLine, title } = part;
  // The entry takes its worst symptom's severity, so it must also say what earns that.
  const worse = !isAtLeast(whole.severity, part.severity) && {
    severity: part.severity,
    title: `${part.title} (same fix: ${whole.title})`,
    why: `${part.why} ${whole.why}`,
  };
  return {
    ...whole,
    ...worse,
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
