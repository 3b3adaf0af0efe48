import { existsSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { messageOf, UsageError } from "../contract/errors.js";
import type { Emit } from "../contract/events.js";
import { remoteAddress, withoutCredentials } from "../repo/remote.js";
import { decodeText } from "../repo/text.js";
import { noUsage, type RepoState } from "./messages.js";

/** The workflow's state is one payload, of at most 2 MB, and grows by up to 700 bytes for each repository. */
const most = { repos: 2000, characters: 500_000 };

/**
 * One repository a line; blank lines and `#` comments are left out. Relative paths start from the file's folder, or
 * from `cwd` if only there do they lead anywhere.
 */
export function readRepoList(file: string, cwd: string): { repos: string[]; cwd: string } {
  const path = resolve(cwd, file);
  let text: string | undefined;
  try {
    text = decodeText(readFileSync(path))?.text;
  } catch (error) {
    throw new UsageError(`Cannot read ${file}: ${messageOf(error)}`, "Name a file with one git URL or path a line.");
  }
  const lines = (text ?? "").split(/\r\n?|\n/).map((line) => line.replace(/(^\s*#|\s#\s).*/, "").trim());
  const repos = lines.filter(Boolean);
  const foundFrom = (folder: string): number => repos.filter((repo) => existsSync(resolve(folder, repo))).length;
  return { repos, cwd: foundFrom(cwd) > foundFrom(dirname(path)) ? cwd : dirname(path) };
}

/** Each repository once, without credentials. One whose address is refused has failed already. */
export function planRepos(lines: string[], cwd: string, emit: Emit): RepoState[] {
  const byAddress = new Map<string, RepoState>();
  for (const line of lines) {
    const state = stateOf(line, cwd);
    if (state.repo !== line) {
      const message = `The credentials in ${state.repo} were left out, since Temporal would keep them. Workers use their own.`;
      emit({ type: "notice", level: "warning", message });
    }
    if (!byAddress.has(state.address)) byAddress.set(state.address, state);
  }
  const repos = [...byAddress.values()];
  if (repos.length === 0) throw new UsageError("The list names no repository.", "Give one git URL or path a line.");
  if (repos.length > most.repos || repos.map(({ repo, address }) => repo + address).join("").length > most.characters) {
    throw new UsageError(
      `One audit takes at most ${most.repos} repositories, with ${most.characters} characters of addresses.`,
      "Split the list.",
    );
  }
  return repos;
}

/** The folder that `git clone` would make, in characters that are safe anywhere. */
export function nameOf(address: string): string {
  const parts = address.replace(/[\\/]*(\.git)?[\\/]*$/, "").split(/[\\/:]/);
  const name = (parts.at(-1) ?? "").replace(/[^\p{L}\p{N}_.-]/gu, "_").replace(/^[.-]+/, "");
  return [...name].slice(0, 50).join("") || "repository";
}

function stateOf(line: string, cwd: string): RepoState {
  const failed = (repo: string, reason: string): RepoState => ({
    repo,
    address: repo,
    status: "failed",
    reason,
    usage: noUsage,
  });
  const bare = withoutCredentials(line);
  // A password that holds a slash or a space is not recognised as one, and git could not use it either.
  if (/^\w+:\/\/[^/[:]*:(?!\d*(\/|$))[^@]*@/.test(bare)) {
    return failed(bare.replace(/\/\/.*@/, "//"), "Its URL is malformed.");
  }
  const repo = bare.replace(/^(https?:[^?]*)\?.*/i, "$1");
  try {
    return { repo, address: remoteAddress(repo, cwd), status: "queued", usage: noUsage };
  } catch (error) {
    if (error instanceof UsageError) return failed(repo, error.problem);
    throw error;
  }
}
