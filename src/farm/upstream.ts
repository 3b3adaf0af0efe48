// What the farm reads from GitHub. Only the fields that it needs are trusted to be there.
import { z } from "zod";
import { UsageError } from "../contract/errors.js";
import { describeIssues } from "../contract/options.js";
import { type GitHub, GitHubError } from "../github/client.js";
import { isRepositoryName } from "./options.js";

const pageSize = 100;
/** The most open issues and pull requests of one repository that are looked at. */
export const mostOpenIssues = 1000;
/** A search never gives more results than this, whatever its `total_count`. */
export const searchCap = 1000;

const text = z.string().catch("");
const flag = z.boolean().optional().catch(undefined);

const repositorySchema = z.object({
  full_name: z.string().refine(isRepositoryName),
  clone_url: text,
  default_branch: text,
  stargazers_count: z.number().catch(0),
  pushed_at: text,
  archived: flag,
  disabled: flag,
  allow_forking: flag,
  has_pull_requests: flag,
  pull_request_creation_policy: text,
});

const named = z.union([z.string(), z.object({ name: text }).transform(({ name }) => name)]);
const user = z.object({ login: text });

const issueSchema = z.object({
  number: z.int().positive(),
  title: text,
  body: text,
  state: text,
  html_url: text,
  repository_url: text,
  labels: z.array(named).catch([]),
  type: named.catch(""),
  assignee: user.nullish().catch(null),
  assignees: z.array(user).catch([]),
  /** GitHub lists pull requests among issues. Only they have this. */
  pull_request: z.object({ merged_at: text }).nullish().catch(null),
});

const pullSchema = z.object({
  number: z.int(),
  title: text,
  body: text,
  state: text,
  html_url: text,
  merged_at: text,
  head: z.object({ ref: text, label: text }).catch({ ref: "", label: "" }),
});

const eventSchema = z.object({
  event: text,
  created_at: text,
  source: z.object({ issue: issueSchema }).optional().catch(undefined),
});

export type Upstream = z.infer<typeof repositorySchema>;
export type Issue = z.infer<typeof issueSchema>;
export type Pull = z.infer<typeof pullSchema>;
export type IssueEvent = z.infer<typeof eventSchema>;
type Query = Record<string, string | number | undefined>;

export const toRepository = (data: unknown): Upstream => read(repositorySchema, data, "a repository");
export const toPull = (data: unknown): Pull => read(pullSchema, data, "a pull request");

export async function getRepository(github: GitHub, name: string): Promise<Upstream> {
  return toRepository((await github.request(`GET /repos/${name}`)).data);
}

export async function getIssue(github: GitHub, repository: string, number: number): Promise<Issue> {
  const { data } = await github.request(`GET /repos/${repository}/issues/${number}`);
  return read(issueSchema, data, "an issue");
}

/** Most recently updated first. */
export async function* openIssues(github: GitHub, repository: string): AsyncIterable<Issue[]> {
  const query = { state: "open", sort: "updated" };
  for await (const page of pages(github, `/repos/${repository}/issues`, query, mostOpenIssues / pageSize))
    yield soundIn(issueSchema, page);
}

export async function* searchIssues(
  github: GitHub,
  query: Query,
): AsyncIterable<{ issues: Issue[]; total: number; isIncomplete: boolean }> {
  const schema = z.object({ items: z.array(z.unknown()), total_count: z.number().catch(0), incomplete_results: flag });
  for await (const page of pages(github, "/search/issues", query, searchCap / pageSize)) {
    const { items, total_count: total, incomplete_results } = read(schema, page, "a search result");
    yield { issues: soundIn(issueSchema, items), total, isIncomplete: incomplete_results === true };
  }
}

export function listPulls(github: GitHub, repository: string, query: Query, mostPages: number): Promise<Pull[]> {
  return collect(pullSchema, pages(github, `/repos/${repository}/pulls`, query, mostPages));
}

export function timelineOf(github: GitHub, repository: string, number: number): Promise<IssueEvent[]> {
  return collect(eventSchema, pages(github, `/repos/${repository}/issues/${number}/timeline`, {}, 10));
}

/** The `owner/repo` that an issue is in, if its address says. */
export function repositoryOf({ repository_url, html_url }: Issue): string | undefined {
  const name = repository_url
    ? repository_url.split("/").slice(-2).join("/")
    : /\/([^/]+\/[^/]+)\/(?:issues|pull)\/\d+$/.exec(html_url)?.[1];
  return name && isRepositoryName(name) ? name : undefined;
}

/** Undefined where the thing is gone or blocked, or the server has no such endpoint. */
export function unlessAbsent<T>(request: Promise<T>): Promise<T | undefined> {
  return request.catch((error) => {
    if (error instanceof GitHubError && [404, 405, 410, 451, 501].includes(error.status ?? 0)) return undefined;
    throw error;
  });
}

/** Whether trying again later may help. */
export function isPassing(error: unknown): error is GitHubError {
  return error instanceof GitHubError && (error.isRateLimit || error.status === undefined || error.status >= 500);
}

/** Whether GitHub said no to this one request. A bad login would fail any other too. */
export function isRefusal(error: unknown): error is GitHubError {
  return error instanceof GitHubError && error.status !== 401 && !isPassing(error);
}

/** Counts pages itself, so that the token never follows a `Link` to another host. */
async function* pages(github: GitHub, path: string, query: Query, most: number): AsyncIterable<unknown> {
  for (let page = 1; page <= most; page++) {
    const { status, data, headers } = await github.request(`GET ${path}`, { ...query, per_page: pageSize, page });
    if (status === 204) return;
    yield data;
    if (!/rel="next"/.test(headers.link ?? "")) return;
  }
}

async function collect<Item>(schema: z.ZodType<Item>, source: AsyncIterable<unknown>): Promise<Item[]> {
  const items: Item[] = [];
  for await (const page of source) items.push(...soundIn(schema, page));
  return items;
}

function soundIn<Item>(schema: z.ZodType<Item>, list: unknown): Item[] {
  return read(z.array(z.unknown()), list, "a list").flatMap((item) => schema.safeParse(item).data ?? []);
}

function read<Value>(schema: z.ZodType<Value>, data: unknown, what: string): Value {
  const parsed = schema.safeParse(data);
  if (parsed.success) return parsed.data;
  throw new UsageError(
    `GitHub's reply is not ${what}: ${describeIssues(parsed.error)}.`,
    "Check that GITHUB_API_URL is the address of a GitHub API.",
  );
}
