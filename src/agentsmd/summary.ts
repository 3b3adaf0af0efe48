import { groupBy } from "../contract/lists.js";
import { count } from "../contract/words.js";
import { factLines } from "../report/facts.js";
import { maskResult } from "../report/secrets.js";
import { oneLine, shorten } from "../report/text.js";
import { type AbResult, type AgentsmdResult, arms, type Coverage, type Difference, type Scores } from "./result.js";
import { ruleText } from "./rule.js";

const rulesShown = 5;
const cutAt = { mine: "in merging", attack: "by the attack", select: "in selection", length: "for length" };

export function summaryLines(unmasked: AgentsmdResult): string[] {
  const result = maskResult(unmasked);
  const { outcome, corpus, parts, rules, cut, scores, ab, draft, ledger, limitations, stoppedBy } = result;
  if (outcome === "thin-corpus") return ["thin-corpus: nothing was drafted.", ...limitations];

  const cuts = [...groupBy(cut, (rule) => cutAt[rule.cut?.stage ?? "mine"])].map(([at, own]) => `${own.length} ${at}`);
  return [
    `${count(corpus.reviewed, "reviewed pull request")} in ${oneLine(corpus.source)}:`,
    ...Object.entries(parts).map(
      ([name, { pullRequests, comments, from = "", to = "" }]) =>
        `  ${name.padEnd(7)}${count(pullRequests, "pull request")}, ${count(comments, "comment")}, ${from.slice(0, 10)} to ${to.slice(0, 10)}`,
    ),
    "",
    `${count(rules.length, "rule")} drafted${cuts.length > 0 ? `; cut: ${cuts.join(", ")}` : ""}.`,
    ...rules.slice(0, rulesShown).map((rule) => `  ${shorten(oneLine(ruleText(rule)), 116)}`),
    ...(scores ? ["", ...scoreLines(scores)] : []),
    ...(ab ? ["", ...abLines(ab)] : []),
    "",
    ...(stoppedBy ? [`Stopped early: ${oneLine(stoppedBy)}. Run the same command to go on.`] : []),
    ...limitations,
    ...(draft && ledger
      ? factLines([
          ["Draft", draft],
          ["Ledger", ledger],
        ])
      : []),
  ];
}

function scoreLines({
  corrections,
  pullRequests,
  mined,
  placebo,
  existing,
  combined,
  minedOverPlacebo,
}: Scores): string[] {
  return [
    `Coverage of ${count(corrections, "held-out correction")} on ${count(pullRequests, "pull request")} (model-labelled, 95% intervals):`,
    row("mined", mined),
    row("placebo", placebo),
    ...(existing && combined ? [row(existing.file, existing), row("mined and that", combined)] : []),
    comparison("the placebo", minedOverPlacebo),
  ];
}

function abLines(ab: AbResult): string[] {
  return [
    `A/B on ${count(ab.pullRequests.length, "pull request")}, share of ${count(ab.corrections, "correction")} avoided (model-labelled):`,
    ...arms.map((arm) => {
      const { avoided, applied, matched } = ab.arms[arm];
      return `${row(arm, avoided)}; ${applied} applied, ${matched} matched the merged change`;
    }),
    comparison("the placebo", ab.minedOverPlacebo),
    comparison("no file", ab.minedOverNone),
  ];
}

function row(name: string, { coverage, interval: [low, high] }: Coverage): string {
  return `  ${name.padEnd(24)} ${points(coverage).padStart(3)}% (${points(low)} to ${points(high)})`;
}

function comparison(other: string, { difference, interval: [low, high] }: Difference): string {
  const verdict = low > 0 ? "better" : high < 0 ? "worse" : "no difference is shown";
  return `Mined against ${other}: ${difference > 0 ? "+" : ""}${points(difference)} points (${points(low)} to ${points(high)}); ${verdict}.`;
}

function points(share: number): string {
  return String(Math.round(share * 100));
}
