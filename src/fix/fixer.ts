import { z } from "zod";
import { type Case, caseOf, draftCases } from "../audit/dossier.js";
import { neighboursOf } from "../audit/hunt/pack.js";
import { prompts } from "../audit/roles/prompts.js";
import type { Finding } from "../contract/finding.js";
import { editSchema } from "../contract/finding-schema.js";
import { tiers } from "../contract/job.js";
import { groupBy, unique } from "../contract/lists.js";
import { listSome } from "../contract/words.js";
import { type Draft, type Outcome, whyUnanswered } from "../jobs/asker.js";
import { bullets, fenced, section } from "../jobs/prompt.js";
import { extra, type Role } from "../jobs/role.js";
import { safeRelativePath } from "../repo/paths.js";
import type { Run, Task } from "./progress.js";
import { placed } from "./screen.js";
import type { Stage } from "./worktree.js";

export const fixer = {
  name: "fixer",
  tier: "fast",
  instructions: [new URL("./fixer.md", import.meta.url), ...prompts("ground-rules")],
  answer: z.object({
    summary: z.string(),
    edits: z.array(editSchema),
    quarantine: extra(z.preprocess(asObjection, z.enum(["breaking", "unclear"]))),
  }),
} satisfies Role;

/** An objection in other words must not pass for none. */
function asObjection(value: unknown): unknown {
  if (typeof value !== "string") return value === true ? "unclear" : value;
  if (/^\s*($|(no|none|not|non|null|false|n\/a)\b)/i.test(value)) return null;
  return /break/i.test(value) ? "breaking" : "unclear";
}

type FixerOutcome = Outcome<z.output<typeof fixer.answer>>;

interface FixCase extends Case {
  task: Task;
  editable: string[];
}

/** Gets each task new edits from its next tier, or ends it. A task whose job waits for the host is left as it was. */
export async function askFixer(run: Run, tasks: Task[]): Promise<void> {
  const { session, settings, worktree } = run;
  const tierCount = session.staff.agents.length === 0 ? 0 : tiers.indexOf(settings.maxTier ?? "strong") + 1;
  for (const task of tasks.filter(({ tiersUsed }) => tiersUsed >= tierCount)) giveUp(task);
  const cases: FixCase[] = [];
  for (const task of tasks.filter(({ ending }) => !ending)) {
    if (task.tiersUsed < (run.tiersAllowed ?? tierCount)) cases.push(caseFor(worktree.tip, task));
    else run.postponed.set(task, "a stronger model was not allowed");
  }
  if (cases.length === 0) return;

  const { answer: outcomes, touched } = await worktree.lend(async (stage) => {
    const asked = [...groupBy(cases, ({ task }) => tiers[task.tiersUsed])].map(([tier, subjects]) =>
      session.asker.ask({
        role: fixer,
        tier,
        subjects,
        draft: ([one]) => draft(stage, one as FixCase),
        desk: stage.desk,
      }),
    );
    await Promise.allSettled(asked);
    return new Map((await Promise.all(asked)).flatMap((byKey) => [...byKey]));
  });
  for (const subject of cases) {
    // Jobs share a folder, so among several a write is laid only to one whose fix the file belongs to.
    const own = touched.filter((file) => cases.length === 1 || subject.editable.includes(file));
    take(run, subject, outcomes.get(subject.key), own, tierCount);
  }
}

function take(
  run: Run,
  { task, editable }: FixCase,
  outcome: FixerOutcome | undefined,
  touched: string[],
  tierCount: number,
): void {
  if (outcome?.kind === "waiting") return;
  if (outcome?.kind !== "answered") {
    // A stronger model may answer where this one's job failed.
    if (outcome?.kind === "failed" && task.tiersUsed + 1 < tierCount) task.tiersUsed += 1;
    else run.postponed.set(task, whyUnanswered(outcome));
    return;
  }
  task.tiersUsed += 1;
  const { summary, edits, quarantine } = outcome.answer;
  const foreign = edits.map(({ file }) => safeRelativePath(file) ?? file).filter((file) => !editable.includes(file));
  const refuse = (reason: string): void => void task.failures.push({ edits, reason });
  if (quarantine) {
    const why =
      quarantine === "breaking" ? "A fix would change a public contract" : "The intended behaviour is unclear";
    task.ending = { kind: "quarantined", reason: `${why}: ${summary}` };
  } else if (touched.length > 0) refuse(`The fixer wrote to files that it did not declare: ${listSome(touched)}.`);
  else if (foreign.length > 0) refuse(`The edits touch ${listSome(unique(foreign))}, which this fix may not change.`);
  else if (edits.length === 0) refuse(`The fixer sent no edits: ${summary}`);
  else task.edits = edits;
}

function giveUp(task: Task): void {
  const last = task.failures.at(-1);
  const tried =
    task.tiersUsed > 0
      ? `The fixer tried ${tiers.slice(0, task.tiersUsed).join(", ")}.`
      : "No agent was chosen to write another.";
  task.ending = last
    ? { kind: "quarantined", reason: `The last patch was undone. ${last.reason} ${tried}` }
    : { kind: "left", reason: "it has no patch, and no agent was chosen to write one" };
}

function caseFor(stage: Stage, task: Task): FixCase {
  const finding = placed(stage, task.finding);
  const own = filesOf(finding).filter((file) => stage.source.file(file));
  const related = [...own, finding.promise?.file ?? [], own.flatMap((file) => neighboursOf(stage, file))].flat();
  const editable = unique(related).filter(
    (file) => stage.source.file(file) && stage.source.file(file)?.kind !== "test",
  );
  // Output holds timings, so it is no part of the key.
  const tried = task.failures.map(({ edits }) => edits);
  return { ...caseOf(stage, finding, stage.source.hashes(own), finding.proof?.test, tried), task, editable };
}

/** The files that a finding and its patch are in. */
export function filesOf({ file, alsoAt = [], patch }: Finding): string[] {
  return unique([file, ...[...alsoAt, ...(patch?.edits ?? [])].map((place) => place.file)]);
}

function draft(stage: Stage, subject: FixCase): Draft {
  const { task, finding, editable } = subject;
  const attempts = task.failures.map(({ edits, reason, output }, index) =>
    section(
      `Attempt ${index + 1} failed`,
      reason,
      output && fenced(output),
      fenced(JSON.stringify(edits, null, 1), "json"),
    ),
  );
  const files = section("The files that you may edit", bullets(editable.slice(0, 60)));
  return draftCases(stage, "fix", [subject], goalOf(task.goal, finding), files, ...attempts);
}

function goalOf(goal: Task["goal"], { proof, what }: Finding): string {
  if (goal === "docs")
    return section("The goal", "The code is right. Correct the docs or comments, and change no code.");
  if (!proof || goal === "diagnostic") return section("The goal", `This must no longer be reported: ${what}`);
  return section(
    "The goal",
    `Both tests in ${proof.test.path} must pass. The engine adds that file itself. "${proof.test.failing}" fails now. ${proof.expectation}`,
    fenced(proof.test.source),
    proof.red && fenced(proof.red),
  );
}
