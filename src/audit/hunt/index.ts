import { count } from "../../contract/words.js";
import type { Scene } from "../scene.js";
import { crossFileExhibits } from "./cross-file.js";
import { huntDeep } from "./deep.js";
import { exhibitPass } from "./exhibits.js";
import { hasBudgetToSpare } from "./forecast.js";
import { fitsOneJob } from "./pack.js";
import { type Hunt, type HuntOutcomes, runPass } from "./pass.js";
import { prioritise } from "./priority.js";
import { formulaPass, reviewPass } from "./review.js";
import { findSinks, routeExhibits, survey } from "./survey.js";
import { type Unit, unitsOf } from "./units.js";

/** An application this large has routes that are easy to lose sight of, even within one job. */
const filesWorthASurvey = 20;

/** How the review of each file ended. */
export interface Coverage {
  units: Unit[];
  outcomes: HuntOutcomes;
}

/** Runs the hunting passes, most valuable first, so that a budget cuts off the least valuable. */
export async function huntAll(hunt: Hunt): Promise<Coverage> {
  const { scene, briefing } = hunt;
  const { session, stages, depth, record } = scene;
  if (session.staff.agents.length === 0 && !scene.settings.dryRun) return { units: [], outcomes: new Map() };
  const sinks = findSinks(scene);
  const unitsByFile = new Map(scene.files.map((file) => [file, unitsOf(scene, file)]));
  const allUnits = [...unitsByFile.values()].flat();
  const isOneJob = fitsOneJob(scene, allUnits);
  const mayAsk = hasBudgetToSpare(hunt, allUnits);

  const isApplication = scene.files.filter(({ tier }) => tier !== 3).length >= filesWorthASurvey;
  if (stages.context && depth !== "quick" && (!isOneJob || isApplication)) {
    briefing.model = await survey(hunt, sinks, allUnits, mayAsk);
    if (session.asker.isWaiting) return { units: allUnits, outcomes: new Map() };
  }

  const modelled = (briefing.model?.sinks ?? []).flatMap(({ file }) => scene.source.resolve(file) ?? []);
  const files = await prioritise(scene, new Set([...sinks.keys(), ...modelled]));
  const units = files.flatMap((file) => unitsByFile.get(file) ?? []);
  session.emit({ type: "stage", stage: "hunt" });
  const outcomes = await runPass(hunt, reviewPass(hunt, units));
  describe(scene, "Review against the six categories, with cross-file and formula checks", outcomes);

  if (briefing.model) {
    describe(
      scene,
      "Routes from untrusted input to dangerous operations",
      await runPass(hunt, exhibitPass(scene, "routes", routeExhibits(scene, briefing.model))),
    );
  }
  if (depth === "quick") {
    record.limitations.push("At --depth quick, no separate cross-file, formula or route pass is made.");
    return { units, outcomes };
  }
  if (stages.crossFile) {
    describe(
      scene,
      "Cross-file pass",
      await runPass(
        hunt,
        exhibitPass(
          scene,
          "cross-file",
          isOneJob && isAllSeenTogether(outcomes) ? [] : crossFileExhibits(scene, units, outcomes),
        ),
      ),
    );
  }
  if (stages.formula && !isOneJob) describe(scene, "Formula pass", await runPass(hunt, formulaPass(hunt, units)));
  if (depth === "deep" && !session.asker.isWaiting) await huntDeep(hunt, files);
  return { units, outcomes };
}

function isAllSeenTogether(outcomes: HuntOutcomes): boolean {
  return new Set([...outcomes.values()].map(({ job }) => job)).size <= 1;
}

export function describe({ record }: Scene, pass: string, outcomes: HuntOutcomes): void {
  const all = [...new Set(outcomes.values())];
  const answered = all.filter(({ kind }) => kind === "answered").length;
  if (answered > 0)
    record.method.push(`${pass}: ${answered < all.length ? `${answered} of ` : ""}${count(all.length, "hunter job")}.`);
}
