import type { Claim } from "../../contract/finding.js";
import { groupBy } from "../../contract/lists.js";
import { count } from "../../contract/words.js";
import { mergeClaims } from "../../findings/merge.js";
import type { SnapshotFile } from "../../repo/types.js";
import { packUnits } from "./pack.js";
import { alreadyFound, type Hunt, passPrompt, runPass } from "./pass.js";
import { draftUnits } from "./review.js";
import { unitsOf } from "./units.js";

const mostRounds = 5;
const interfacePath =
  /\.(jsx|tsx|vue|svelte|astro|html|css|scss|erb|cshtml|razor|xaml|swift|dart)$|(^|\/)(ui|components|views|pages|screens|frontend|client|public)\//i;

/** Which files each concern of `passes/concerns.md` reads. The rest read all source. */
const readBy: Record<string, (file: SnapshotFile) => boolean> = {
  interface: (file) => file.tier !== 3 && interfacePath.test(file.path),
  contracts: ({ tier, kind }) => tier !== 3 || kind === "migration",
  tests: ({ kind }) => kind === "test",
  rest: ({ tier, kind }) => tier !== 3 || kind === "config" || kind === "docs",
};

/** Sends a hunter for each concern, round after round, to the files where the round before found something new. */
export async function huntDeep(hunt: Hunt, files: SnapshotFile[]): Promise<void> {
  const { scene } = hunt;
  const concerns = [...passPrompt("concerns").matchAll(/^- \*\*(\w+)\*\*: (.+)$/gm)].map(([, id = "", text = ""]) => ({
    id,
    text,
  }));
  // A hunt that goes on with a smaller reserve already holds the reports of the rounds that it replays.
  const foundBefore = (round: number): Map<string, Claim[]> => {
    const earlier = [...hunt.reports].filter(([job]) => (hunt.deepRounds.get(job) ?? -1) < round);
    return groupBy(mergeClaims(earlier.map(([, claims]) => claims)), ({ file }) => file);
  };

  let live = files;
  let round = 0;
  for (; live.length > 0 && round < mostRounds; round += 1) {
    const before = foundBefore(round);
    for (const { id, text } of concerns) {
      const reads = readBy[id] ?? (({ tier }) => tier !== 3);
      await runPass(hunt, {
        name: "concern",
        focus: `Your concern is ${text}`,
        round,
        subjects: live.filter(reads).flatMap((file) => unitsOf(scene, file, false)),
        pack: (open) => packUnits(scene, open),
        draft(batch) {
          const found = [...new Set(batch.flatMap(({ file }) => before.get(file) ?? []))];
          const known = alreadyFound(found);
          return draftUnits(hunt, `${id} in`, batch, [...hunt.briefing.background(batch), known]);
        },
      });
    }
    if (scene.session.asker.isWaiting) return;
    const after = foundBefore(round + 1);
    live = files.filter(({ path }) => (after.get(path)?.length ?? 0) > (before.get(path)?.length ?? 0));
  }
  scene.record.method.push(`Deep hunt: ${count(round, "round")} of hunters with one concern each.`);
  if (live.length > 0)
    scene.record.limitations.push(`The deep hunt still found new bugs in round ${mostRounds}, its last.`);
}
