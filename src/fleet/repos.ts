import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { bounds, megabyte } from "../contract/bounds.js";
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
    if (statSync(path).size > bounds.settingsBytes) {
      throw new Error(`it is larger than ${bounds.settingsBytes / megabyte} MB.`);
    }
    text = decodeText(readFileSync(path))?.text;
  } catch (error) {
    throw new UsageError(`Cannot read ${file}: ${messageOf(error)}`, "Name a file with one git URL or path a line.");
  }
  const repos = (text ?? "")
    .split(/[\r\n]+/)
    .map(withoutComment)
    .filter(Boolean);
  const foundFrom = (folder: string): number =>
    repos.slice(0, most.repos).filter((repo) => existsSync(resolve(folder, repo))).length;
  return { repos, cwd: foundFrom(cwd) > foundFrom(dirname(path)) ? cwd : dirname(path) };
}

/** A path may hold ` #1`, so only a URL's comment needs no space after its hash. */
function withoutComment(padded: string): string {
  const line = padded.trim();
  const start = line.search(/^[^\s/\\:#]{2,}:/.test(line) ? /\s#/ : /^#|\s#(\s|$)/);
  return start < 0 ? line : line.slice(0, start).trim();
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
    if (byAddress.size > most.repos) break;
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
  const last = address.split(/[\\/:]/).findLast((part) => part !== "" && part !== ".git") ?? "";
  const name = last
    .replace(/\.git$/, "")
    .replace(/[^\p{L}\p{N}_.-]/gu, "_")
    .replace(/^[.-]+/, "");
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
  if (hidesPassword(line)) return failed(withoutQuery(line.replace(/\/\/.*@/s, "//")), "Its URL is malformed.");
  const repo = withoutQuery(withoutCredentials(line));
  try {
    return { repo, address: remoteAddress(repo, cwd), status: "queued", usage: noUsage };
  } catch (error) {
    if (error instanceof UsageError) return failed(repo, error.problem);
    throw error;
  }
}

/** A password that holds a slash or a space is not recognised as one, and git could not use it either. */
function hidesPassword(url: string): boolean {
  const [, authority = "", path = ""] = /^\w+:\/\/([^/]+)(.*)/s.exec(url) ?? [];
  if (/\s/.test(authority.slice(0, authority.lastIndexOf("@") + 1))) return true;
  if (!path.includes("@")) return false;
  // The @ is the path's own if a plain server stands before it. One that starts a name, as a scope's does, needs less.
  const [server, host] = /[^/]@/.test(path)
    ? [authority.replace(/^[^:@]*@/, ""), /^(localhost|\[[\da-f:]+\]|[\w-]+\.[\w.-]+)(:\d+)?$/i]
    : [authority.slice(authority.lastIndexOf("@") + 1), /^(\[[\da-f:]+\]|[\w.-]+)(:\d+)?$/i];
  return !host.test(server);
}

function withoutQuery(address: string): string {
  return address.replace(/^(https?:[^?]*)\?.*/is, "$1");
}
