import { join, posix } from "node:path";
import type { Scene } from "../audit/scene.js";
import { groupBy, sortByWeights, unique } from "../contract/lists.js";
import { readJsonFile } from "../repo/json-file.js";
import { selfAndParents } from "../repo/paths.js";
import { writeAtomically } from "../repo/stored.js";
import { readMatrix, readResultFile } from "./matrix/read.js";
import { hostsOf } from "./matrix/types.js";
import { listTests, playwrightCommands } from "./playwright-commands.js";
import { formatProfile, profileFile, profileSchema } from "./profile.js";
import type { Stop } from "./result.js";

const hostHolders = /(^|\/)(hosts|integrations|frameworks|adapters|examples)$/;
const plainHost = /^(plain|vanilla|static|html|basic|reference)/i;
const results = "test-results/report.json";

/** Of the fields that a draft may leave blank. */
const meanings: Record<string, string> = {
  "commands.full": "the command that runs every cell and writes `results`",
  "commands.cell": "the command that runs one cell, as a list of arguments with {host} and {scenario}",
  "commands.rebake": "the command that replaces one cell's goldens, likewise; it is only ever printed",
  failureImages: "where a run leaves its screenshots: a folder, or a pattern such as shots/{host}/{scenario}.png",
  referenceHost: "the host that the others are compared with",
  fences: "for each host, the globs of its own files, which a repair may edit",
};

/** Writes a draft where there is no profile. What it cannot find out is left blank, and is then the reason to stop. */
export async function draftProfile(scene: Scene, fromMatrix: string | undefined): Promise<Stop | undefined> {
  const path = join(scene.session.repository.root, profileFile);
  if (readJsonFile(path) !== undefined) return undefined;
  const files = scene.snapshot.files.map(({ path }) => path);
  const config = sortByWeights(
    files.filter((file) => /(^|\/)playwright\.config\.[cm]?[jt]s$/.test(file)),
    (file) => [file.length],
  )[0];
  const folders = unique(files.flatMap((file) => selfAndParents(file).slice(1)));
  const given = fromMatrix ? await readMatrix(readResultFile(fromMatrix), fromMatrix, "file") : undefined;
  const listing = config ? await listTests(scene, config) : undefined;
  const named = given ? hostsOf(given.cells) : listing?.hosts;
  const held = folders.filter((folder) => hostHolders.test(posix.dirname(folder)));
  const hosts = named ?? unique(held.map((folder) => posix.basename(folder)));

  const byName = groupBy(unique([...held, ...folders]), (folder) => posix.basename(folder));
  const goldens = goldensIn(scene);
  const homes = new Map(
    hosts.map((host) => [host, byName.get(host)?.find((folder) => !/golden|snapshot/i.test(folder))]),
  );
  const shared = sharedFolders(scene, new Set([...homes.values()].flatMap((home) => home ?? [])));
  const draft = {
    version: 1,
    commands: config ? playwrightCommands(config, listing?.testFolder) : { full: "", cell: "", rebake: "" },
    results,
    goldens,
    failureImages: config ? posix.join(posix.dirname(config), "test-results") : "",
    referenceHost: hosts.find((host) => plainHost.test(host)) ?? hosts[0] ?? "",
    underDev: [],
    unsupported: {},
    fences: Object.fromEntries(
      [...homes].map(([host, home]) => [host, { allowed: home ? [`${home}/**`] : [], forbidden: [], shared }]),
    ),
    concurrency: 1,
  };
  writeAtomically(path, `${formatProfile(draft)}\n`);
  const { error } = profileSchema.safeParse(draft);
  if (!error) return undefined;
  // The schema looks for the reference host's fence only once the rest is filled in.
  const unfenced = hosts.length === 0 ? [{ path: ["fences"], message: "" }] : [];
  const blanks = [...error.issues, ...unfenced].map(
    ({ path, message }) => `  ${path.join(".")}: ${meanings[path.join(".")] ?? meanings[String(path[0])] ?? message}`,
  );
  const detail = [
    `Drafted ${profileFile}. Fill in these fields, then run \`redhanded integrations init\` again:`,
    ...unique(blanks),
  ].join("\n");
  return { reason: "profile-incomplete", detail };
}

function goldensIn({ snapshot }: Scene): string {
  const images = snapshot.skipped.filter(({ path }) => path.endsWith(".png"));
  const holders = images.flatMap(({ path }) => selfAndParents(posix.dirname(path)).reverse());
  const holder = holders.find((folder) => /golden|baseline|snapshots|screenshots/i.test(folder));
  return holder && !holder.endsWith("-snapshots") ? holder : "**/*-snapshots";
}

/** The folders that hosts import from, and that are no host's own. */
function sharedFolders({ snapshot, graph }: Scene, homes: Set<string>): string[] {
  const isHosts = (file: string): boolean => selfAndParents(file).some((folder) => homes.has(folder));
  const imported = snapshot.files
    .filter(({ path }) => isHosts(path))
    .flatMap(({ path }) => graph.imports(path).map(({ target }) => target))
    .filter((file) => !isHosts(file));
  const holdsHost = new Set([".", ...[...homes].flatMap(selfAndParents)]);
  return unique(
    imported.map((file) => (holdsHost.has(posix.dirname(file)) ? file : `${posix.dirname(file)}/**`)),
  ).sort();
}
