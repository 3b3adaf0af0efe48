import { join, posix } from "node:path";
import { quoteForShell } from "../audit/desk.js";
import type { Scene } from "../audit/scene.js";
import { groupBy, sortByWeights, unique } from "../contract/lists.js";
import { describeIssues } from "../contract/options.js";
import { readJsonFile } from "../repo/json-file.js";
import { selfAndParents } from "../repo/paths.js";
import { writeAtomically } from "../repo/stored.js";
import { readMatrix, readResultFile } from "./matrix/read.js";
import { hostsOf } from "./matrix/types.js";
import { formatProfile, profileFile, profileSchema } from "./profile.js";
import type { Stop } from "./result.js";

const hostHolders = /(^|\/)(hosts|integrations|frameworks|adapters|examples)$/;
const plainHost = /^(plain|vanilla|static|html|basic|reference)/i;
const results = "test-results/report.json";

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
  const named = fromMatrix
    ? hostsOf((await readMatrix(readResultFile(fromMatrix), fromMatrix)).cells)
    : await projectsOf(scene, config);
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
    commands: config ? playwrightCommands(config) : { full: "", cell: "", rebake: "" },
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
  const detail = `Drafted ${profileFile}, but not all of it: ${describeIssues(error)}. Complete it, then run \`redhanded integrations init\` again.`;
  return { reason: "profile-incomplete", detail };
}

function playwrightCommands(config: string): Record<string, string> {
  const test = `npx playwright test --config ${quoteForShell(config)}`;
  const reported = `PLAYWRIGHT_JSON_OUTPUT_FILE="$REDHANDED_RESULTS" ${test} --reporter=json,line --workers="$REDHANDED_CONCURRENCY"`;
  // A file filter is a regular expression, so `menu` alone would also run `submenu`.
  const cell = '--project="$REDHANDED_HOST" "/$REDHANDED_SCENARIO\\."';
  return { full: reported, cell: `${reported} ${cell} --retries=0`, rebake: `${test} ${cell} --update-snapshots` };
}

/** Asks Playwright, in the sandbox, since a config is a program. */
async function projectsOf({ lab, session }: Scene, config: string | undefined): Promise<string[] | undefined> {
  if (!config) return undefined;
  const listing = await lab?.use(async (workspace) => {
    const file = join(workspace.scratch, "list.json");
    await workspace.run({
      argv: ["playwright", "test", "--config", posix.basename(config), "--list", "--reporter=json"],
      cwd: posix.dirname(config),
      env: { PLAYWRIGHT_JSON_OUTPUT_FILE: file },
      timeoutMs: 120_000,
      signal: session.signal,
    });
    return workspace.read(file);
  });
  const matrix = listing && (await readMatrix(listing, "Playwright's listing").catch(() => undefined));
  return matrix && hostsOf(matrix.cells);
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
