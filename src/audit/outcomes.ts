import { groupBy } from "../contract/lists.js";
import type { FileOutcome } from "../contract/result.js";
import { whyUnanswered } from "../jobs/asker.js";
import type { Coverage } from "./hunt/index.js";
import type { Scene } from "./scene.js";

/** Every file in scope with how it ended. A file counts as reviewed only if all its parts were. */
export function fileOutcomes({ files, snapshot, session }: Scene, { units, outcomes }: Coverage): FileOutcome[] {
  const unitsByFile = groupBy(units, ({ file }) => file);
  const read = files.map(({ path, language, tier, lines }): FileOutcome => {
    const about = { file: path, language, tier, lines };
    if (session.staff.agents.length === 0) return { ...about, outcome: "static-only", reason: "no model was used" };
    const parts = unitsByFile.get(path) ?? [];
    for (const { key } of parts) {
      const outcome = outcomes.get(key);
      if (outcome?.kind !== "answered") return { ...about, outcome: "unreviewed", reason: whyUnanswered(outcome) };
    }
    const [first] = parts;
    if (!first?.skim) return { ...about, outcome: "reviewed" };
    return {
      ...about,
      outcome: "reviewed",
      reason: first.endLine < lines ? `skimmed to line ${first.endLine}` : "skimmed",
    };
  });
  const skipped = snapshot.skipped.map(({ path, reason }): FileOutcome => ({ file: path, outcome: "skipped", reason }));
  return [...read, ...skipped].sort((a, b) => (a.file < b.file ? -1 : 1));
}
