import { groupBy, sum } from "../../contract/lists.js";
import { count } from "../../contract/words.js";
import type { Site } from "../../graph/types.js";
import type { Scene } from "../scene.js";
import { around, lineAt } from "../source.js";
import { type Exhibit, enclosing, exhibit, nameSites } from "./exhibits.js";
import type { HuntOutcomes } from "./pass.js";
import type { Unit } from "./units.js";

/** The pass may cost this share of the review, so that a densely connected repository stays affordable. */
const shareOfReview = { quick: 0, standard: 0.35, deep: 1 };
const sitesShown = 5;

/** Pairs from the graph that no review job saw together: drifted copies, writers and readers, callers and callees. */
export function crossFileExhibits(scene: Scene, units: Unit[], reviews: HuntOutcomes): Exhibit[] {
  const { graph, source, files } = scene;
  const unitsByFile = groupBy(units, ({ file }) => file);
  const jobAt = ({ file, line }: Site): string | undefined => {
    const unit = unitsByFile.get(file)?.find(({ endLine }) => line <= endLine);
    return unit && reviews.get(unit.key)?.job;
  };
  const isSource = ({ file }: Site): boolean => source.file(file)?.tier !== 3;
  const wereApart = (a: Site, b: Site): boolean => isSource(a) && isSource(b) && jobAt(a) !== jobAt(b);
  const oneEachFile = (sites: Site[]): Site[] =>
    [...groupBy(sites, ({ file }) => file).values()].flatMap((inFile) => inFile.slice(0, 1)).slice(0, sitesShown);
  const startOf = ({ file, startLine }: { file: string; startLine: number }): Site => ({ file, line: startLine });
  const near = (site: Site) => around(lineAt(site), 6);
  const holding = (site: Site) => enclosing(scene, lineAt(site), 30);

  const copies = graph
    .nearDuplicates()
    .map(({ a, b }) => ({ names: `\`${a.name}\` and \`${b.name}\``, sites: [startOf(a), startOf(b)] as const }))
    .filter(({ sites }) => wereApart(...sites))
    .map(
      ({ names, sites }) =>
        () =>
          exhibit(scene, `${names} are nearly the same: ${nameSites([...sites])}.`, sites.map(holding)),
    );

  const names = graph.sharedNames().flatMap(({ name, writers, readers }) => {
    const written = oneEachFile(writers.filter(isSource));
    const read = oneEachFile(readers.filter((reader) => written.some((writer) => wereApart(writer, reader))));
    const caption = `\`${name}\` is written at ${nameSites(written)} and read at ${nameSites(read)}.`;
    return read.length === 0 ? [] : [() => exhibit(scene, caption, [...written, ...read].map(near))];
  });

  const crossing = [
    ...new Set(
      files.flatMap(({ path }) => [
        ...graph.callsInto(path),
        ...graph.callsFrom(path).filter(({ to }) => !source.file(to.file)?.inScope),
      ]),
    ),
  ];
  const calls = [
    ...groupBy(
      crossing.filter((call) => !call.guess && wereApart(call, startOf(call.to))),
      ({ to }) => to.id,
    ).values(),
  ]
    .sort((a, b) => b.length - a.length)
    .flatMap((edges) => {
      const to = edges[0]?.to;
      if (!to) return [];
      const sites = oneEachFile(edges);
      const caption = `\`${to.name}\` (${nameSites([startOf(to)])}) is called at ${nameSites(sites)}.`;
      return [() => exhibit(scene, caption, [holding(startOf(to)), ...sites.map(near)])];
    });

  return affordable(scene, units, takeTurns([copies, names, calls]));
}

/** Exhibits are built only until the allowance is used up. */
function affordable(scene: Scene, units: Unit[], makers: (() => Exhibit)[]): Exhibit[] {
  let allowance = Math.max(
    sum(units, ({ size, skim }) => (skim ? 0 : size)) * shareOfReview[scene.depth],
    scene.jobSize,
  );
  const chosen: Exhibit[] = [];
  for (const make of makers) {
    const next = make();
    if (next.size > allowance && chosen.length > 0) break;
    allowance -= next.size;
    chosen.push(next);
  }
  if (chosen.length < makers.length) {
    const deeper = scene.depth === "deep" ? "" : "; --depth deep compares more";
    scene.record.limitations.push(
      `The cross-file pass took ${chosen.length} of ${count(makers.length, "comparison")} that the graph offers${deeper}.`,
    );
  }
  return chosen;
}

function takeTurns<T>(lists: T[][]): T[] {
  const longest = Math.max(...lists.map(({ length }) => length));
  return Array.from({ length: longest }, (_, index) => lists.flatMap((list) => list.slice(index, index + 1))).flat();
}
