import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import type { Octokit } from "@octokit/core";
import type { PaginateInterface } from "@octokit/plugin-paginate-rest";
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

const publicApi = "https://api.github.com";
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

  // The plugin's own wait cannot be interrupted, so the wait is here and the plugin's is zero.
  const waitOut = async (seconds: number, _request: unknown, _client: unknown, waits: number): Promise<boolean> => {
    if (seconds > longestWaitSeconds || waits >= mostWaits) return false;
    onEvent?.({ type: "notice", level: "info", message: `Waiting ${seconds} s for GitHub's rate limit.` });
    return sleep(seconds * 1000, true, { signal }).catch(() => false);
  };
  const client = new (Octokit.plugin(paginateRest, retry, throttling))({
    auth: token,
    baseUrl,
    userAgent: `redhanded/${version}`,
    request: { signal },
    retry: { retries: 2, doNotRetry: [400, 401, 403, 404, 405, 409, 410, 422, 429, 451] },
    throttle: { onRateLimit: waitOut, onSecondaryRateLimit: waitOut, retryAfterBaseValue: 0 },
  });
  client.hook.wrap("request", async (request, options) => {
    if (options.method !== "GET") options.request = { ...options.request, retries: 0 };
    try {
      return await request(options);
    } catch (error) {
      signal?.throwIfAborted();
      const { method, url } = client.request.endpoint.parse(options);
      throw explain(error, `${method} ${url.split("?")[0]}`, token !== undefined);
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
  return new URL(apiUrl()).host.replace(/^api\./, "");
}

/** `gh` is asked about the API's own host, so one host's login is never sent to another. */
async function findToken(): Promise<string | undefined> {
  const given = process.env.GITHUB_TOKEN?.trim() || process.env.GH_TOKEN?.trim();
  if (given) return given;
  const asked = promisify(execFile)("gh", ["auth", "token", "--hostname", gitHubHost()], { timeout: 10_000 });
  return asked.then(
    ({ stdout }) => stdout.trim() || undefined,
    () => undefined,
  );
}

function explain(error: unknown, what: string, hasToken: boolean): GitHubError {
  const { response } = error as { response?: { status: number; headers: Record<string, string | undefined> } };
  const said = messageOf(error).slice(0, 500);
  if (!response) {
    const remedy = "Check the network and GITHUB_API_URL, then run the command again.";
    return new GitHubError(`GitHub could not be reached for ${what}: ${said}`, remedy, undefined);
  }

  const { status, headers } = response;
  const problem = `GitHub answered ${status} to ${what}: ${said}`;
  const logIn = "Set GITHUB_TOKEN, or log in with `gh auth login`.";
  const isSpent = headers["x-ratelimit-remaining"] === "0";
  if (status === 429 || (status === 403 && (isSpent || /rate limit/i.test(said)))) {
    const reset = isSpent ? new Date(Number(headers["x-ratelimit-reset"]) * 1000).toJSON() : null;
    const wait = `Run the command again ${reset ? `after ${reset}` : "in a few minutes"}.`;
    return new GitHubError(problem, hasToken ? wait : `${wait} A login has a higher limit. ${logIn}`, status, true);
  }
  if (status >= 500) return new GitHubError(problem, "Run the command again later.", status);
  if (status === 401) return new GitHubError(problem, `The login is missing, wrong or expired. ${logIn}`, status);
  if (status !== 403 && status !== 404) return new GitHubError(problem, "Correct what GitHub names.", status);
  const access = hasToken ? "and that the token has access to it." : `or log in if it is private. ${logIn}`;
  return new GitHubError(problem, `Check the name, ${access}`, status);
}
