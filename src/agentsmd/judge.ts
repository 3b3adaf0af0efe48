import type { z } from "zod";
import { hashOf } from "../contract/hash.js";
import { unique } from "../contract/lists.js";
import { count } from "../contract/words.js";
import { fenced, section } from "../jobs/prompt.js";
import type { Role } from "../jobs/role.js";
import type { Remark } from "./corpus/pull.js";
import { labeller, scorer } from "./roles/index.js";
import { bareId, headingOf, showRemark, showRemarks } from "./show.js";
import { answerIn, bareDesk, jobSize, packEvenly, type Study, together } from "./study.js";

const labelsPerJob = 240;
const rulingsPerJob = 120;

/** A comment that was both labelled and judged. */
export interface Judgement {
  comment: string;
  pullRequest: number;
  isCorrection: boolean;
  /** The texts of the rules that would have prevented it. */
  preventedBy: string[];
}

/**
 * Asks which comments are corrections, and which rules would have prevented each. Neither job sees the other's answer,
 * and the labeller sees no rule. The rules are pooled in the order of their hashes, so nothing says whose each is.
 */
export async function judge(study: Study, remarks: Remark[], rules: string[]): Promise<Judgement[]> {
  const shuffled = unique(rules).sort((a, b) => hashOf(a).localeCompare(hashOf(b), "en"));
  const pool = new Map(shuffled.map((rule, index) => [`r${index + 1}`, rule]));
  const listing = section("Rules", fenced([...pool].map(([id, rule]) => `[${id}] ${rule}`).join("\n")));
  const [labels, answers] = await together([
    label(study, remarks),
    askAbout(study, scorer, remarks, rulingsPerJob, listing),
  ]);
  return remarks.flatMap((remark) => {
    const isCorrection = labels.get(remark);
    const ruling = answers.get(remark)?.rulings.find(({ id }) => bareId(id) === remark.id);
    if (isCorrection === undefined || !ruling) return [];
    const preventedBy = unique(ruling.rules.flatMap((id) => pool.get(bareId(id)) ?? []));
    return [{ comment: remark.id, pullRequest: remark.pull.number, isCorrection, preventedBy }];
  });
}

/** Whether each comment asks for a change. Undefined where nobody said. */
export async function label(study: Study, remarks: Remark[]): Promise<Map<Remark, boolean | undefined>> {
  const answers = await askAbout(study, labeller, remarks, labelsPerJob);
  return new Map(
    remarks.map((remark) => [
      remark,
      answers.get(remark)?.labels.find(({ id }) => bareId(id) === remark.id)?.correction,
    ]),
  );
}

async function askAbout<Schema extends z.ZodObject>(
  study: Study,
  role: Role<Schema>,
  remarks: Remark[],
  perJob: number,
  preamble = "",
): Promise<Map<Remark, z.output<Schema> | undefined>> {
  const subjects = remarks.map((remark, index) => {
    const [heading, shown] = [headingOf(remark.pull), showRemark(remark)];
    const opensPull = remarks[index - 1]?.pull !== remark.pull;
    return { key: hashOf(heading, shown), remark, text: opensPull ? heading + shown : shown };
  });
  const outcomes = await study.session.asker.ask({
    role,
    options: hashOf(preamble),
    subjects,
    desk: bareDesk(study.session),
    pack: (open) => packEvenly(open, perJob, Math.max(jobSize - preamble.length, jobSize / 4)),
    draft: (batch) => ({
      label: count(batch.length, "comment"),
      files: {},
      sections: [preamble, section(`Comments (${batch.length})`, ...showRemarks(batch.map(({ remark }) => remark)))],
    }),
  });
  return new Map(subjects.map(({ key, remark }) => [remark, answerIn(study, outcomes.get(key))]));
}
