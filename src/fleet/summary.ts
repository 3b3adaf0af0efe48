import { sum } from "../contract/lists.js";
import { count } from "../contract/words.js";
import { factLines } from "../report/facts.js";
import { onShelf, spendOf } from "../report/overview.js";
import { oneLine } from "../report/text.js";
import type { FleetResult, FleetStatus, RepoProgress, RepoStatus } from "./types.js";

const statuses: RepoStatus[] = ["complete", "partial", "failed", "cancelled", "running", "queued"];

/** `12 bugs, 3 proven by a test. 20 repositories: 19 complete, 1 failed.` */
export function fleetVerdict({ repos }: FleetResult): string {
  const bugs = repos.map(({ findings }) => onShelf(findings, "bugs"));
  const proven = sum(bugs, (some) => some.filter(({ proof }) => proof).length);
  const found = count(
    sum(bugs, ({ length }) => length),
    "bug",
  );
  return `${found}${proven > 0 ? `, ${proven} proven by a test` : ""}. ${tally(repos)}.`;
}

export function resultLines(result: FleetResult): string[] {
  return [
    fleetVerdict(result),
    "",
    ...result.repos.map((repo) => repoLine(repo, repo.report && count(onShelf(repo.findings, "bugs").length, "bug"))),
    "",
    ...factLines([
      ["Spend", spendOf(result)],
      ["Report", result.report],
    ]),
  ];
}

export function statusLines(fleet: FleetStatus): string[] {
  const { id, status, repos, stale, workers, jobsPerMinute, running } = fleet;
  const crew = `Workers: ${workers.join(", ") || "none"}${jobsPerMinute ? `; at most ${count(jobsPerMinute, "job")} a minute` : ""}`;
  if (!id) return ["No fleet audit has run on this task queue.", crew];
  const others = running.filter((other) => other !== id);
  return [
    `${id} is ${status}. ${tally(repos)}.`,
    ...(stale ? ["No worker answered, so this may be behind."] : []),
    "",
    ...repos.map((repo) => repoLine(repo, count(repo.usage.jobs, "job"))),
    "",
    `Spend:   ${spendOf(fleet)}`,
    crew,
    ...(others.length > 0 ? [`Also in progress: ${others.join(", ")}`] : []),
  ];
}

function repoLine({ repo, status, reason }: RepoProgress, amount = ""): string {
  return `  ${status.padEnd(9)} ${amount.padStart(10)}  ${oneLine(reason ? `${repo}: ${reason}` : repo)}`;
}

function tally(repos: RepoProgress[]): string {
  const parts = statuses.flatMap((name) => {
    const { length } = repos.filter(({ status }) => status === name);
    return length > 0 ? `${length} ${name}` : [];
  });
  return `${count(repos.length, "repository", "repositories")}: ${parts.join(", ")}`;
}
