// What every format says about a run, worked out once. All of it is plain, unescaped text.

import {
  type Category,
  type Finding,
  isAtLeast,
  isDesign,
  isUpheld,
  likelihoods,
  severities,
} from "../contract/finding.js";
import { groupBy } from "../contract/lists.js";
import type { AuditResult, CheckRun, FileOutcome } from "../contract/result.js";
import { count } from "../contract/words.js";
import { figure } from "./text.js";

export const categoryNames: Record<Category, string> = {
  logical: "Logical Bugs",
  typo: "Typos",
  formula: "Formula Errors",
  inconsistency: "Inconsistencies",
  runtime: "Runtime Errors",
  compile: "Compile Errors",
};

export const outcomeNames: Record<FileOutcome["outcome"], string> = {
  reviewed: "reviewed",
  unreviewed: "not reviewed",
  "static-only": "static checks only",
  skipped: "skipped",
};

export const checkOutcomeNames: Record<CheckRun["outcome"], string> = {
  passed: "passed",
  found: "found problems",
  unavailable: "unavailable",
  "not-run": "not run",
  "timed-out": "timed out",
  failed: "failed to run",
};

export type Shelf = "bugs" | "design" | "possible" | "fixed" | "dismissed";

/** The one part of a report where a finding belongs. */
export function shelfOf(finding: Finding): Shelf {
  if (finding.status === "dismissed" || finding.status === "fixed") return finding.status;
  if (isDesign(finding)) return "design";
  return isUpheld(finding) ? "bugs" : "possible";
}

export function onShelf(findings: Finding[], shelf: Shelf): Finding[] {
  return findings.filter((finding) => shelfOf(finding) === shelf);
}

/** The critical and high bugs, made up to five and cut at ten: by severity, then likelihood, then silence. */
export function topPriority(findings: Finding[]): Finding[] {
  const bugs = onShelf(findings, "bugs");
  const rarity = (finding: Finding) => likelihoods.indexOf(finding.likelihood ?? "occasional");
  bugs.sort(
    (a, b) =>
      severities.indexOf(a.severity) - severities.indexOf(b.severity) ||
      rarity(a) - rarity(b) ||
      Number(b.silent ?? false) - Number(a.silent ?? false),
  );
  const serious = bugs.filter((bug) => isAtLeast(bug.severity, "high")).length;
  return bugs.slice(0, Math.min(10, Math.max(5, serious)));
}

export interface Caveat {
  headline: string;
  detail: string;
}

/** Why this report must not be read as a clean bill of health. Shown before anything else. */
export function caveatsOf({ status, run, files, plan }: AuditResult): Caveat[] {
  const caveats: Caveat[] = [];
  const add = (headline: string, detail: string) => caveats.push({ headline, detail });
  if (plan) add("This was a dry run.", "No job was sent to a model.");
  else if (run.agent.name === "none") {
    add("No model read this code.", "Only static checks ran, and they miss most bugs. Choose a model with `--agent`.");
  }
  if (status === "waiting") add("This audit is not finished.", "It is waiting for answers or for a decision.");
  if (status === "partial") {
    const cause = run.stoppedBy ? `It stopped early: ${run.stoppedBy.replace(/\.$/, "")}. ` : "";
    add("This audit is partial.", `${cause}Run the same command again to go on.`);
  }
  const unread = files.filter((file) => file.outcome === "unreviewed").length;
  if (unread > 0) {
    add(
      `${count(unread, "file")} ${unread === 1 ? "was" : "were"} not reviewed.`,
      "Not checked is not the same as clean.",
    );
  }
  return caveats;
}

/** `3 bugs: 1 critical, 2 high. 2 proven by a test, 1 new.` */
export function verdictOf(result: AuditResult): string {
  const bugs = onShelf(result.findings, "bugs");
  if (bugs.length === 0) {
    if (result.files.every(({ outcome }) => outcome === "skipped")) return "There were no files to audit.";
    const whole = caveatsOf(result).length === 0 && result.files.some((file) => file.outcome === "reviewed");
    return whole ? "No bugs confirmed in the reviewed files." : "No bugs confirmed by the checks that ran.";
  }
  const bySeverity = tally(severities.map((level) => [level, bugs.filter((bug) => bug.severity === level).length]));
  const stillOpen = bugs.filter((bug) => bug.history === "open").length;
  const more = tally([
    ["proven by a test", bugs.filter((bug) => bug.proof).length],
    ["new", stillOpen > 0 ? bugs.filter((bug) => bug.history === "new").length : 0],
    ["still open", stillOpen],
  ]);
  return `${count(bugs.length, "bug")}: ${bySeverity}.${more && ` ${more}.`}`;
}

/** `2 possible, 5 dismissed`, or nothing. */
export function othersOf({ findings, gone }: AuditResult): string {
  const shelves = ["possible", "design", "fixed", "dismissed"] as const;
  return tally([
    ...shelves.map((shelf): [string, number] => [shelf, onShelf(findings, shelf).length]),
    ["gone since the last audit", gone.length],
  ]);
}

/** `10 of 14 files reviewed; 1 not reviewed, 3 skipped`. */
export function coverageOf(files: FileOutcome[]): string {
  const having = (outcome: string) => files.filter((file) => file.outcome === outcome).length;
  const others = Object.entries(outcomeNames).filter(([outcome]) => outcome !== "reviewed");
  const rest = tally(others.map(([outcome, name]) => [name, having(outcome)]));
  return `${figure(having("reviewed"))} of ${count(files.length, "file")} reviewed${rest && `; ${rest}`}`;
}

export function spendOf({ usage }: Pick<AuditResult, "usage">): string {
  const parts = [count(usage.jobs, "model job")];
  if (usage.cachedJobs > 0) parts.push(`${count(usage.cachedJobs, "answer")} reused`);
  if (usage.jobs === 0) return parts.join(", ");
  if (usage.inputTokens !== null) parts.push(`${count(usage.inputTokens, "token")} in`);
  if (usage.outputTokens !== null) parts.push(`${count(usage.outputTokens, "token")} out`);
  if (usage.costUsd === null) parts.push("cost not reported");
  else parts.push(usage.costUsd > 0 && usage.costUsd < 0.005 ? "under $0.01" : `$${usage.costUsd.toFixed(2)}`);
  return parts.join(", ");
}

/** The header of a report, as labels and values. */
export function factsOf(result: AuditResult): [string, string][] {
  const { repository, commit, branch, dirty, date, scope, depth, agent } = result.run;
  const at = `${commit?.slice(0, 12)}${branch ? ` on ${branch}` : ""}${dirty ? ", with uncommitted changes" : ""}`;
  return [
    ["Repository", repository],
    ["Commit", commit ? at : "none"],
    ["Date", date.replace(/T(\d\d:\d\d)[\d:.]*Z$/, " $1 UTC")],
    ["Scope", `${scope} (${depth} depth)`],
    ["Agent", `${agent.name}${agent.models.length > 0 ? ` (${agent.models.join(", ")})` : ""}`],
    ["Files", coverageOf(result.files)],
  ];
}

/** What the run could do and what it cost, as labels and values. */
export function conditionsOf(result: AuditResult): [string, string][] {
  const { agent, sandbox, version } = result.run;
  const conditions: [string, string][] = [
    ["Agent's access", agent.access],
    ["Paid by", agent.payer ?? ""],
    ["Sandbox", sandbox],
    ["Spend", spendOf(result)],
    ["Version", `redhanded ${version}`],
  ];
  return conditions.filter(([, value]) => value);
}

/** Files that no model read, by outcome and reason, the most worrying first. */
export function leftOut(files: FileOutcome[]): { outcome: string; reason: string; files: string[] }[] {
  return (["unreviewed", "static-only", "skipped"] as const).flatMap((outcome) => {
    const matching = files.filter((file) => file.outcome === outcome);
    return [...groupBy(matching, (file) => file.reason ?? "no reason recorded")]
      .map(([reason, group]) => ({ outcome: outcomeNames[outcome], reason, files: group.map(({ file }) => file) }))
      .sort((a, b) => b.files.length - a.files.length);
  });
}

function tally(counts: [string, number][]): string {
  return counts.flatMap(([name, value]) => (value > 0 ? `${figure(value)} ${name}` : [])).join(", ");
}
