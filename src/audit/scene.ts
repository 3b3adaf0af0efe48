import { dirname, join, resolve } from "node:path";
import type { Config } from "../contract/config.js";
import type { Finding } from "../contract/finding.js";
import { sum } from "../contract/lists.js";
import type { Depth, Rejection } from "../contract/result.js";
import { count, listSome } from "../contract/words.js";
import { type Dismissal, readDismissals } from "../findings/dismissals.js";
import type { History } from "../findings/history.js";
import { buildGraph } from "../graph/index.js";
import type { Graph } from "../graph/types.js";
import type { Desk } from "../jobs/asker.js";
import { type Folders, snapshotGraphDir } from "../jobs/folders.js";
import { saveSnapshot } from "../jobs/run-record.js";
import type { Session } from "../jobs/session.js";
import { userConfigPath } from "../jobs/user-config.js";
import type { Snapshot, SnapshotFile } from "../repo/types.js";
import { type Catalogs, loadCatalogs, minedCatalogs } from "./catalogs.js";
import { deskFor } from "./desk.js";
import { type Equipment, equip } from "./lab.js";
import type { AuditSettings } from "./options.js";
import { Source } from "./source.js";

/** Characters of code in one job: about 1,900 lines. A hunter that is given more reads each line less closely. */
const jobSize = 72_000;
/** Bytes of code, about 30,000 lines. */
const largeFrom = 1_000_000;

/** One snapshot under audit, and all that the stages share. */
export interface Scene extends Equipment {
  session: Session;
  /** The files in scope. */
  files: SnapshotFile[];
  settings: AuditSettings;
  depth: Depth;
  stages: Config["stages"];
  /** The most code that one job may carry, in characters. */
  jobSize: number;
  /** Whether there is so much to read closely that a quick audit uses its largest jobs. */
  isLarge: boolean;
  source: Source;
  graph: Graph;
  catalogs: Catalogs;
  history: History;
  dismissals: Dismissal[];
  desk: Desk;
  record: Minutes;
  /** Findings that were grouped under another. They are remembered, so that they keep their ids. */
  absorbed: Finding[];
}

/** What the stages have to say for the report. */
export interface Minutes {
  method: string[];
  limitations: string[];
  rejected: Rejection[];
  /** Each reason why work was left undone. Any makes the run partial. */
  shortfalls: Set<string>;
}

export async function setScene(
  session: Session,
  snapshot: Snapshot,
  settings: AuditSettings,
  history: History,
  /** An earlier scene's, to use in place of an install for this snapshot. */
  borrowed?: Equipment,
): Promise<Scene> {
  const { config, user, repository, folders, signal } = session;
  const stages = { ...config.stages, prove: settings.prove ?? config.stages.prove };
  const record: Minutes = { method: [], limitations: [], rejected: [], shortfalls: new Set() };
  const catalogs = loadCatalogs(snapshot, [
    ...user.catalogs.map((path) => resolve(dirname(userConfigPath()), path)),
    ...config.catalogs.map((path) => join(repository.root, path)),
    ...minedCatalogs(folders.state),
  ]);
  const dismissals = readDismissals(repository.root);

  session.emit({ type: "stage", stage: "graph" });
  const graph = await graphFor(snapshot, config, folders, signal);
  if (stages.graph) record.method.push(`Code graph: ${count(graph.files().length, "file")} parsed.`);
  const unparsed = graph.failures().map(({ file, reason }) => `${file} (${reason})`);
  if (unparsed.length > 0)
    record.limitations.push(`Not in the code graph, and audited as text: ${listSome(unparsed, 20)}.`);

  if (!settings.dryRun) {
    saveSnapshot(folders, snapshot);
    session.record.desk = snapshot.id;
    session.save();
  }
  const source = new Source(snapshot);
  const env = settings.dryRun ? "none" : settings.env;
  const equipment =
    borrowed ?? (await equip(snapshot, { env, unsandboxed: settings.unsandboxed, signal, onEvent: session.emit }));
  const { sandbox, lab, environment } = equipment;
  if (environment?.kind === "ready") {
    record.method.push(environment.summary);
    record.limitations.push(...environment.gaps);
  } else if (environment)
    record.limitations.push(`The environment could not be built, so no code was run: ${environment.reason}`);
  // A third of the context window holds code, at three characters a token; the rest is for reading and answering.
  const windows = session.staff.agents.flatMap(({ contextTokens }) => contextTokens ?? []);
  return {
    session,
    snapshot: { ...snapshot, installed: equipment.snapshot.installed },
    files: snapshot.files.filter(({ inScope }) => inScope),
    settings,
    depth: settings.depth ?? config.depth ?? "standard",
    stages,
    jobSize: Math.min(jobSize, ...windows),
    isLarge: sum(snapshot.files, ({ inScope, tier, bytes }) => (inScope && tier !== 3 ? bytes : 0)) > largeFrom,
    source,
    graph,
    catalogs,
    history,
    dismissals,
    sandbox,
    lab,
    environment,
    desk: deskFor(repository.root, source, graph, lab),
    record,
    absorbed: [],
  };
}

/** Empty when the configuration switches the graph off. */
export function graphFor(
  snapshot: Snapshot,
  { stages }: Config,
  folders: Folders,
  signal?: AbortSignal,
): Promise<Graph> {
  if (stages.graph) return buildGraph(snapshot, { cacheDir: snapshotGraphDir(folders), signal });
  return buildGraph({ dir: snapshot.dir, files: [] }, { cacheDir: join(folders.cache, "empty-graph"), signal });
}
