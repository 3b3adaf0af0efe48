import type { Draft } from "../../jobs/asker.js";
import { section } from "../../jobs/prompt.js";
import { packUnits } from "./pack.js";
import { type Hunt, labelFor, type Pass } from "./pass.js";
import type { Unit } from "./units.js";

/** Every file, against all six categories. */
export function reviewPass(hunt: Hunt, units: Unit[]): Pass<Unit> {
  return {
    name: "review",
    subjects: units,
    pack: (open) => packUnits(hunt.scene, open),
    draft: (batch) => draftUnits(hunt, batch.every(({ skim }) => skim) ? "skim" : "review", batch),
  };
}

/** The files that calculate, read again for their calculations alone. */
export function formulaPass(hunt: Hunt, units: Unit[]): Pass<Unit> {
  const { scene, briefing } = hunt;
  return {
    name: "formula",
    subjects: units.filter(({ file, skim }) => !skim && scene.source.file(file)?.calculates),
    pack: (open) => packUnits(scene, open),
    draft: (batch) => draftUnits(hunt, "formulas in", batch, [briefing.promises(batch)]),
  };
}

export function draftUnits(
  { scene: { source }, briefing }: Hunt,
  verb: string,
  batch: Unit[],
  background?: string[],
): Draft {
  const close = batch.filter(({ skim }) => !skim);
  const skimmed = batch.filter(({ skim }) => skim);
  const files = batch.map(({ file }) => file);
  return {
    label: labelFor(verb, files),
    files: source.hashes(files),
    sections: [
      ...(background ?? briefing.background(close)),
      section("Files to review", ...close.map((unit) => source.show(unit))),
      section("Files to skim", ...skimmed.map((unit) => source.show(unit))),
    ],
  };
}
