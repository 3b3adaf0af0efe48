import { sortByWeights } from "../contract/lists.js";
import { count } from "../contract/words.js";
import { figure } from "../report/text.js";
import { remarksOf } from "./corpus/pull.js";
import { type ExistingGuide, rulesIn } from "./existing.js";
import { coverageOf, differenceOf } from "./interval.js";
import { type Judgement, judge } from "./judge.js";
import { lengthOf, placeboFor } from "./placebo.js";
import type { FileScore, Scores } from "./result.js";
import { type MinedRule, ruleText, standing, supportOf } from "./rule.js";
import { evenlySpaced, type Part } from "./split.js";
import type { Study } from "./study.js";

const defaultSample = 480;
/** With its heading, a draft of so many rules is under 60 lines; and the placebo can match so many characters. */
const mostRules = 50;
const mostCharacters = 10_000;

/** Cuts the rules that prevent no correction of the selection part, and orders the rest by how many they prevent. */
export async function select(study: Study, rules: MinedRule[], part: Part): Promise<MinedRule[]> {
  const { corrections, sampled, judged } = await judgePart(study, part, "selection", standing(rules).map(ruleText));
  // While a job is unanswered, no rule's credit is known.
  if (judged === 0 || (judged < sampled && study.shortfalls.size > 0)) return rules;
  const credited = rules.map((rule): MinedRule => {
    if (rule.cut) return rule;
    const credit = creditOf(rule, corrections);
    if (credit > 0) return { ...rule, credit };
    return { ...rule, credit, cut: { stage: "select", reason: "it prevents no correction of the selection part" } };
  });
  return sortByWeights(credited, (rule) => [-(rule.credit ?? -1), -supportOf(rule)]);
}

/** Cuts, from the end, the rules that a draft has no room for. */
export function fitToDraft(rules: MinedRule[]): MinedRule[] {
  const fitted: string[] = [];
  return rules.map((rule) => {
    if (rule.cut) return rule;
    fitted.push(ruleText(rule));
    const fits = fitted.length <= mostRules && lengthOf(fitted) <= mostCharacters;
    return fits ? rule : { ...rule, cut: { stage: "length", reason: "the draft is full" } };
  });
}

export interface Scoring {
  rules: MinedRule[];
  scores: Scores | null;
  /** The held-out corrections that were judged. */
  corrections: Judgement[];
}

/** Scores the finished draft, the placebo and the existing file on the held-out part. It changes no rule's fate. */
export async function score(study: Study, rules: MinedRule[], part: Part, existing?: ExistingGuide): Promise<Scoring> {
  const mined = standing(rules).map(ruleText);
  const placebo = placeboFor(mined);
  const written = rulesIn(existing?.text ?? "");
  const pool = [...mined, ...placebo, ...written];
  const { corrections, ...counts } = await judgePart(study, part, "held-out", pool, study.settings.scoreSample);
  if (corrections.length === 0) {
    study.limitations.push("No held-out correction was judged, so there is no score.");
    return { rules, scores: null, corrections };
  }

  const by = (texts: string[]) => (judgement: Judgement) => judgement.preventedBy.some((text) => texts.includes(text));
  const scoreOf = (texts: string[]): FileScore => ({
    ...coverageOf(corrections, by(texts)),
    rules: texts.length,
    characters: lengthOf(texts),
  });
  if (existing?.isShortened)
    study.limitations.push(
      `Only the first ${figure(existing.text.length)} characters of ${existing.file} were scored.`,
    );
  return {
    rules: rules.map((rule) => (rule.cut ? rule : { ...rule, heldOutCredit: creditOf(rule, corrections) })),
    corrections,
    scores: {
      ...counts,
      corrections: corrections.length,
      pullRequests: new Set(corrections.map(({ pullRequest }) => pullRequest)).size,
      mined: scoreOf(mined),
      placebo: scoreOf(placebo),
      existing: existing ? { file: existing.file, ...scoreOf(written) } : null,
      combined: existing ? coverageOf(corrections, by([...mined, ...written])) : null,
      minedOverPlacebo: differenceOf(corrections, by(mined), by(placebo)),
    },
  };
}

async function judgePart(study: Study, part: Part, name: string, rules: string[], most = defaultSample) {
  const all = part.pulls.flatMap(remarksOf);
  const sample = evenlySpaced(all, most);
  const judgements = await judge(study, sample, rules);
  const [comments, sampled, judged] = [all.length, sample.length, judgements.length];
  if (sampled < comments)
    study.limitations.push(`Of ${count(comments, `${name} comment`)}, ${figure(sampled)} were sampled at even steps.`);
  if (judged < sampled && !study.session.asker.isWaiting)
    study.limitations.push(`Left out for want of a label or a ruling: ${count(sampled - judged, `${name} comment`)}.`);
  return { comments, sampled, judged, corrections: judgements.filter(({ isCorrection }) => isCorrection) };
}

function creditOf(rule: MinedRule, corrections: Judgement[]): number {
  const text = ruleText(rule);
  return corrections.filter(({ preventedBy }) => preventedBy.includes(text)).length;
}
