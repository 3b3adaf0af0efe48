import { UsageError } from "../../contract/errors.js";
import { count } from "../../contract/words.js";
import type { Gate } from "../../jobs/gates.js";
import { estimateTokens } from "../../jobs/prompt.js";
import { tryGit } from "../../repo/git.js";
import { withheldByContent, withheldByName } from "../../repo/omissions.js";
import { pathsChanged, resolveCommit } from "../../repo/refs.js";
import { figure } from "../../report/text.js";
import type { Pull } from "../corpus/pull.js";
import { arms } from "../result.js";
import { evenlySpaced, type Part } from "../split.js";
import { jobSize, type Study } from "../study.js";

const defaultTasks = 5;
/** Characters: a full draft, a description and the instructions. */
const implementerPrompt = 20_000;
/** The merged change and three patches have to fit in one grader's job. */
export const longestDiff = 16_000;

/** A held-out pull request to implement again. */
export interface Task {
  pull: Pull;
  /** The commit that it was merged on to. */
  base: string;
  files: string[];
  diff: string;
}

/** Merged held-out pull requests that this clone has and that are small enough, at even steps. */
export async function tasksIn({ session, settings }: Study, part: Part): Promise<Task[]> {
  const { root, isGit } = session.repository;
  const tasks: Task[] = [];
  for (const pull of isGit ? part.pulls : []) {
    const merge = pull.mergedAt !== undefined && pull.mergeCommit && (await resolveCommit(root, pull.mergeCommit));
    const base = merge && (await resolveCommit(root, `${merge}^1`));
    if (!merge || !base) continue;
    const files = await pathsChanged(root, base, merge);
    const diff = await tryGit(root, ["diff", base, merge, "--"]);
    if (!diff || diff.length > longestDiff || (await holdsWithheld(root, [base, merge], files))) continue;
    tasks.push({ pull, base, files, diff });
  }
  if (tasks.length > 0) return evenlySpaced(tasks, settings.abTasks ?? defaultTasks);
  throw new UsageError(
    `--ab has nothing to implement: no held-out pull request has its merge commit in ${root} and a diff of at most ${figure(longestDiff)} characters.`,
    "Run it in a full clone of the repository that was reviewed, or leave out --ab.",
  );
}

/** Whether a snapshot of either commit would keep one of these files from a model. */
async function holdsWithheld(root: string, commits: string[], files: string[]): Promise<boolean> {
  if (files.some(withheldByName)) return true;
  for (const commit of commits) {
    for (const file of files) {
      if (withheldByContent(file, (await tryGit(root, ["cat-file", "blob", `${commit}:${file}`])) ?? "")) return true;
    }
  }
  return false;
}

/** It names no title, since a host that relays it may go on to mine. */
export function costGate(tasks: Task[]): Gate {
  const [implementing, grading] = [tasks.length * arms.length, tasks.length];
  const jobs = implementing + grading;
  const tokens = estimateTokens(grading * jobSize + implementing * implementerPrompt);
  return {
    name: "ab",
    shown: [
      `--ab implements ${count(tasks.length, "held-out pull request")} (${tasks.map(({ pull }) => `#${pull.number}`).join(", ")}) three times each: with no file, the placebo and the draft.`,
      `Cost, on top of mining and scoring: ${count(jobs, "job")} on the strongest model (${implementing} to implement, ${grading} to grade), and some labelling if their comments were not sampled.`,
      `Their prompts come to up to about ${figure(Math.ceil(tokens / 10_000) * 10_000)} tokens. The code that each implementer reads comes on top, and is usually more.`,
      "So few pull requests can show only a large effect.",
    ].join("\n"),
    question: "Spend that on the A/B test? With no, the rest runs without it.",
  };
}
