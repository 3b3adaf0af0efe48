// The model-labelled part. No label's job is told which arm a finding came from.
import { hashOf } from "../../dist/contract/hash.js";
import { chunk, groupBy } from "../../dist/contract/lists.js";
import { fenced, section } from "../../dist/jobs/prompt.js";
import { ask } from "./asking.mjs";
import { appraiser, sorter } from "./roles.mjs";

const sortedAtOnce = 150_000;
const judgedAtOnce = 32;
/** Bugs drawn from each of two strata: those that the plain prompt reported, and the rest. */
const sampleSize = 24;
export const topCount = 10;

/** Names a finding by its content, in an order that says nothing of its arm or rank. */
export const keyOf = ({ file, startLine, title }) => hashOf(file, startLine, title).slice(0, 6);
export const reportedBy = (found) => found.findings.filter(({ stage }) => stage === "reported");
const asJson = (items) => fenced(items.map((item) => JSON.stringify(item)).join("\n"), "json");
const byKey = (a, b) => a.key.localeCompare(b.key);

/** Groups all arms' findings into distinct bugs, and says which known bugs they describe. */
export async function sortFindings(bench, place, founds) {
  const all = Object.values(founds).flatMap(({ findings }) => findings);
  const reports = [...new Map(all.map((finding) => [keyOf(finding), { ...finding, key: keyOf(finding) }])).values()];
  const shown = ({ key, file, startLine, title, what = "" }) => ({
    id: key,
    file,
    line: startLine,
    title,
    what: what.slice(0, 600),
  });
  const files = [...groupBy(reports.sort(byKey), ({ file }) => file)].sort(([a], [b]) => a.localeCompare(b));
  const batches = chunk(files, sortedAtOnce, ([, inFile]) => JSON.stringify(inFile.map(shown)).length);
  const known = place.target.cases.map(({ id, file, lines, related, summary }) => ({
    id,
    file,
    lines,
    related,
    summary,
  }));
  const subjects = batches.map((batch) => {
    const items = batch.flatMap(([, inFile]) => inFile);
    return {
      key: hashOf(
        items.map(({ key }) => key),
        known,
      ),
      items,
    };
  });
  const outcomes = await ask(bench, place, {
    role: sorter,
    subjects,
    draft: ([{ items }]) => ({
      label: place.name,
      files: {},
      sections: [section("Known bugs", asJson(known)), section("Reports", asJson(items.map(shown)))],
    }),
  });
  if ([...outcomes.values()].some(({ kind }) => kind !== "answered")) return undefined;

  const answers = [...outcomes.values()].map(({ answer }) => answer);
  const bugOf = Object.fromEntries(reports.map(({ key }) => [key, key]));
  for (const group of answers.flatMap(({ same }) => same)) {
    const merged = group.flatMap((key) => bugOf[key] ?? []).sort();
    for (const key of Object.keys(bugOf)) if (merged.includes(bugOf[key])) bugOf[key] = merged[0];
  }
  const matches = answers.flatMap((answer) => answer.known);
  const describing = ({ id }) => [id, matches.flatMap(({ bug, reports }) => (bug === id ? reports : []))];
  return { bugOf, known: Object.fromEntries(place.target.cases.map(describing)) };
}

/**
 * Has a sample of the distinct bugs judged, and every arm's top ten. A bug's `weight` is how many it stands for in the
 * sample, and 0 if it was judged only for a top ten.
 */
export async function appraise(bench, place, founds, { bugOf }) {
  const all = Object.values(founds).flatMap(({ findings }) => findings);
  const bugsIn = (findings) => new Set(findings.map((finding) => bugOf[keyOf(finding)]));
  const plain = bugsIn(founds.plain?.findings ?? []);
  const strata = groupBy([...bugsIn(all.filter(({ what }) => what))], (bug) => plain.has(bug));
  const weights = new Map();
  for (const found of Object.values(founds))
    for (const bug of bugsIn(reportedBy(found).slice(0, topCount))) weights.set(bug, 0);
  for (const stratum of strata.values()) {
    // Hashed again: a bug is named by its lowest key, so one that many arms found would come first.
    const sample = stratum.sort((a, b) => hashOf(a).localeCompare(hashOf(b))).slice(0, sampleSize);
    for (const bug of sample) weights.set(bug, stratum.length / sample.length);
  }

  const wordings = groupBy(
    all
      .filter(({ what }) => what)
      .map((finding) => ({ ...finding, key: keyOf(finding) }))
      .sort(byKey),
    ({ key }) => bugOf[key],
  );
  const subjects = [...weights.keys()].map((bug) => ({ ...wordings.get(bug)[0], bug }));
  const outcomes = await ask(bench, place, {
    role: appraiser,
    subjects: subjects.sort((a, b) => a.file.localeCompare(b.file) || byKey(a, b)),
    pack: (open) => chunk(open, Math.ceil(open.length / Math.ceil(open.length / judgedAtOnce)), () => 1),
    draft: (batch) => ({
      label: place.name,
      files: {},
      sections: [
        section(
          "Reports",
          asJson(
            batch.map(({ key, file, startLine, title, what }) => ({ id: key, file, line: startLine, title, what })),
          ),
        ),
      ],
    }),
  });
  if ([...outcomes.values()].some(({ kind }) => kind === "waiting")) return undefined;
  return Object.fromEntries(
    subjects.flatMap(({ key, bug }) => {
      const ruling = outcomes.get(key).answer?.verdicts.find(({ id }) => id === key);
      return ruling ? [[bug, { verdict: ruling.verdict, reason: ruling.reason, weight: weights.get(bug) }]] : [];
    }),
  );
}
