// Turns finished trials into figures, for each group of targets and each arm.
import { groupBy, sum, unique } from "../../dist/contract/lists.js";
import { arms } from "./arms.mjs";
import { keyOf, reportedBy, topCount } from "./labels.mjs";
import { costPerBug, share } from "./statistics.mjs";
import { storedTrial } from "./trial.mjs";

/** The furthest first. */
const stages = ["reported", "judges (possible)", "judges (dismissed)", "evidence check"];

const groups = {
  Small: ({ isLarge }) => !isLarge,
  "Small, held out": ({ isLarge, heldOut }) => !isLarge && heldOut,
  Large: ({ isLarge }) => isLarge,
  "Large, held out": ({ isLarge, heldOut }) => isLarge && heldOut,
};

export function measure(bench, targets) {
  const trials = targets.map((target) => ({ target, ...storedTrial(bench, target) })).filter(({ results }) => results);
  return figuresOf(trials);
}

export function figuresOf(trials) {
  const rowsOf = (members) =>
    Object.keys(arms).flatMap((arm) => {
      const tried = members.filter(({ results }) => results[arm]);
      return tried.length > 0 ? { arm, title: arms[arm].title, ...pooled(tried, arm) } : [];
    });
  return {
    version: 1,
    groups: Object.entries(groups)
      .map(([name, isMember]) => ({ name, rows: rowsOf(trials.filter(({ target }) => isMember(target))) }))
      .filter(({ rows }) => rows.length > 0),
    targets: trials.map((trial) => {
      const { id, lines, heldOut } = trial.target;
      const ran = Object.keys(trial.results).filter((arm) => !trial.results[arm].failure);
      return { id, lines, heldOut, cases: Object.fromEntries(ran.map((arm) => [arm, casesOf(trial, arm)])) };
    }),
  };
}

/** A failed run is counted as failed, and is in no other figure. */
function pooled(tried, arm) {
  const trials = tried.filter(({ results }) => !results[arm].failure);
  const all = (read) => trials.flatMap((trial) => read(trial, arm));
  const cases = all(casesOf);
  const bugs = all(bugsOf);
  const sampled = all(sampleOf);
  const reported = all(({ results }) => reportedBy(results[arm]));
  const fixes = all((trial) => trial.fixes[arm] ?? []);
  const suites = fixes.filter(({ broken }) => broken);

  const isWorth = ({ verdict }) => verdict === "worth-fixing";
  const weight = (bug) => bug.weight;
  const own = sampled.filter(({ isReported }) => isReported);
  const worth = share(own, isWorth, weight);
  const costOf = (name) => {
    const amounts = all(({ results }) => [results[arm].usage[name]]);
    const total = amounts.includes(null) ? null : sum(amounts, (amount) => amount);
    return { total, perBug: costPerBug(total, bugs.length, worth) };
  };
  return {
    targets: trials.length,
    failed: tried.length - trials.length + fixes.filter(({ failure }) => failure).length,
    found: share(cases, ({ stage }) => stage === "reported"),
    lost: Object.fromEntries(
      [...groupBy(cases, ({ stage }) => stage)]
        .filter(([stage]) => stage !== "reported")
        .map(([stage, lost]) => [stage, lost.length]),
    ),
    findings: reported.length,
    realBugs: worth ? Math.round(worth.value * bugs.length) : 0,
    ofAllReal: share(
      sampled.filter((bug) => isWorth(bug) && bug.isReportedByAny),
      ({ isReported }) => isReported,
      weight,
    ),
    worth,
    worthOfProven: share(
      own.filter(({ isProven }) => isProven),
      isWorth,
      weight,
    ),
    worthOfTop: share(all(topOf), isWorth),
    proven: share(
      reported.filter(({ needsTest = true }) => needsTest),
      ({ isProven }) => isProven,
    ),
    fixed: share(
      cases.filter(({ stage, isFixed }) => stage === "reported" && isFixed !== undefined),
      ({ isFixed }) => isFixed,
    ),
    broken: suites.length > 0 ? { tests: sum(suites, ({ broken }) => broken.length), suites: suites.length } : null,
    jobs: costOf("jobs"),
    tokens: costOf("tokens"),
    seconds: costOf("seconds"),
  };
}

function casesOf({ target, results, sorted, fixes }, arm) {
  return target.cases.map(({ id }) => {
    const matching = results[arm].findings.filter((finding) => sorted.known[id]?.includes(keyOf(finding)));
    const stage = stages.find((name) => matching.some((finding) => finding.stage === name)) ?? "hunt";
    return { id, stage, isFixed: fixes[arm]?.passing?.includes(id) };
  });
}

function bugsOf({ results, sorted }, arm, choose = (findings) => findings) {
  return results[arm].failure
    ? []
    : unique(choose(reportedBy(results[arm])).map((finding) => sorted.bugOf[keyOf(finding)]));
}

function topOf(trial, arm) {
  return bugsOf(trial, arm, (findings) => findings.slice(0, topCount)).flatMap((bug) => trial.worth[bug] ?? []);
}

function sampleOf(trial, arm) {
  const reported = new Set(bugsOf(trial, arm));
  const proven = new Set(bugsOf(trial, arm, (findings) => findings.filter(({ isProven }) => isProven)));
  const byAny = new Set(Object.keys(trial.results).flatMap((other) => bugsOf(trial, other)));
  return Object.entries(trial.worth)
    .filter(([, { weight }]) => weight > 0)
    .map(([bug, label]) => ({
      ...label,
      isReported: reported.has(bug),
      isProven: proven.has(bug),
      isReportedByAny: byAny.has(bug),
    }));
}
