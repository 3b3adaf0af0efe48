import { groupBy, sortByWeights, sum } from "../../contract/lists.js";
import { wordsOf } from "../../findings/likeness.js";
import { fixCommits } from "../../repo/history.js";
import type { SnapshotFile } from "../../repo/types.js";
import type { Scene } from "../scene.js";

/** A past finding counts half as much after this many runs, and a fix commit after this many days. */
const halfLife = { runs: 5, days: 180 };

/**
 * The files in scope, in the order in which a budget should be spent on them: source before what is only skimmed;
 * never reviewed, then changed, then stale; then files with a sink, then by tier, then by risk.
 */
export async function prioritise(scene: Scene, withSinks: Set<string>): Promise<SnapshotFile[]> {
  const { history, files } = scene;
  const riskOf = await riskModel(scene);
  const relevanceOf = relevanceToIssue(scene);
  const weights = (file: SnapshotFile): number[] => {
    const reviewed = history.coverage.get(file.path);
    const freshness = reviewed === undefined ? -1 : reviewed.hash === file.hash ? reviewed.run : 0;
    return [
      Number(file.tier === 3),
      -relevanceOf(file),
      freshness,
      Number(!withSinks.has(file.path)),
      file.tier,
      -riskOf(file),
    ];
  };
  return sortByWeights(files, weights);
}

async function riskModel({ session, snapshot, history, graph }: Scene): Promise<(file: SnapshotFile) => number> {
  const fixes = await fixCommits(session.repository, snapshot.commit);
  const found = groupBy(
    history.known.filter(({ upheld }) => upheld),
    ({ file }) => file,
  );
  const today = Date.parse(session.record.startedAt) / 86_400_000;
  return ({ path }) =>
    sum(found.get(path) ?? [], ({ lastRun }) => 2 * 0.5 ** ((session.record.number - lastRun) / halfLife.runs)) +
    sum(fixes.get(path) ?? [], (seconds) => 0.5 ** (Math.max(today - seconds / 86_400, 0) / halfLife.days)) +
    Math.log2(1 + graph.importers(path).length) / 4;
}

/** How many of the issue's words a file has, the rare ones counting most. */
export function relevanceToIssue({
  settings,
  files,
  source,
}: Pick<Scene, "settings" | "files" | "source">): (file: SnapshotFile) => number {
  if (!settings.issue) return () => 0;
  const asked = wordsOf(settings.issue);
  const shared = new Map(
    files.map(({ path }) => [path, [...wordsOf(`${path} ${source.text(path)}`)].filter((word) => asked.has(word))]),
  );
  const spread = groupBy([...shared.values()].flat(), (word) => word);
  return ({ path }) => sum(shared.get(path) ?? [], (word) => Math.log(files.length / (spread.get(word)?.length ?? 1)));
}
