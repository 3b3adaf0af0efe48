// The farm's only uses of git that reach a server.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { clearLock } from "../fix/git-writes.js";
import { apiUrl, gitHubHost } from "../github/client.js";
import { git } from "../repo/git.js";
import { remoteAddress, remoteGit } from "../repo/remote.js";
import type { Farm } from "./state.js";
import type { Upstream } from "./upstream.js";

const upstreamRef = "refs/upstream/default";
const tokenVariable = "REDHANDED_GIT_TOKEN";

/** A bare clone that outlives the run. It has no remote, so it stores no address and no credential. */
export function cloneOf({ session }: Farm, { full_name }: Upstream): string {
  return join(session.folders.cache, "clones", `${full_name.toLowerCase()}.git`);
}

/** Makes the clone or brings it up to date, and returns the tip of the default branch. */
export async function updateClone(farm: Farm, upstream: Upstream): Promise<string> {
  const clone = cloneOf(farm, upstream);
  mkdirSync(clone, { recursive: true });
  for (const locked of ["config", "HEAD", upstreamRef]) clearLock(clone, locked);
  await git(clone, ["init", "--quiet", "--bare", "--template="]);
  await git(clone, ["config", "core.autocrlf", "false"]);
  const refspec = `+refs/heads/${upstream.default_branch}:${upstreamRef}`;
  await reach(farm, clone, ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head"], upstream, refspec);
  return (await git(clone, ["rev-parse", "--verify", upstreamRef])).trim();
}

/** The tip of each branch, by its name. */
export async function branchesOf(farm: Farm, clone: string, remote: Upstream): Promise<Map<string, string>> {
  const listing = await reach(farm, clone, ["ls-remote", "--heads"], remote);
  return new Map([...listing.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)].map(([, tip = "", name = ""]) => [name, tip]));
}

/** Sets one branch, provided that it is still at `from`, or absent where that is empty. */
export async function pushBranch(
  farm: Farm,
  clone: string,
  remote: Upstream,
  { branch, commit, from }: { branch: string; commit: string; from: string },
): Promise<void> {
  const ref = `refs/heads/${branch}`;
  const args = ["push", "--quiet", "--no-follow-tags", "--no-signed", `--force-with-lease=${ref}:${from}`];
  await reach(farm, clone, args, remote, `${commit}:${ref}`);
}

async function reach(
  farm: Farm,
  clone: string,
  args: string[],
  remote: Upstream,
  ...refspecs: string[]
): Promise<string> {
  const [{ token }, { signal }] = [farm.github, farm.session];
  const address = remoteAddress(remote.clone_url, clone);
  const login = token ? { settings: credentialSettings(address), env: { [tokenVariable]: token } } : undefined;
  return remoteGit(clone, [...args, "--", address, ...refspecs], signal, login?.settings.length ? login : undefined);
}

/**
 * Git gets the token from the environment, and only when GitHub's own host asks for it.
 * The user's own helpers are turned off meanwhile, since they would store it.
 */
function credentialSettings(address: string): string[] {
  const origin = URL.canParse(address) ? new URL(address).origin : undefined;
  if (origin !== `https://${gitHubHost()}` && origin !== new URL(apiUrl()).origin) return [];
  const helper = `!f() { echo username=x-access-token; echo "password=$${tokenVariable}"; }; f`;
  return ["-c", "credential.helper=", "-c", `credential.${origin}.helper=${helper}`];
}
