import { hashOf } from "../contract/hash.js";
import { sum, unique } from "../contract/lists.js";
import { count } from "../contract/words.js";
import { passGate } from "../jobs/gates.js";
import { describeStaff } from "../jobs/staff.js";
import type { Scope } from "../repo/types.js";
import { costGate, type Task, tasksIn } from "./ab/tasks.js";
import { runTrials } from "./ab/trial.js";
import { attack } from "./attack.js";
import type { Corpus } from "./corpus/pull.js";
import { findExistingGuide } from "./existing.js";
import { findLedger, type Ledger, outputsIn, publish } from "./ledger.js";
import { mine } from "./mine.js";
import type { AbResult, AgentsmdResult } from "./result.js";
import { type MinedRule, ruleText, standing } from "./rule.js";
import { fitToDraft, type Scoring, score, select } from "./score.js";
import { shardsOf } from "./shards.js";
import { type Cuts, cutsFor, fewestPulls, type Parts, reviewedIn, split } from "./split.js";
import type { Study } from "./study.js";

export interface Material {
  corpus: Corpus;
  /** With `scoreOnly`, the ledger to score. */
  ledger?: Ledger;
  /** What a snapshot holds. It leaves out the corpus. */
  scope: Scope;
}

type Work = Scoring & { ab?: AbResult };

/** corpus → split → mine → attack → select → score → A/B → draft. */
export async function studyCorpus(study: Study, material: Material): Promise<AgentsmdResult> {
  const { session, settings, limitations } = study;
  const { corpus } = material;
  const reviewed = reviewedIn(corpus.pulls);
  const cuts = reviewed.length < fewestPulls ? undefined : (material.ledger?.cuts ?? cutsFor(reviewed));
  const parts = cuts && split(reviewed, cuts);
  const resultOf = (fields: Partial<AgentsmdResult>): AgentsmdResult => ({
    ...blankResult(study, corpus, reviewed.length, parts),
    ...fields,
  });
  if (!cuts || !parts) {
    limitations.push(
      `The corpus has ${count(reviewed.length, "reviewed pull request")}, and it takes ${fewestPulls} to mine and test rules.`,
    );
    return resultOf({ outcome: "thin-corpus" });
  }

  const hasAgent = session.staff.agents.length > 0;
  if (!hasAgent)
    limitations.push("No model read the reviews, so no rule was mined or scored. Choose one with --agent.");
  let tasks = hasAgent && settings.ab ? await tasksIn(study, parts.score) : [];
  if (tasks.length > 0) {
    const gate = costGate(tasks);
    const decision = await passGate(session, gate);
    if (!decision) return resultOf({ status: "waiting", gate: gate.name });
    if (decision.verdict === "rejected") tasks = [];
  }

  const work = hasAgent ? await runStages(study, material, parts, tasks) : undefined;
  if (session.asker.isWaiting) return resultOf({ status: "waiting", limitations: [] });
  if (settings.ab && !work?.ab) limitations.push("The A/B test was not run.");
  if (work?.scores && !work.ab)
    limitations.push(
      "Coverage is a model's judgement of what a rule would have prevented. It shows no effect on code quality.",
    );

  const paths = record(study, work, cuts);
  const { rules = [], scores = null, ab } = work ?? {};
  return resultOf({
    outcome: "drafted",
    rules: standing(rules),
    cut: rules.filter(({ cut }) => cut),
    scores,
    ab,
    ...paths,
  });
}

/**
 * No job that holds a later part is issued until every job on the earlier one is answered, so that even a host
 * with one context has not seen what it must predict. Undefined when there are no rules to speak of yet.
 */
async function runStages(study: Study, material: Material, parts: Parts, tasks: Task[]): Promise<Work | undefined> {
  const { session, settings, limitations } = study;
  const stage = (name: string): void => session.emit({ type: "stage", stage: name });
  const unscored = (rules: MinedRule[]): Work => ({ rules: fitToDraft(rules), scores: null, corrections: [] });
  const existing = findExistingGuide(session.repository.root);

  let rules = material.ledger?.rules.map(reopened);
  if (!rules) {
    stage("mine");
    const shards = await shardsOf(study, material.corpus, parts.mine);
    if (!shards.flat().some(({ threads }) => threads > 0))
      limitations.push("No comment of the mining part was written before the next part began.");
    rules = await mine(study, shards);
    if (!rules || session.asker.isWaiting) return undefined;
    stage("attack");
    rules = await attack(study, rules, existing);
    if (session.asker.isWaiting) return undefined;
  }
  if (settings.mineOnly) {
    limitations.push("The rules were neither selected nor scored. --score-only does both.");
    return unscored(rules);
  }

  if (study.shortfalls.size === 0 && standing(rules).some(({ credit }) => !credit)) {
    stage("select");
    rules = await select(study, rules, parts.select);
    if (session.asker.isWaiting) return undefined;
  }
  if (standing(rules).length === 0 || standing(rules).some(({ credit }) => !credit)) {
    const why = standing(rules).length === 0 ? "No rule is left" : "Selection is unfinished";
    limitations.push(`${why}, so the held-out part was not scored.`);
    return unscored(rules);
  }

  stage("score");
  const scoring = await score(study, fitToDraft(rules), parts.score, existing);
  if (session.asker.isWaiting || tasks.length === 0) return scoring;
  stage("A/B");
  return { ...scoring, ab: await runTrials(study, tasks, standing(scoring.rules).map(ruleText), material.scope) };
}

/** A ledger's rule as it was before the draft was fitted and scored. */
function reopened({ heldOutCredit: _, cut, ...rule }: MinedRule): MinedRule {
  return cut && cut.stage !== "length" ? { ...rule, cut } : rule;
}

/** Writes the draft and its ledger, unless this run has nothing to put in place of earlier ones. */
function record(study: Study, work: Work | undefined, cuts: Cuts): Pick<AgentsmdResult, "draft" | "ledger"> {
  const { session, settings, limitations } = study;
  const earlier = findLedger(session.folders);
  if (earlier && (!work || (earlier.scoredDrafts.length > 0 && !work.scores && study.shortfalls.size > 0))) {
    limitations.push("The earlier draft and its ledger were left as they are.");
    return {};
  }
  const scoredDrafts = unique([
    ...(earlier && hashOf(earlier.cuts) === hashOf(cuts) ? earlier.scoredDrafts : []),
    ...(work?.scores ? [hashOf(standing(work.rules).map(ruleText))] : []),
  ]);
  if (work?.scores && scoredDrafts.length > 1)
    limitations.push(
      `${scoredDrafts.length} different drafts have been scored on this held-out part. Picking the best of them flatters its score.`,
    );
  const origin = { corpus: settings.corpus, repo: settings.repo };
  const { rules = [], scores = null, corrections = [], ab } = work ?? {};
  publish(session.folders, {
    origin,
    cuts,
    scoredDrafts,
    scores,
    ab,
    limitations: [...limitations, ...study.shortfalls],
    rules,
    corrections,
  });
  return outputsIn(session.folders);
}

function blankResult(study: Study, { source, pulls }: Corpus, reviewed: number, parts?: Parts): AgentsmdResult {
  const { asker, staff } = study.session;
  const sizeOf = (name: keyof Parts) => parts?.[name].size ?? { pullRequests: 0, comments: 0, withheld: 0 };
  const stoppedBy = [...study.shortfalls].slice(0, 3).join("; ") || undefined;
  const shared = "One context played every role, so the judge knew which rules were mined.";
  return {
    schemaVersion: 1,
    status: stoppedBy ? "partial" : "complete",
    outcome: undefined,
    corpus: { source, pullRequests: pulls.length, reviewed, botComments: sum(pulls, ({ botComments }) => botComments) },
    parts: { mine: sizeOf("mine"), select: sizeOf("select"), score: sizeOf("score") },
    rules: [],
    cut: [],
    scores: null,
    rejected: [...study.rejected, ...asker.setAside],
    agent: describeStaff(staff),
    usage: asker.usage,
    limitations: [...study.limitations, ...(study.settings.sharedContext ? [shared] : [])],
    stoppedBy,
  };
}
