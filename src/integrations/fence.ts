import { posix } from "node:path";
import { isTestPath } from "../repo/paths.js";
import { globMatcher } from "../repo/tiers.js";
import { type Profile, requireFences } from "./profile.js";

export type Standing = "allowed" | "shared" | "forbidden" | "outside";

const runnerConfiguration =
  /^(playwright|cypress|wdio|vitest|jest|karma|nightwatch)[\w.-]*\.conf(ig)?\.|^(package|cypress|nightwatch)\.json$|^(pytest\.ini|conftest\.py)$|^\.mocharc\./;

/**
 * Says where a file stands for a fix in these hosts. A file that any of them shares is shared. Tests, goldens and what
 * configures the runner are forbidden whatever the profile says, since an edit to them could turn any cell green.
 */
export function fenceFor(profile: Profile, hosts: string[]): (file: string) => Standing {
  requireFences(profile, hosts);
  const fences = Object.entries(profile.fences)
    .filter(([host]) => hosts.includes(host))
    .map(([, fence]) => ({ allows: globMatcher(fence.allowed), forbids: globMatcher(fence.forbidden), ...fence }));
  const isShared = globMatcher(fences.flatMap(({ shared }) => shared));
  const isGolden = globMatcher([profile.goldens.replace(/\{(host|scenario|test)\}/g, "*")]);
  const { commands, matrixAdapter = [] } = profile;
  const words = [...Object.values(commands), matrixAdapter]
    .flat()
    .flatMap((text) => text?.split(/[\s="';&|()<>]+/) ?? []);
  const forEachHost = (word: string): string[] =>
    hosts.map((host) => word.replace(/\{host\}|\$\{?REDHANDED_HOST\}?/g, () => host));
  const scripts = new Set(words.flatMap(forEachHost).map((word) => posix.normalize(word)));

  return (file) => {
    // By name alone: hosts often live under a folder named `tests` or `e2e`.
    const name = posix.basename(file);
    if (isGolden(file) || isTestPath(name) || scripts.has(file)) return "forbidden";
    if (runnerConfiguration.test(name) && (name !== "package.json" || file === name)) return "forbidden";
    if (isShared(file)) return "shared";
    if (fences.some(({ allows, forbids }) => allows(file) && !forbids(file))) return "allowed";
    return fences.some(({ forbids }) => forbids(file)) ? "forbidden" : "outside";
  };
}
