import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { messageOf, UsageError } from "../contract/errors.js";
import { git } from "./git.js";
import { resolveCommit } from "./refs.js";

/** Never `ext` or another remote helper, which would let an address name a program to run. */
const transports = ["file", "git", "http", "https", "ssh"];
/** How the user reaches their servers. `git()` drops these, with every other `GIT_` variable. */
const accessVariables = /^GIT_(SSH|ASKPASS$|SSL_|PROXY_SSL_|HTTP_)/;
/** Git itself would wait for ever on a server that has gone silent. */
const mostMinutes = { listing: 2, transfer: 60 };

/** One commit of a repository, and the branch whose tip it was. */
export interface Pin {
  commit: string;
  branch: string | null;
}

/** A git URL as it was given, or a path made absolute. Throws a `UsageError` for anything that git must not be given. */
export function remoteAddress(text: string, cwd: string): string {
  const scheme = /^([a-z][\w+.-]*):(?:\/\/|:)/i.exec(text);
  const isUnsafe = /\p{Cc}/u.test(text) || /^(\w+:\/\/)?([^/@]*@)?-/.test(text);
  if (isUnsafe || (scheme && !transports.some((name) => scheme[0] === `${name}://`))) {
    throw new UsageError(
      `${withoutCredentials(text)} is not an address that redhanded will fetch from.`,
      `Give a path, or a URL that uses one of ${transports.join(", ")}.`,
    );
  }
  if (scheme || /^[^/\\:]{2,}:/.test(text)) return text;
  return resolve(cwd, text.replace(/^~(?=\/)/, homedir()));
}

/** A password may hold a slash that nobody escaped. What follows a host's colon is a port, or nothing. */
const credentials = /\b(\w{1,20}:\/\/)([^/\s]{1,2000}|[^/\s:[]{1,200}:(?!\d*\/)\S{1,300})@/g;

/** The text with the user name and password taken out of each URL. An ssh URL keeps its user name, which is no secret. */
export function withoutCredentials(text: string): string {
  return text.replace(credentials, (_, scheme: string, user: string) =>
    scheme === "ssh://" ? `${scheme}${user.split(":")[0]}@` : scheme,
  );
}

/** Where a branch or tag of the repository at `address` stands now. Without `ref`, its default branch. */
export async function pinRemote(address: string, ref = "HEAD", signal?: AbortSignal): Promise<Pin> {
  const listing = await remoteGit(tmpdir(), ["ls-remote", "--symref", "--", address, ref, `${ref}^{}`], signal);
  const rows = listing.split("\n").map((row) => row.split("\t"));
  const targetOf = (name: string, form: RegExp): string | undefined =>
    rows.flatMap(([target = "", found]) => (found === name ? (form.exec(target)?.[1] ?? []) : []))[0];
  const tipOf = (name: string): string | undefined => targetOf(name, /^([0-9a-f]+)$/);

  const tip = tipOf(`refs/heads/${ref}`);
  if (tip && ref !== "HEAD") return { commit: tip, branch: ref };
  const commit = tipOf(`${ref}^{}`) ?? tipOf(ref) ?? tipOf(`refs/tags/${ref}^{}`) ?? tipOf(`refs/tags/${ref}`);
  if (commit) return { commit, branch: targetOf(ref, /^ref: refs\/heads\/(.+)$/) ?? null };
  throw new UsageError(
    `${withoutCredentials(address)} has ${ref === "HEAD" ? "no commit on its default branch" : `no branch or tag named ${ref}`}.`,
    "Only what is committed can be fetched.",
  );
}

/**
 * Makes `dir` a work tree of the pinned commit, with its history and without submodules. It appears whole or not at
 * all, and one that is there already is left alone. It keeps no remote, so no credential is written to disk.
 */
export async function fetchPinned(address: string, pin: Pin, dir: string, signal?: AbortSignal): Promise<void> {
  if (existsSync(dir)) return;
  mkdirSync(dirname(dir), { recursive: true });
  const staging = mkdtempSync(join(dirname(dir), ".partial-"));
  try {
    // Said outright, since the user's settings choose the default.
    const format = pin.commit.length === 64 ? "sha256" : "sha1";
    await git(staging, ["init", "-q", "--template=", `--object-format=${format}`]);
    const fetch = (refspec: string): Promise<string> =>
      remoteGit(staging, ["fetch", "-q", "--no-tags", "--no-write-fetch-head", "--", address, refspec], signal);
    // An older server hands out only the commits that a branch points at.
    await fetch(pin.commit).catch(() => fetch("+refs/heads/*:refs/fetched/*"));
    if (!(await resolveCommit(staging, pin.commit))) {
      throw new Error(`${withoutCredentials(address)} no longer has the commit ${pin.commit}.`);
    }
    // The same bytes on every machine, whatever its user's settings.
    await git(staging, ["config", "core.autocrlf", "false"]);
    await git(staging, ["checkout", "-q", "--detach", pin.commit], { signal });
    if (pin.branch) {
      await git(staging, ["update-ref", `refs/heads/${pin.branch}`, pin.commit]);
      await git(staging, ["symbolic-ref", "HEAD", `refs/heads/${pin.branch}`]);
    }
    if (!existsSync(dir)) renameSync(staging, dir);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

/** Credentials other than the user's own: git's `-c` options, and the variables that they read. */
export interface Login {
  settings: string[];
  env: Record<string, string>;
}

/** `git()`, allowed to reach a server with the user's own credentials, or a `login`. Its errors never repeat one. */
export async function remoteGit(root: string, args: string[], signal?: AbortSignal, login?: Login): Promise<string> {
  const access = Object.entries(process.env).filter(([name]) => accessVariables.test(name));
  const env = { ...Object.fromEntries(access), GIT_ALLOW_PROTOCOL: transports.join(":"), ...login?.env };
  const minutes = args[0] === "ls-remote" ? mostMinutes.listing : mostMinutes.transfer;
  const overdue = new AbortController();
  const timer = setTimeout(() => overdue.abort(), minutes * 60_000);
  try {
    return await git(root, [...(login?.settings ?? []), ...args], {
      env,
      signal: AbortSignal.any([overdue.signal, ...(signal ? [signal] : [])]),
    });
  } catch (error) {
    signal?.throwIfAborted();
    if (overdue.signal.aborted) throw new Error(`git ${args[0]} did not finish within ${minutes} minutes.`);
    throw new Error(withoutCredentials(messageOf(error)));
  } finally {
    clearTimeout(timer);
  }
}
