import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { bounds } from "../contract/bounds.js";
import { UsageError } from "../contract/errors.js";
import { unique } from "../contract/lists.js";
import { validate } from "../contract/options.js";
import { count, listSome } from "../contract/words.js";
import { readJsonFile } from "../repo/json-file.js";
import { writeAtomically, writeStored } from "../repo/stored.js";
import { type GridCell, renderGrid } from "../report/html/grid.js";
import { maskSecrets } from "../report/secrets.js";
import { forTerminal, shorten } from "../report/text.js";
import { type Cell, cellStatuses, failuresOf, idOf, keyOf, type Matrix } from "./matrix/types.js";
import type { Cluster, IntegrationsResult, Stop } from "./result.js";
import { imagesOf } from "./shots.js";
import { clusterClasses, type Suspect } from "./suspects.js";

const version = 1;
const longestError = 3000;

export interface Triage {
  name: string;
  matrix: Matrix;
  suspects: Suspect[];
  clusters: Cluster[];
  limitations: string[];
  stop?: Stop;
  /** The folder that holds the suspects' images. */
  album: string;
}

/** Writes the ledger, the grid and their images to `state`, in place of the last triage's. */
export function publish(state: string, triage: Triage): Partial<IntegrationsResult> {
  const { name, matrix, suspects, clusters, album } = triage;
  const stop = triage.stop && { ...triage.stop, detail: maskSecrets(triage.stop.detail) };
  const dir = join(state, "integrations");
  const images = join(dir, "images");
  rmSync(images, { recursive: true, force: true });
  mkdirSync(images, { recursive: true });
  for (const image of unique(suspects.flatMap(({ shots }) => shots.flatMap((shot) => (shot ? imagesOf(shot) : [])))))
    copyFileSync(join(album, image), join(images, image));

  const clusterOf = new Map(clusters.flatMap(({ id, cells }) => cells.map((cell) => [keyOf(cell), id] as const)));
  const suspectOf = new Map(suspects.map((suspect) => [suspect.cell, suspect]));
  const cells = matrix.cells.map((cell): GridCell => {
    const suspect = suspectOf.get(cell);
    const entry = { host: cell.host, scenario: cell.scenario, status: cell.status };
    return suspect ? Object.assign(entry, evidenceOf(suspect, clusterOf.get(keyOf(cell)))) : entry;
  });
  const counts = countsOf(matrix.cells);
  const limitations = [...matrix.notes, ...gapsIn(matrix.cells), ...triage.limitations].map(maskSecrets);
  const date = new Date().toISOString();
  const [ledger, grid] = [join(dir, "ledger.json"), join(dir, "grid.html")];
  writeStored(ledger, version, { date, fingerprint: matrix.fingerprint, stop, counts, limitations, clusters, cells });
  writeAtomically(grid, renderGrid({ name, date, stop: stop?.detail, limitations, clusters, cells }));
  const notRun = matrix.cells.filter(({ status }) => status === "notrun").map(idOf);
  return { clusters, counts, notRun, stop, limitations, ledger, grid };
}

function evidenceOf({ cell, shots, ruling, retry }: Suspect, cluster: string | undefined): Partial<GridCell> {
  return {
    cluster,
    reason: ruling?.reason,
    retry,
    failures: failuresOf(cell).map(({ name, errors }) => ({ test: maskSecrets(name), error: presentable(errors) })),
    shots: shots.flatMap((shot) => shot ?? []),
  };
}

export function presentable(errors: string[]): string {
  return shorten(maskSecrets(forTerminal(errors.join("\n\n").slice(0, 2 * longestError))), longestError);
}

function countsOf(cells: Cell[]): IntegrationsResult["counts"] {
  const counted = cellStatuses.map((status) => [status, cells.filter((cell) => cell.status === status).length]);
  return { cells: cells.length, ...Object.fromEntries(counted) };
}

function gapsIn(cells: Cell[]): string[] {
  const holes = new Set(cells.map(({ host }) => host)).size * new Set(cells.map(({ scenario }) => scenario)).size;
  if (holes === cells.length) return [];
  return [`The result does not list ${count(holes - cells.length, "pair")} of host and scenario. They are not green.`];
}

const ledgerSchema = z.object({
  version: z.literal(version, "is not one that this redhanded knows").optional(),
  clusters: z.array(
    z.object({
      id: z.string().regex(/^cl-\d+$/),
      class: z.enum(clusterClasses),
      signature: z.string(),
      cells: z.array(z.object({ host: z.string(), scenario: z.string() })).min(1),
      reason: z.string().default(""),
    }),
  ),
});

/** The clusters that the user named, each of which must be a regression. */
export function approvedClusters(path: string, ids: string[]): Cluster[] {
  const remedy = "Name the ledger.json that a triage wrote.";
  const value = readJsonFile(path, bounds.dataBytes);
  if (value === undefined) throw new UsageError(`There is no ledger at ${path}.`, remedy);
  const { clusters } = validate(ledgerSchema, value, `The ledger ${path}`, remedy);
  const regressions = clusters.filter((cluster) => cluster.class === "regression").map(({ id }) => id);
  const choices =
    regressions.length > 0 ? `Its regressions are ${listSome(regressions, 20)}.` : "It has no regression.";
  if (ids.length === 0)
    throw new UsageError("--from-ledger needs --clusters, the regressions that you approve.", choices);
  return unique(ids).map((id) => {
    const cluster = clusters.find((each) => each.id === id);
    if (!cluster) throw new UsageError(`The ledger has no cluster ${id}.`, choices);
    if (cluster.class === "regression") return cluster;
    throw new UsageError(`${id} is classed as ${cluster.class}, and only a regression is repaired.`, choices);
  });
}
