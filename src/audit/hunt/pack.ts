import { chunk, groupBy, sum } from "../../contract/lists.js";
import type { Scene } from "../scene.js";
import type { Unit } from "./units.js";

const filesInAJob = 50;
/** Skimming is cheap, and the quick depth trades attention for cost, so their jobs are this many times larger. */
const roomier = { skim: 1.5, quick: 1.5, quickAndLarge: 3 };

/** Whether one hunter can take all of this at once, in which case no later pass has anything to add. */
export function fitsOneJob(scene: Scene, units: Unit[]): boolean {
  const close = units.filter(({ skim }) => !skim);
  const mostFiles = mostFilesOf(scene);
  return (
    close.length <= mostFiles &&
    units.length <= 2 * mostFiles &&
    sizeOf(close) <= capacityOf(scene) &&
    sizeOf(units) <= capacityOf(scene, roomier.skim)
  );
}

/** Each job starts from the most urgent unit that is left, takes in the files that it calls or is called by, and fills up. */
export function packUnits(scene: Scene, units: Unit[]): Unit[][] {
  if (fitsOneJob(scene, units)) return [units];
  const close = units.filter(({ skim }) => !skim);
  const capacity = capacityOf(scene);
  const mostFiles = mostFilesOf(scene);
  const byFile = groupBy(close, ({ file }) => file);
  const urgency = new Map(close.map((unit, index) => [unit, index]));
  const left = new Set(close);
  const jobs: Unit[][] = [];
  let first = 0;
  const mostUrgent = (): Unit | undefined => {
    while (first < close.length && !left.has(close[first] as Unit)) first += 1;
    return close[first];
  };

  for (let seed = mostUrgent(); seed; seed = mostUrgent()) {
    const job: Unit[] = [];
    let room = capacity;
    const take = (unit: Unit | undefined): void => {
      if (!unit || (job.length > 0 && (unit.size > room || job.length >= mostFiles))) return;
      job.push(unit);
      left.delete(unit);
      room -= unit.size;
    };
    take(seed);
    for (let index = 0; index < job.length && job.length < mostFiles; index += 1) {
      const related = neighboursOf(scene, job[index]?.file ?? "")
        .flatMap((file) => byFile.get(file) ?? [])
        .filter((unit) => left.has(unit) && unit.size <= room);
      for (const unit of related.sort((a, b) => (urgency.get(a) ?? 0) - (urgency.get(b) ?? 0))) take(unit);
      if (index === job.length - 1) take(mostUrgent());
    }
    jobs.push(job);
  }
  const skimCapacity = capacityOf(scene, roomier.skim);
  const skimmed = chunk(
    units.filter(({ skim }) => skim),
    skimCapacity,
    ({ size }) => Math.max(size, skimCapacity / (2 * mostFiles)),
  );
  return [...jobs, ...skimmed];
}

export function neighboursOf({ graph }: Scene, file: string): string[] {
  return [
    ...new Set([
      ...graph.callsFrom(file).flatMap(({ to, guess }) => (guess ? [] : to.file)),
      ...graph.callsInto(file).flatMap((call) => (call.guess ? [] : call.file)),
      ...graph.imports(file).map(({ target }) => target),
      ...graph.importers(file).map((edge) => edge.file),
    ]),
  ];
}

function mostFilesOf({ depth, isLarge }: Scene): number {
  return filesInAJob * (depth === "quick" && isLarge ? roomier.quickAndLarge : 1);
}

/** Characters of code in one job. A model with a small context window gets no extra room. */
export function capacityOf({ jobSize, depth, isLarge, session }: Scene, least = 1): number {
  const factor = Math.max(least, depth === "quick" ? roomier[isLarge ? "quickAndLarge" : "quick"] : 1);
  return Math.min(jobSize * factor, ...session.staff.agents.flatMap(({ contextTokens }) => contextTokens ?? []));
}

function sizeOf(units: Unit[]): number {
  return sum(units, ({ size }) => size);
}
