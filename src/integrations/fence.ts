import { posix } from "node:path";
import { unique } from "../contract/lists.js";
import { isTestPath } from "../repo/paths.js";
import { globMatcher } from "../repo/tiers.js";
import type { CellId } from "./matrix/types.js";
import { type Profile, requireFences } from "./profile.js";

export type Standing = "allowed" | "shared" | "forbidden" | "outside";

const runnerConfiguration =
  /^(playwright|cypress|wdio|vitest|jest|karma|nightwatch)[\w.-]*\.(conf|config|setup|workspace)\.|^(cypress|nightwatch)\.json$|^(pytest\.ini|tox\.ini|conftest\.py)$|^\.mocharc\./;
/** At the root these configure the runner too. In a host's folder they are the host's. */
const rootManifests = ["package.json", "pyproject.toml", "setup.cfg"];

/**
 * Says where a file stands for a fix in these hosts. A file that any of them shares is shared. Tests, goldens and what
 * configures the runner are forbidden whatever the profile says, since an edit to them could turn any cell green.
 * `cells` give the scenarios, for the scripts that a command names by scenario.
 */
export function fenceFor(profile: Profile, hosts: string[], cells: CellId[] = []): (file: string) => Standing {
  requireFences(profile, hosts);
  const fences = Object.entries(profile.fences)
    .filter(([host]) => hosts.includes(host))
    .map(([, fence]) => ({ allows: globMatcher(fence.allowed), forbids: globMatcher(fence.forbidden), ...fence }));
  const isShared = globMatcher(fences.flatMap(({ shared }) => shared));
  const isGolden = globMatcher([profile.goldens.replace(/\{(host|scenario|test)\}/g, "*")]);
  const scripts = wordsOfCommands(profile, hosts, unique(cells.map(({ scenario }) => scenario)));

  return (file) => {
    // By name alone: hosts often live under a folder named `tests` or `e2e`.
    const name = posix.basename(file);
    if (isGolden(file) || isTestPath(name) || scripts.has(file)) return "forbidden";
    if (runnerConfiguration.test(name) || rootManifests.includes(file)) return "forbidden";
    if (isShared(file)) return "shared";
    if (fences.some(({ allows, forbids }) => allows(file) && !forbids(file))) return "allowed";
    return fences.some(({ forbids }) => forbids(file)) ? "forbidden" : "outside";
  };
}

/** Every word of the profile's commands that may be a path, as it is for each host and scenario. */
function wordsOfCommands({ commands, matrixAdapter = [] }: Profile, hosts: string[], scenarios: string[]): Set<string> {
  const texts = [...Object.values(commands), matrixAdapter].flat().flatMap((text) => text ?? []);
  // A quote ends a word in a script, and joins its parts in a shell.
  const words = texts.flatMap((text) => [
    text,
    ...text.split(/[\s="';&|()<>]+/),
    ...text.replace(/["']/g, "").split(/[\s=;&|()<>]+/),
  ]);
  const filled = (slot: RegExp, ids: string[]) => (word: string) =>
    word.search(slot) < 0 ? [word] : ids.map((id) => word.replace(slot, () => id));
  const all = unique(words)
    .flatMap(filled(/\{host\}|\$\{?REDHANDED_HOST\}?/g, hosts))
    .flatMap(filled(/\{scenario\}|\$\{?REDHANDED_SCENARIO\}?/g, scenarios));
  return new Set(all.map((word) => posix.normalize(word)));
}
