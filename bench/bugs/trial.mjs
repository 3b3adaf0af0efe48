// Takes one target as far as the answers at hand allow: find, sort, fix, check, judge. Each finished step is kept.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readStored, writeStored } from "../../dist/repo/stored.js";
import { arms } from "./arms.mjs";
import { brokenTests, passingChecks } from "./checks.mjs";
import { appraise, keyOf, reportedBy, sortFindings, topCount } from "./labels.mjs";
import { layOut } from "./releases.mjs";

const dirOf = (bench, target, name) => join(bench.dir, "runs", target.id, name);

/** Starts the named arms, and goes on with any that were started before. True once the target's trial is stored. */
export async function advance(bench, target, names, { fix = true } = {}) {
  const started = Object.keys(arms).filter((name) => names.includes(name) || existsSync(dirOf(bench, target, name)));
  const runs = Object.fromEntries(started.map((name) => [name, placeFor(bench, target, name, arms[name].config)]));
  const results = {};
  for (const [name, run] of Object.entries(runs))
    results[name] = await kept(run, "found", () => arms[name].find(bench, run));
  if (Object.values(results).includes(undefined)) return false;

  const founds = Object.fromEntries(Object.entries(results).filter(([, { failure }]) => !failure));
  const judges = placeFor(bench, target, "labels", arms.plain.config);
  const sorted = await sortFindings(bench, judges, founds);
  if (!sorted) return false;
  const worth = await appraise(bench, judges, founds, sorted);

  const fixes = {};
  for (const name of ["plain", founds.redhanded ? "redhanded" : "quick"].filter((name) => fix && founds[name])) {
    fixes[name] = await kept(runs[name], "fixed", () =>
      fixAndCheck(bench, runs[name], arms[name], founds[name], sorted),
    );
  }
  if (!worth || Object.values(fixes).includes(undefined)) return false;
  writeStored(join(dirOf(bench, target, "."), "trial.json"), 1, { results, sorted, worth, fixes });
  return true;
}

export function storedTrial(bench, target) {
  return readStored(join(dirOf(bench, target, "."), "trial.json"), 1);
}

/** An arm fixes its own top ten and its own reports of known bugs, and is not told which are which. */
async function fixAndCheck(bench, run, arm, found, { known }) {
  const matching = new Set(Object.values(known).flat());
  const chosen = reportedBy(found).filter((finding, rank) => rank < topCount || matching.has(keyOf(finding)));
  const fixed = chosen.length > 0 ? await arm.fix(bench, run, chosen) : { dir: run.repo };
  if (!fixed?.dir) return fixed;
  const { dir, endings } = fixed;
  return {
    asked: chosen.length,
    endings,
    passing: passingChecks(run.target, dir),
    broken: brokenTests(run.target, dir),
  };
}

function placeFor(bench, target, name, config) {
  const dir = dirOf(bench, target, name);
  return { name: `${target.id}/${name}`, target, dir, repo: layOut(target, join(dir, "repo"), config) };
}

/** A failure is returned and not kept, so the next invocation tries again. */
async function kept({ dir }, step, work) {
  const path = join(dir, `${step}.json`);
  const result = readStored(path, 1) ?? (await work());
  if (result && !result.failure) writeStored(path, 1, result);
  return result;
}
