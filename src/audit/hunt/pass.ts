import type { Claim } from "../../contract/finding.js";
import { unique } from "../../contract/lists.js";
import { listSome } from "../../contract/words.js";
import { checkEvidence } from "../../findings/evidence.js";
import { type Answered, type Outcome, type Question, type Subject, whyUnanswered } from "../../jobs/asker.js";
import type { Reserve } from "../../jobs/budget.js";
import { bullets, section } from "../../jobs/prompt.js";
import { readPrompt } from "../../jobs/role.js";
import { type HunterAnswer, hunter, toClaim } from "../roles/hunter.js";
import type { Scene } from "../scene.js";
import type { Briefing } from "./briefing.js";

/** Under `--refresh`, an answer from this many runs ago is stale. */
const staleAfterRuns = 5;

/** A hunt in progress. */
export interface Hunt {
  scene: Scene;
  briefing: Briefing;
  reserve: Reserve;
  /** The grounded claims of each hunter job, by its id. */
  reports: Map<string, Claim[]>;
  /** The round of each job of the deep hunt, by its id. */
  deepRounds: Map<string, number>;
}

export type Pass<S extends Subject> = Pick<Question<S, typeof hunter.answer>, "subjects" | "pack" | "draft"> & {
  /** Names its instructions in `passes/`. */
  name: string;
  /** Added to those instructions. */
  focus?: string;
  round?: number;
};

export type HuntOutcomes = Map<string, Outcome<HunterAnswer>>;

export function passPrompt(name: string): string {
  return readPrompt(new URL(`../passes/${name}.md`, import.meta.url));
}

export function questionFor<S extends Subject>(
  { scene, briefing, reserve }: Hunt,
  pass: Pass<S>,
): Question<S, typeof hunter.answer> {
  return {
    role: hunter,
    brief: [passPrompt(pass.name), pass.focus].filter(Boolean).join("\n\n"),
    options: [scene.settings.issue, pass.round],
    subjects: pass.subjects,
    pack: pass.pack,
    draft(batch) {
      const draft = pass.draft(batch);
      return { ...draft, sections: [...briefing.overview(), ...draft.sections] };
    },
    desk: scene.desk,
    reserve,
    staleUpTo: scene.settings.refresh ? scene.session.record.number - staleAfterRuns : undefined,
  };
}

/** Asks the hunters, and adds what they found, once checked against the files, to the hunt's reports. */
export async function runPass<S extends Subject>(hunt: Hunt, pass: Pass<S>): Promise<HuntOutcomes> {
  const { scene, reports, deepRounds } = hunt;
  const outcomes = await scene.session.asker.ask(questionFor(hunt, pass));
  for (const outcome of new Set(outcomes.values())) {
    if (outcome.kind !== "answered") noteShortfall(scene, outcome);
    else if (!reports.has(outcome.job)) {
      reports.set(outcome.job, groundedClaims(scene, outcome));
      if (pass.round !== undefined) deepRounds.set(outcome.job, pass.round);
    }
  }
  return outcomes;
}

export function noteShortfall(
  { record, session, settings }: Scene,
  outcome: Exclude<Outcome<unknown>, { kind: "answered" }>,
): void {
  if (outcome.kind === "waiting" || settings.dryRun || session.staff.agents.length === 0) return;
  record.shortfalls.add(outcome.kind === "failed" ? `a job failed: ${outcome.reason}` : whyUnanswered(outcome));
}

export function alreadyFound(claims: Claim[]): string {
  const lines = claims.map(({ file, startLine, title }) => `${file}:${startLine} ${title}`);
  return section("Already found", bullets(lines) || "Nothing.");
}

export function labelFor(pass: string, files: string[]): string {
  return `${pass} ${listSome(unique(files), 2)}`;
}

function groundedClaims(
  { source, record, session }: Scene,
  { job, answer, files, run }: Answered<HunterAnswer>,
): Claim[] {
  return answer.findings.flatMap((hunted) => {
    const path = source.resolve(hunted.file) ?? hunted.file;
    const hashThen = Object.hasOwn(files, path) ? files[path] : undefined;
    // The file has changed since this answer, so a newer job speaks for it.
    if (hashThen !== undefined && hashThen !== source.file(path)?.hash) return [];

    const checked = checkEvidence(toClaim(hunted), source);
    if (checked.kind === "grounded" && source.file(path)?.inScope) return [checked.claim];
    // An earlier run's word on a file that it only looked into may simply have been overtaken.
    if (run === session.record.number || hashThen !== undefined) {
      const reason = checked.kind === "rejected" ? checked.reason : "its file is outside the scope";
      record.rejected.push({ job, reason, title: hunted.title, file: hunted.file });
    }
    return [];
  });
}
