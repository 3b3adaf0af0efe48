import type { Finding } from "../contract/finding.js";
import { sum } from "../contract/lists.js";
import type { RunResult } from "../contract/result.js";
import { count } from "../contract/words.js";
import { oneLine, shorten } from "../report/text.js";
import { describeCitation } from "./policy.js";
import { describeTerms } from "./rank.js";
import type { Candidate, Dropped, Farm, FarmState, Outcome, Pause, Target } from "./state.js";

const droppedShown = 20;

/** What `farm --json` prints. */
export interface FarmResult extends RunResult {
  /** Best first. */
  candidates: Candidate[];
  dropped: Dropped[];
  /** The candidates that this run works on, and the audit of a named repository. */
  targets: TargetResult[];
  /** What the search could not see. */
  notes: string[];
  /** Holds the history, advisories and unsent patches. */
  home: string;
  /** Why the status is `partial`. */
  stoppedBy?: string;
}

export interface TargetResult extends Omit<Outcome, "outcome"> {
  id: string;
  outcome: Outcome["outcome"] | "waiting" | "stopped";
  /** What triage upheld and took. */
  findings: Finding[];
  /** What each suite and check said before any fix. */
  baseline: string[];
}

export function resultOf({ session, state, askers }: Farm, pauses: Map<Target, Pause>, gate?: string): FarmResult {
  const targets = state.targets.map((target): TargetResult => {
    const fixed = target.repair && "fixed" in target.repair ? target.repair.fixed : [];
    const findings = (target.bugs ?? []).map((bug) => fixed.find(({ id }) => id === bug.id) ?? bug);
    const standing = target.ending ?? describePause(pauses.get(target));
    return { id: target.id, ...standing, findings, baseline: target.baseline?.notes ?? [] };
  });
  const stopped = targets.find(({ outcome }) => outcome === "stopped" || outcome === "failed");
  const status = targets.some(({ outcome }) => outcome === "waiting") ? "waiting" : stopped ? "partial" : "complete";
  return {
    schemaVersion: 1,
    status,
    ...(gate && { gate }),
    candidates: state.candidates,
    dropped: state.dropped,
    targets,
    notes: state.notes,
    usage: { ...session.asker.usage, cachedJobs: sum([...askers.values()], ({ usage }) => usage.cachedJobs) },
    home: session.repository.root,
    ...(status === "partial" && { stoppedBy: `${stopped?.id}: ${stopped?.reason}` }),
  };
}

function describePause(pause: Pause | undefined): Pick<TargetResult, "outcome" | "reason"> {
  if (pause?.waits === "retry") return { outcome: "stopped", reason: pause.reason };
  return { outcome: "waiting", reason: pause?.waits === "gate" ? `at ${pause.gate.name}` : "for the host's answers" };
}

/** What RECON shows. */
export function candidateLines({ candidates, dropped, notes, targets }: FarmState): string[] {
  const taken = new Set(targets.map(({ id }) => id));
  return [
    `${count(candidates.length, "candidate")}, best first:`,
    ...candidates.flatMap(({ id, title, score, terms, policy: { ai, citation } }) => [
      `${taken.has(id) ? "*" : " "} ${id}  ${shorten(title, 100)}`,
      `    score ${score} = ${describeTerms(terms)}`,
      ...(citation ? [`    AI policy: ${ai} (${describeCitation(citation)})`] : []),
    ]),
    ...targets.flatMap(({ id, issue }) => (issue ? [] : `* ${id}  an audit of the whole repository`)),
    ...droppedLines(dropped),
    ...notes,
  ];
}

export function farmSummaryLines({ targets, dropped, notes, stoppedBy }: FarmResult): string[] {
  const isStopped = targets.some(({ outcome }) => outcome === "stopped");
  return [
    ...targets.flatMap(({ id, outcome, reason, url, file }) => [
      `${outcome.padEnd(11)}${id}: ${oneLine(reason)}`,
      ...[url, file].flatMap((place) => (place ? `${" ".repeat(11)}${place}` : [])),
    ]),
    ...(targets.length === 0 ? [stoppedBy ?? "There is no candidate to work on."] : []),
    ...droppedLines(dropped),
    ...notes,
    ...(isStopped ? ["Run the same command again to go on."] : []),
  ];
}

function droppedLines(dropped: Dropped[]): string[] {
  const more = dropped.length - droppedShown;
  return [
    ...dropped.slice(0, droppedShown).map(({ id, reason }) => `Dropped ${id}: ${oneLine(reason)}`),
    ...(more > 0 ? [`${more} more were dropped; \`redhanded farm history\` lists them.`] : []),
  ];
}
