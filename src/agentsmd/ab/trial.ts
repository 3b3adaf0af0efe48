import { join } from "node:path";
import type { z } from "zod";
import { Source } from "../../audit/source.js";
import { hashOf } from "../../contract/hash.js";
import { count } from "../../contract/words.js";
import { bullets, fenced, section } from "../../jobs/prompt.js";
import { safeRelativePath } from "../../repo/paths.js";
import type { Scope } from "../../repo/types.js";
import { shorten } from "../../report/text.js";
import { type Remark, remarksOf } from "../corpus/pull.js";
import { snapshotWithout } from "../corpus/snapshot.js";
import { coverageOf, differenceOf } from "../interval.js";
import { label } from "../judge.js";
import { placeboFor } from "../placebo.js";
import { type AbResult, type Arm, type ArmScore, arms } from "../result.js";
import { grader, implementer } from "../roles/index.js";
import { bareId, showRemarks } from "../show.js";
import { evenlySpaced } from "../split.js";
import { answerIn, bareDesk, codeDesk, type Study, together } from "../study.js";
import { longestDiff, type Task } from "./tasks.js";

const correctionsPerTask = 12;

/** `patch` is absent when the edits did not apply. */
interface Attempt {
  arm: Arm;
  patch?: string;
}

interface Trial {
  pullRequest: number;
  corrections: Remark[];
  grades: (Attempt & { matches: boolean; avoids: string[] })[];
}

/** Has each task implemented with no file, the placebo and the draft, and graded blind. Undefined with no whole trial. */
export async function runTrials(
  study: Study,
  tasks: Task[],
  mined: string[],
  scope: Scope,
): Promise<AbResult | undefined> {
  const guides = { none: [], placebo: placeboFor(mined), mined };
  const remarks = tasks.flatMap(({ pull }) => remarksOf(pull));
  const [labels, attempts] = await together([
    label(study, remarks),
    together(tasks.map((task) => implement(study, task, guides, scope))),
  ]);
  if (study.session.asker.isWaiting) return undefined;

  const graded = await together(
    tasks.map(async (task, index) => {
      const corrections = remarks.filter((remark) => remark.pull === task.pull && labels.get(remark));
      return grade(study, task, attempts[index] ?? [], evenlySpaced(corrections, correctionsPerTask));
    }),
  );
  const trials = graded.flatMap((trial) => trial ?? []);
  if (study.session.asker.isWaiting) return undefined;
  if (trials.length < tasks.length)
    study.limitations.push(
      `The A/B test leaves out ${count(tasks.length - trials.length, "pull request")} that lacked an answer.`,
    );
  return trials.length > 0 ? tally(trials) : undefined;
}

/** The workspace is the content of the base commit: no git history, and no agent file of the repository's own. */
async function implement(study: Study, task: Task, guides: Record<Arm, string[]>, scope: Scope): Promise<Attempt[]> {
  const { asker, repository, folders } = study.session;
  const parent = join(folders.cache, "run", "ab", String(task.pull.number));
  const atBase = { ...scope, branch: task.base, base: task.base };
  const source = new Source(await snapshotWithout(study.settings.corpus, repository, atBase, parent));
  const subjects = arms.map((arm) => {
    const sections = [section("The project's guidance for contributors", bullets(guides[arm])), showTask(task)];
    return { key: hashOf(task.base, sections), arm, sections };
  });
  const outcomes = await asker.ask({
    role: implementer,
    subjects,
    desk: codeDesk(source),
    draft: (batch) => ({
      label: `#${task.pull.number}`,
      files: {},
      sections: batch.flatMap(({ sections }) => sections),
    }),
  });
  const attempts: Attempt[] = [];
  for (const { key, arm } of subjects) {
    const answer = answerIn(study, outcomes.get(key));
    if (answer) attempts.push({ arm, patch: await patchOf(answer, source) });
  }
  return attempts;
}

/** Undefined unless the edits apply, and each new file has a free path in the repository. */
export async function patchOf({ edits, newFiles }: z.output<typeof implementer.answer>, source: Source) {
  const edited = edits.length > 0 ? await source.withEdits(edits) : undefined;
  if (edited?.kind === "refused") return undefined;
  const { dir, files, skipped } = source.snapshot;
  const taken = new Set([...files, ...skipped].map(({ path }) => path));
  const diffs = [edited?.diff ?? ""];
  for (const { file, content } of newFiles ?? []) {
    const path = safeRelativePath(file, dir);
    if (path === undefined || taken.has(path)) return undefined;
    taken.add(path);
    const lines = content.replace(/\r?\n$/, "").split(/\r?\n/);
    diffs.push(`--- /dev/null\n+++ b/${path}\n${lines.map((line) => `+${line}`).join("\n")}`);
  }
  return diffs.join("\n").trim() || undefined;
}

/** A patch that did not apply matches nothing and avoids nothing. A missing answer voids the task for every arm. */
async function grade(study: Study, task: Task, attempts: Attempt[], corrections: Remark[]): Promise<Trial | undefined> {
  if (attempts.length < arms.length) return undefined;
  const pullRequest = task.pull.number;
  const lot = ({ arm }: Attempt): string => hashOf(task.diff, arm);
  const lettered = attempts
    .filter(({ patch }) => patch)
    .sort((a, b) => lot(a).localeCompare(lot(b), "en"))
    .map((attempt, index) => ({ ...attempt, letter: "ABC".charAt(index) }));
  const failed = attempts.filter(({ patch }) => !patch).map(({ arm }) => ({ arm, matches: false, avoids: [] }));
  if (lettered.length === 0) return { pullRequest, corrections, grades: failed };

  const sections = [
    showTask(task),
    section("The merged change", fenced(task.diff, "diff")),
    section("Corrections", ...showRemarks(corrections)),
    ...lettered.map(({ letter, patch = "" }) =>
      section(`Patch ${letter}`, fenced(shorten(patch, longestDiff), "diff")),
    ),
  ];
  const key = hashOf(sections);
  const outcomes = await study.session.asker.ask({
    role: grader,
    subjects: [{ key }],
    desk: bareDesk(study.session),
    draft: () => ({ label: `#${pullRequest}`, files: {}, sections }),
  });
  const given = answerIn(study, outcomes.get(key))?.grades ?? [];
  const grades = lettered.flatMap(({ letter, ...attempt }) => {
    const found = given.find(({ patch }) => patch.trim().toUpperCase().endsWith(letter));
    return found ? [{ ...attempt, matches: found.matches, avoids: found.avoids.map(bareId) }] : [];
  });
  return grades.length < lettered.length ? undefined : { pullRequest, corrections, grades: [...grades, ...failed] };
}

function showTask({ pull, files }: Task): string {
  const task = `${pull.title}\n\n${shorten(pull.description, 4000)}`.trim();
  return section("The task", fenced(task), "It concerns these files:", bullets(files));
}

function tally(trials: Trial[]): AbResult {
  const corrections = trials.flatMap(({ pullRequest, corrections, grades }) =>
    corrections.map(({ id }) => ({ pullRequest, avoidedBy: grades.filter(({ avoids }) => avoids.includes(id)) })),
  );
  const by = (wanted: Arm) => (correction: (typeof corrections)[number]) =>
    correction.avoidedBy.some(({ arm }) => arm === wanted);
  const scoreOf = (wanted: Arm): ArmScore => {
    const grades = trials.flatMap((trial) => trial.grades.filter(({ arm }) => arm === wanted));
    return {
      applied: grades.filter(({ patch }) => patch).length,
      matched: grades.filter(({ matches }) => matches).length,
      avoided: coverageOf(corrections, by(wanted)),
    };
  };
  return {
    pullRequests: trials.map(({ pullRequest }) => pullRequest),
    corrections: corrections.length,
    arms: { none: scoreOf("none"), placebo: scoreOf("placebo"), mined: scoreOf("mined") },
    minedOverPlacebo: differenceOf(corrections, by("mined"), by("placebo")),
    minedOverNone: differenceOf(corrections, by("mined"), by("none")),
  };
}
