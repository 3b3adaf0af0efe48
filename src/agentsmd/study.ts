import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Source } from "../audit/source.js";
import { readingTools } from "../audit/tools.js";
import type { Rejection } from "../contract/result.js";
import { type Desk, type Outcome, whyUnanswered } from "../jobs/asker.js";
import { section } from "../jobs/prompt.js";
import type { Session } from "../jobs/session.js";
import type { AgentsmdSettings } from "./options.js";

/** Characters of material in one job, beside its instructions. */
export const jobSize = 82_000;

/** One run of the workflow, and its notes. */
export interface Study {
  session: Session;
  settings: AgentsmdSettings;
  limitations: string[];
  /** Why jobs went unanswered. Any makes the run partial. */
  shortfalls: Set<string>;
  rejected: Rejection[];
}

/** The answer, if there is one. A job that failed or was never issued is noted. */
export function answerIn<Answer>(study: Study, outcome: Outcome<Answer> | undefined): Answer | undefined {
  if (outcome?.kind === "answered") return outcome.answer;
  if (outcome?.kind !== "waiting") study.shortfalls.add(whyUnanswered(outcome));
  return undefined;
}

/** An empty folder and no tools. Today's code holds the outcome of every later review, so these jobs get none of it. */
export function bareDesk({ folders }: Session): Desk {
  const cwd = join(folders.cache, "run", "empty");
  mkdirSync(cwd, { recursive: true });
  const rule =
    "All that you need is below. Open no other file, run no search and look nothing up: it would spoil a measurement.";
  return { cwd, tools: [], describe: () => section("Where to work", rule) };
}

export function codeDesk(source: Source): Desk {
  const cwd = source.snapshot.dir;
  const rule = `The repository is in ${cwd}. Paths are relative to it. Read it freely, run none of its code, and read nothing outside it.`;
  return { cwd, tools: readingTools(source), describe: () => section("Where to work", rule) };
}

/** Cuts a list into the fewest jobs of about equal length, each with at most `most` items and `room` characters. */
export function packEvenly<Item extends { text: string }>(items: Item[], most: number, room: number): Item[][] {
  const fill = (perJob: number): Item[][] => {
    const jobs: Item[][] = [];
    let left = 0;
    for (const item of items) {
      if (jobs.length === 0 || item.text.length > left || jobs.at(-1)?.length === perJob) {
        jobs.push([]);
        left = room;
      }
      jobs.at(-1)?.push(item);
      left -= item.text.length;
    }
    return jobs;
  };
  const fewest = fill(most);
  const even = fill(Math.ceil(items.length / fewest.length));
  return even.length > fewest.length ? fewest : even;
}

/** Like `Promise.all`, but after a failure it still waits for the rest, so that no job outlives the run. */
export async function together<const Work extends readonly Promise<unknown>[]>(work: Work) {
  await Promise.allSettled(work);
  return Promise.all(work);
}
