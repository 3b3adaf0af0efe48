import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import type { Octokit } from "@octokit/core";
import type { PaginateInterface } from "@octokit/plugin-paginate-rest";
import { bounds, megabyte } from "../contract/bounds.js";
import { messageOf, UsageError } from "../contract/errors.js";
import type { RunHooks } from "../contract/options.js";
import { version } from "../contract/package.js";

export type GitHub = Octokit & {
  paginate: PaginateInterface;
  /** Undefined when the user has no login: public data can still be read, at a low rate. */
  token: string | undefined;
};

/** A request that failed for good. `status` is undefined when GitHub was not reached. */
export class GitHubError extends UsageError {
  constructor(
    problem: string,
    remedy: string,
    readonly status: number | undefined,
    readonly isRateLimit = false,
  ) {
    super(problem, remedy);
  }
}

export const publicApi = "https://api.github.com";
const longestWaitSeconds = 120;
const mostWaits = 3;

/**
 * A client for `GITHUB_API_URL`, or GitHub itself. It waits out short rate limits and tries a failed read again.
 * A write is repeated only after a rate limit, since any other failure may have taken effect.
 * Requests reject with a `GitHubError`, or with the signal's reason.
 */
export async function connectGitHub({ signal, onEvent }: RunHooks = {}): Promise<GitHub> {
  const baseUrl = apiUrl();
  const [{ Octokit }, { paginateRest }, { retry }, { throttling }, token] = await Promise.all([
    import("@octokit/core"),
    import("@octokit/plugin-paginate-rest"),
    import("@octokit/plugin-retry"),
    import("@octokit/plugin-throttling"),
    findToken(),
  ]);

  const client = new (Octokit.plugin(paginateRest, retry, throttling))({
    auth: token,
    baseUrl,
    userAgent: `redhanded/${version}`,
    request: { signal, fetch: fetchWhole },
    retry: { retries: 2, doNotRetry: [400, 401, 403, 404, 405, 409, 410, 422, 429, 451, 501] },
    // The plugin only spaces requests out. Its own wait cannot be interrupted, and misses a bare `Retry-After`.
    throttle: { onRateLimit: () => false, onSecondaryRateLimit: () => false },
  });
  client.hook.wrap("request", async (request, options) => {
    if (options.method !== "GET") options.request = { ...options.request, retries: 0 };
    for (let waits = 0; ; waits++) {
      try {
        return await request(options);
      } catch (error) {
        signal?.throwIfAborted();
        const seconds = secondsLimited(error, waits);
        if (seconds === undefined || seconds > longestWaitSeconds || waits >= mostWaits) {
          const { method, url } = client.request.endpoint.parse(options);
          throw explain(error, `${method} ${url.split("?")[0]}`, token !== undefined, seconds);
        }
        onEvent?.({ type: "notice", level: "info", message: `Waiting ${seconds} s for GitHub's rate limit.` });
        await sleep(seconds * 1000, undefined, { signal }).catch(() => signal?.throwIfAborted());
      }
    }
  });
  return Object.assign(client, { token });
}

export function apiUrl(): string {
  const url = process.env.GITHUB_API_URL?.trim().replace(/\/+$/, "") || publicApi;
  if (URL.canParse(url) && /^https?:\/\//i.test(url)) return url;
  throw new UsageError(`GITHUB_API_URL is not an http or https address: ${url}`, `Unset it to use ${publicApi}.`);
}

/** The host of the repositories that the API serves: `github.com` for `api.github.com`. */
export function gitHubHost(): string {
  const { host, pathname } = new URL(apiUrl());
  // An Enterprise Server has its API under a path, on the host of its repositories.
  return pathname === "/" ? host.replace(/^api\./, "") : host;
}

/** `gh` is asked about the API's own host, so one host's login is never sent to another. */
async function findToken(): Promise<string | undefined> {
  const given = process.env.GITHUB_TOKEN?.trim() || process.env.GH_TOKEN?.trim();
  // Fetch would repeat such a header, token and all, in its error.
  if (given && /[^ -~]/.test(given))
    throw new UsageError(
      "The GitHub token holds a character that no token has.",
      "Set GITHUB_TOKEN to the token alone.",
    );
  if (given) return given;
  const asked = promisify(execFile)("gh", ["auth", "token", "--hostname", gitHubHost()], { timeout: 10_000 });
  return asked.then(
    ({ stdout }) => stdout.trim() || undefined,
    () => undefined,
  );
}

/** Octokit takes a body that breaks off for an empty one, so it is read here, where that is a failure to try again. */
async function fetchWhole(url: string, init: RequestInit): Promise<Response> {
  try {
    const response = await fetch(url, init);
    if (!response.body) return response;
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    for await (const chunk of response.body) {
      bytes += chunk.length;
      if (bytes > bounds.replyBytes) throw new Error(`its reply is over ${bounds.replyBytes / megabyte} MB`);
      chunks.push(chunk);
    }
    return Object.defineProperty(new Response(Buffer.concat(chunks), response), "url", { value: response.url });
  } catch (error) {
    // Under any other name, Octokit would try an aborted request again.
    throw init.signal?.aborted ? new DOMException("Aborted.", "AbortError") : error;
  }
}

interface Failure {
  response?: { status: number; headers: Record<string, string | undefined> };
}

/** How long GitHub asks us to stay away, or undefined if the failure is no rate limit. */
function secondsLimited(error: unknown, waits: number): number | undefined {
  const { status, headers = {} } = (error as Failure).response ?? {};
  if (status !== 403 && status !== 429) return undefined;
  const [after, reset] = [headers["retry-after"], headers["x-ratelimit-reset"]].map((text = "") =>
    /^\d{1,10}$/.test(text) ? Number(text) : undefined,
  );
  if (after !== undefined) return after;
  const isSpent = headers["x-ratelimit-remaining"] === "0";
  // By GitHub's clock, since this machine's may be wrong.
  const now = Date.parse(headers.date ?? "") || Date.now();
  if (isSpent && reset !== undefined) return Math.max(Math.ceil(reset - now / 1000) + 1, 0);
  return isSpent || status === 429 || /rate limit/i.test(messageOf(error)) ? 60 * 2 ** waits : undefined;
}

function explain(error: unknown, what: string, hasToken: boolean, secondsAway: number | undefined): GitHubError {
  const { response } = error as Failure;
  const said = messageOf(error).slice(0, 500);
  if (!response) {
    const remedy = "Check the network and GITHUB_API_URL, then run the command again.";
    return new GitHubError(`GitHub could not be reached for ${what}: ${said}`, remedy, undefined);
  }

  const { status } = response;
  const problem = `GitHub answered ${status} to ${what}: ${said}`;
  const logIn = "Set GITHUB_TOKEN, or log in with `gh auth login`.";
  if (secondsAway !== undefined) {
    const wait = `Run the command again after ${new Date(Date.now() + secondsAway * 1000).toJSON()}.`;
    return new GitHubError(problem, hasToken ? wait : `${wait} A login has a higher limit. ${logIn}`, status, true);
  }
  if (status >= 500) return new GitHubError(problem, "Run the command again later.", status);
  if (status === 401) return new GitHubError(problem, `The login is missing, wrong or expired. ${logIn}`, status);
  if (status !== 403 && status !== 404) return new GitHubError(problem, "Correct what GitHub names.", status);
  const access = hasToken ? "and that the token has access to it." : `or log in if it is private. ${logIn}`;
  return new GitHubError(problem, `Check the name, ${access}`, status);
}
