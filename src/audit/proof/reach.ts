import type { Place, ProofTest } from "../../contract/finding.js";
import type { Coverage } from "../../runners/index.js";
import type { Workspace } from "../../sandbox/types.js";
import type { Patched } from "./admission.js";
import { mayReadSource } from "./decoys.js";

/** Whether a run executed the cited lines. */
export function reach(coverage: Coverage | undefined, { startLine, endLine }: Place): "yes" | "no" | "unknown" {
  if (!coverage) return "unknown";
  if (!coverage.loaded) return "no";
  const isCited = (line: number) => line >= startLine && line <= endLine;
  if (coverage.ran.some(isCited)) return "yes";
  return coverage.missed.some(isCited) ? "no" : "unknown";
}

/** Coverage cannot see code that is evaluated from text, built first, or run in some other process. */
export function missIsConclusive(
  test: ProofTest,
  coverage: Coverage | undefined,
  { file }: Place,
  patched: Patched,
): boolean {
  const runsElsewhere =
    /\b(child_process|worker_threads|execa|exec\.Command|subprocess|multiprocessing|(vm|eval)\b|Function\(|(?<!\.)exec\()/;
  if (!patched.has(file)) return true;
  if (runsElsewhere.test(test.source)) return false;
  return patched.size > 1 || coverage?.loaded === true || mayReadSource(test);
}

/** Where the cited lines are once the patch is applied. Lines that replace cited ones count as cited. */
export async function citedAfter(workspace: Workspace, cited: Place, patched: Patched): Promise<Place> {
  const after = patched.get(cited.file);
  if (!after) return cited;
  const { diffLines } = await import("diff");
  let { startLine, endLine } = cited;
  let line = 1;
  let replacesCited = false;
  for (const { count, added, removed } of diffLines(String(await workspace.read(cited.file)), String(after))) {
    if (added) {
      if (line <= cited.startLine) startLine += count;
      if (line <= cited.endLine || replacesCited) endLine += count;
      continue;
    }
    const before = (end: number) => Math.max(0, Math.min(count, end - line));
    replacesCited = removed && line <= cited.endLine && line + count > cited.startLine;
    if (removed) {
      startLine -= before(cited.startLine);
      endLine -= before(cited.endLine + 1);
    }
    line += count;
  }
  return { file: cited.file, startLine, endLine };
}
