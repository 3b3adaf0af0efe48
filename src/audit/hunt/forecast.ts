import { sum } from "../../contract/lists.js";
import { count } from "../../contract/words.js";
import { limitFlags, limitNames } from "../../jobs/budget.js";
import { estimateTokens } from "../../jobs/prompt.js";
import { packUnits } from "./pack.js";
import { type Hunt, questionFor } from "./pass.js";
import { reviewPass } from "./review.js";
import type { Unit } from "./units.js";

/** Instructions, background and the answer, beside the code. */
const tokensAroundCode = 12_000;

/** Warns if the budget will not cover tiers 1 and 2, and says whether it leaves room for anything else. */
export function hasBudgetToSpare(hunt: Hunt, units: Unit[]): boolean {
  const { asker, budget, journal, concurrency, emit, staff } = hunt.scene.session;
  const room = budget.room(hunt.reserve);
  if (Object.keys(room).length === 0 || (staff.agents.length === 0 && !hunt.scene.settings.dryRun)) return true;
  const open = asker.unanswered(questionFor(hunt, reviewPass(hunt, units))).filter(({ skim }) => !skim);
  if (open.length === 0) return true;

  const jobs = packUnits(hunt.scene, open).length;
  const past = journal.entries().filter(({ role, durationMs }) => role === "hunter" && durationMs !== undefined);
  const usual = (amountOf: (entry: (typeof past)[number]) => number): number =>
    past.length === 0 ? 0 : sum(past, amountOf) / past.length;
  const needed = {
    maxJobs: jobs,
    maxTokens: Math.max(
      estimateTokens(sum(open, ({ size }) => size)) + jobs * tokensAroundCode,
      jobs * usual(({ spend }) => (spend?.inputTokens ?? 0) + (spend?.outputTokens ?? 0)),
    ),
    maxCost: jobs * usual(({ spend }) => spend?.costUsd ?? 0),
    maxMinutes: (Math.ceil(jobs / concurrency) * usual(({ durationMs = 0 }) => durationMs)) / 60_000,
  };

  const warn = (message: string): void => emit({ type: "notice", level: "warning", message });
  const short = limitNames.find((name) => needed[name] > (room[name] ?? Number.POSITIVE_INFINITY));
  const work = `tiers 1 and 2 (${count(jobs, "review job")})`;
  if (short) {
    warn(
      `The budget (${limitFlags[short]} ${budget.limits[short]}) will not cover ${work}. The riskiest files go first, and the next run goes on from there.`,
    );
  } else if (past.length === 0 && jobs > 1 && (room.maxCost ?? room.maxMinutes) !== undefined) {
    warn(`The budget may not cover ${work}: no earlier job here shows what one costs. The riskiest files go first.`);
  }
  return !short && jobs < (room.maxJobs ?? Number.POSITIVE_INFINITY);
}
