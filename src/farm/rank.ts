import type { Severity } from "../contract/finding.js";
import type { Issue, Pull, Upstream } from "./upstream.js";

const cadenceDays = 90;
const aboutGrade = /\b(priority|prio?|severity|sev|impact|importance|level|very|type|kind|bug|[ps]\d?)\b/gi;
const weights: Record<Severity, number> = { critical: 4, high: 3, medium: 2, low: 1 };

/** The score is `impact` times `likelihood`. docs/farm.md gives the formula. */
export interface Terms {
  stars: number;
  severity: Severity;
  /** Pull requests merged in the last 90 days. */
  merged: number;
  impact: number;
  likelihood: number;
}

export function scoreOf(upstream: Upstream, issue: Issue, pulls: Pull[]): { score: number; terms: Terms } {
  const since = Date.now() - cadenceDays * 86_400_000;
  const merged = pulls.filter(({ merged_at }) => Date.parse(merged_at) >= since).length;
  const stars = Math.max(upstream.stargazers_count, 0);
  const severity = severityOf(issue);
  const impact = Math.log10(10 + stars) * weights[severity];
  const likelihood = (merged + 1) / (merged + 10);
  return {
    score: rounded(impact * likelihood),
    terms: { stars, severity, merged, impact: rounded(impact), likelihood: rounded(likelihood) },
  };
}

export function describeTerms({ stars, severity, merged, impact, likelihood }: Terms): string {
  return `impact ${impact} (${stars} stars, ${severity}) × likelihood ${likelihood} (${merged} merged in ${cadenceDays} days)`;
}

/** A maintainer's label outweighs the reporter's title. */
function severityOf({ labels, title }: Issue): Severity {
  const labelled = labels.join("\n");
  // `high` or `minor` is a grade only in a label that is about nothing else, unlike `high-dpi` or `semver-minor`.
  const grades = labels.map((label) =>
    label
      .toLowerCase()
      .replace(aboutGrade, "")
      .match(/[a-z]+/g),
  );
  const says = (anywhere: RegExp, ...alone: string[]): boolean =>
    anywhere.test(labelled) || grades.some((words) => words?.every((word) => alone.includes(word)));
  if (says(/\b(blocker|p0|sev-?[01]|data[- ]loss)\b/i, "critical", "urgent")) return "critical";
  if (says(/\b(severe|p1|crash|regression|security)\b/i, "high", "major")) return "high";
  if (says(/\b(cosmetic|p[34])\b/i, "low", "minor", "trivial")) return "low";
  if (says(/\bp2\b/i, "medium")) return "medium";
  if (/\b(crash\w*|panics?|segfault\w*|hangs?|deadlock\w*|corrupt\w*|data loss|regression)\b/i.test(title))
    return "high";
  return /\b(typo|cosmetic)\b/i.test(title) ? "low" : "medium";
}

function rounded(value: number): number {
  return Math.round(value * 1000) / 1000;
}
