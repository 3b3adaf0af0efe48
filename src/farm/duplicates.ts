import type { GitHub } from "../github/client.js";
import { type Issue, listPulls, type Pull, repositoryOf, timelineOf, unlessAbsent } from "./upstream.js";

/** A link that reads `#12` may lead to another project, as in a quoted changelog. Only its address counts. */
const numberedLink = /<a href="([^"\s]{1,300})">#\d+<\/a>|\[#\d+\]\(([^)\s]{1,300})\)/g;

/** The 300 newest open pull requests, and the 100 closed ones that were last updated. */
export async function recentPulls(github: GitHub, repository: string): Promise<Pull[]> {
  const open = await unlessAbsent(listPulls(github, repository, { state: "open" }, 3));
  const query = { state: "closed", sort: "updated", direction: "desc" };
  const closed = await unlessAbsent(listPulls(github, repository, query, 1));
  return [...new Map([...(open ?? []), ...(closed ?? [])].map((pull) => [pull.number, pull])).values()];
}

/** Why an issue is not free, as far as the issue itself says. */
export function whyClosed(issue: Issue): string | undefined {
  if (issue.pull_request) return "it is a pull request";
  if (issue.state === "closed") return "it is closed";
  const assignee = issue.assignee ?? issue.assignees[0];
  return assignee ? `it is assigned to ${assignee.login}` : undefined;
}

/** The pull request that has an issue in hand, or has fixed it. */
export async function whyTaken(
  github: GitHub,
  repository: string,
  { number }: Issue,
  pulls: Pull[],
): Promise<string | undefined> {
  const name = repository.replaceAll(".", "\\.");
  const reference = `(?:(?<![\\w/&-])(?:#|GH-)|(?<![\\w.-])${name}(?:#|/issues/))${number}\\b`;
  const mentions = new RegExp(reference, "i");
  const closes = new RegExp(`\\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\\s+(?:https?://[^/]+/)?${reference}`, "i");
  const says = (pattern: RegExp, { title, body }: Pick<Pull, "title" | "body">) =>
    pattern.test(`${title}\n${body}`.replace(numberedLink, "$1$2"));

  const events = (await unlessAbsent(timelineOf(github, repository, number))) ?? [];
  const linked = events.flatMap(({ source }) => {
    const isOurs = source && (repositoryOf(source.issue) ?? repository).toLowerCase() === repository.toLowerCase();
    return isOurs && source.issue.pull_request ? [{ ...source.issue, ...source.issue.pull_request }] : [];
  });
  const related = [...linked, ...pulls.filter((pull) => says(mentions, pull))];
  const open = related.find(({ state }) => state === "open");
  if (open) return `the open pull request #${open.number} has it in hand`;

  // A mention is not a fix, and a fix after which the issue was reopened did not work.
  const reopened = events.findLast(({ event }) => event === "reopened")?.created_at ?? "";
  const merged = related.find((pull) => pull.merged_at > reopened && says(closes, pull));
  return merged && `it is already fixed upstream, by the merged pull request #${merged.number}`;
}
