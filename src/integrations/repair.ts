import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Patched } from "../audit/proof/admission.js";
import { UsageError } from "../contract/errors.js";
import type { Edit } from "../contract/finding.js";
import { unique } from "../contract/lists.js";
import { count, listSome } from "../contract/words.js";
import { inert } from "../fix/commits.js";
import { checkoutOf, isAncestor, requireHead, statusOf } from "../fix/git-reads.js";
import { advanceBranch, integrationsBranchPrefix } from "../fix/git-writes.js";
import { Worktree } from "../fix/worktree.js";
import { whyUnanswered } from "../jobs/asker.js";
import type { Session } from "../jobs/session.js";
import { applyEdits } from "../repo/edits.js";
import { resolveCommit } from "../repo/refs.js";
import { readStored, writeStored } from "../repo/stored.js";
import { maskSecrets } from "../report/secrets.js";
import { shorten } from "../report/text.js";
import { fenceFor } from "./fence.js";
import { type CellId, hostsOf, keyOf, type Matrix, nameOf } from "./matrix/types.js";
import { type Profile, profileFile, requireFences, requireNarrowFences } from "./profile.js";
import { type Brief, draftRepair, keyOfBrief, repairer, type Setting } from "./repairer.js";
import { type Cluster, type IntegrationsResult, type Repair, resultOf } from "./result.js";
import { Runner } from "./runner.js";
import { whyMatrixWorse, whyStillRed } from "./verify.js";

const mostAttempts = 3;

interface Task extends Brief {
  /** The answer that is waiting to be tried. */
  proposal?: { summary: string; edits: Edit[] };
  ending?: Omit<Repair, "cluster">;
}

/** All that a repair must know after a wait or a kill. It is saved before the branch moves. */
interface Progress {
  base: string;
  tip: string;
  branch: string;
  tasks: Task[];
}

interface Run extends Setting {
  session: Session;
  worktree: Worktree;
  runner: Runner;
  progress: Progress;
}

/** Repairs approved regressions on a new branch from HEAD, one verified commit each. */
export async function repair(session: Session, profile: Profile, clusters: Cluster[]): Promise<IntegrationsResult> {
  const { root } = session.repository;
  const hosts = hostsOf(clusters.flatMap(({ cells }) => cells));
  requireFences(profile, hosts);
  requireNarrowFences(profile, hosts);
  const head = await requireHead(session.repository, "A repair");
  const saved = readStored<Progress>(progressPath(session), 1);
  const progress = saved?.base === head ? saved : await begin(session, head, clusters);
  await save(session, progress);

  const stop = await Worktree.at(session, progress.tip, async (worktree) => {
    while (openTasks(progress).length > 0 && !session.asker.isWaiting) {
      const stage = worktree.tip;
      const runner = new Runner(session, profile, stage);
      session.emit({ type: "stage", stage: "baseline" });
      const baseline = await runner.full();
      if (baseline.kind === "no-result") return `The baseline run gave no matrix: ${baseline.reason}`;
      await round({ session, worktree, stage, runner, profile, progress, baseline, album: runner.album.dir });
      await save(session, progress);
    }
    return undefined;
  });

  const repairs = progress.tasks.flatMap(({ cluster, ending }) => (ending ? { cluster: cluster.id, ...ending } : []));
  const isShort = stop !== undefined || repairs.some(({ outcome }) => outcome === "not-attempted");
  const uncommitted = (await statusOf(root)).map(({ path }) => path).filter((path) => path !== profileFile);
  return resultOf({
    status: session.asker.isWaiting ? "waiting" : isShort ? "partial" : "complete",
    stop: stop === undefined ? undefined : { reason: "no-result", detail: stop },
    clusters: progress.tasks.map(({ cluster }) => cluster),
    repairs,
    branch: progress.tip === progress.base ? undefined : progress.branch,
    limitations:
      uncommitted.length > 0 ? [`Repairs start from HEAD, without your changes to ${listSome(uncommitted)}.`] : [],
  });
}

/** Asks about every open cluster at once, tries each patch by itself, and commits those that break nothing. */
async function round(run: Run): Promise<void> {
  const { session, progress, baseline } = run;
  for (const task of openTasks(progress)) task.ending = endingBefore(task, baseline.matrix);
  await askRepairer(run);
  if (session.asker.isWaiting) return;
  await save(session, progress);

  const sound: Task[] = [];
  for (const task of openTasks(progress).filter(({ proposal }) => proposal)) {
    const patch = await patchOf(run, [task]);
    session.emit({ type: "stage", stage: "verify", detail: task.cluster.id });
    const fault = typeof patch === "string" ? patch : await whyStillRed(run.runner, task.cluster.cells, patch);
    if (fault) refuse(task, fault);
    else sound.push(task);
  }
  await commit(run, await admit(run, [], sound));
}

function endingBefore({ cluster, failures }: Task, { cells }: Matrix): Task["ending"] {
  const statuses = new Map(cells.map((cell) => [keyOf(cell), cell.status]));
  const absent = cluster.cells.filter((cell) => !statuses.has(keyOf(cell)));
  if (absent.length > 0)
    return {
      outcome: "needs-human",
      reason: `The full run has no cell ${listSome(absent.map(nameOf))}. Triage again.`,
    };
  if (cluster.cells.every((cell) => statuses.get(keyOf(cell)) === "pass"))
    return { outcome: "already-green", reason: "Its cells pass in the full matrix, with no patch of its own." };
  if (failures.length < mostAttempts) return undefined;
  return { outcome: "failed", reason: `${mostAttempts} patches were tried. ${failures.at(-1)?.reason}` };
}

async function askRepairer(run: Run): Promise<void> {
  const { session, worktree, progress } = run;
  const subjects = openTasks(progress)
    .filter(({ proposal }) => !proposal)
    .map((task) => ({ key: keyOfBrief(run, task), task }));
  const { answer: outcomes, touched } = await worktree.lend(({ desk }) =>
    session.asker.ask({ role: repairer, subjects, draft: ([one]) => draftRepair(run, one?.task as Task), desk }),
  );
  if (session.asker.isWaiting) return;
  for (const { key, task } of subjects) {
    const outcome = outcomes.get(key);
    if (outcome?.kind !== "answered") {
      task.ending = { outcome: "not-attempted", reason: `There is no patch: ${whyUnanswered(outcome)}.` };
      continue;
    }
    const { summary, needsHuman } = outcome.answer;
    const edits = outcome.answer.edits.map((edit) => ({
      ...edit,
      file: run.stage.source.resolve(edit.file) ?? edit.file,
    }));
    task.proposal = { summary, edits };
    const standing = fenceFor(run.profile, hostsOf(task.cluster.cells), run.baseline.matrix.cells);
    const files = unique(edits.map(({ file }) => file));
    const foreign = files.filter((file) => !run.stage.source.file(file) || standing(file) !== "allowed");
    const shared = foreign.filter((file) => standing(file) === "shared");
    if (needsHuman || shared.length > 0) {
      const applied = await run.stage.source.withEdits(edits);
      const reason = shared.length > 0 ? `The fix needs ${listSome(shared)}, which is shared. ${summary}` : summary;
      task.ending = {
        outcome: "needs-human",
        reason,
        files,
        diff: applied.kind === "applied" ? applied.diff : undefined,
      };
    } else if (touched.length > 0) refuse(task, `The repairer wrote to files itself: ${listSome(touched)}.`);
    else if (foreign.length > 0) refuse(task, `The edits touch ${listSome(foreign)}, outside the fence.`);
  }
}

/** The tasks whose patches pass the full matrix together. One run does when all do; otherwise they are halved. */
async function admit(run: Run, admitted: Task[], candidates: Task[]): Promise<Task[]> {
  const [first, second] = candidates;
  if (!first) return admitted;
  const all = [...admitted, ...candidates];
  const patch = await patchOf(run, all);
  run.session.emit({ type: "stage", stage: "matrix", detail: listSome(all.map(({ cluster }) => cluster.id)) });
  const cells: CellId[] = all.flatMap(({ cluster }) => cluster.cells);
  const fault = typeof patch === "string" ? patch : await whyMatrixWorse(run.runner, run.baseline.matrix, cells, patch);
  if (!fault) return all;
  if (!second) {
    refuse(first, fault);
    return admitted;
  }
  const half = candidates.length >> 1;
  return admit(run, await admit(run, admitted, candidates.slice(0, half)), candidates.slice(half));
}

async function commit(run: Run, tasks: Task[]): Promise<void> {
  const { session, worktree, progress } = run;
  const committed: Patched = new Map();
  for (const task of tasks) {
    const patch = await patchOf(run, [task]);
    if (typeof patch === "string") throw new Error(`A verified patch no longer applies: ${patch}`);
    progress.tip = await worktree.commit(patch, messageOf(task));
    task.ending = {
      outcome: "fixed",
      reason: task.proposal?.summary ?? "",
      commit: progress.tip,
      files: [...patch.keys()],
    };
    for (const [file, content] of patch) committed.set(file, content);
  }
  await save(session, progress);
  if (committed.size > 0 && openTasks(progress).length > 0) await worktree.refresh(committed);
}

/** What these tasks' edits make of the worktree's files, or why they cannot be made. */
async function patchOf({ worktree }: Run, tasks: Task[]): Promise<Patched | string> {
  const edits = tasks.flatMap(({ proposal }) => proposal?.edits ?? []);
  const unwritable = await worktree.whyUnwritable(unique(edits.map(({ file }) => file)));
  if (unwritable) return unwritable;
  const read = async (file: string) =>
    existsSync(join(worktree.dir, file)) ? readFileSync(join(worktree.dir, file)) : undefined;
  const outcome = await applyEdits(edits, read);
  return outcome.kind === "applied" ? outcome.files : outcome.reason;
}

function refuse(task: Task, reason: string): void {
  task.failures.push({ edits: task.proposal?.edits ?? [], reason });
  task.proposal = undefined;
}

function messageOf({ cluster: { id, cells }, proposal }: Task): string {
  const names = inert(listSome(cells.map(nameOf)));
  const evidence = `${count(cells.length, "cell")} of ${id} rerun alone, then the full matrix against its baseline.`;
  return [shorten(`Repair ${names}`, 72), inert(maskSecrets(proposal?.summary ?? "")), `Verified: ${evidence}\n`].join(
    "\n\n",
  );
}

function openTasks({ tasks }: Progress): Task[] {
  return tasks.filter(({ ending }) => !ending);
}

async function begin({ repository }: Session, base: string, clusters: Cluster[]): Promise<Progress> {
  for (let time = Date.now(); ; time += 1000) {
    const branch =
      integrationsBranchPrefix +
      new Date(time)
        .toISOString()
        .replace(/[-:]|\..*/g, "")
        .replace("T", "-");
    if (await resolveCommit(repository.root, `refs/heads/${branch}`)) continue;
    return { base, tip: base, branch, tasks: clusters.map((cluster) => ({ cluster, failures: [] })) };
  }
}

/** A cluster that was not attempted is saved as open, so that a `resume` with an agent or more budget takes it up. */
async function save(session: Session, progress: Progress): Promise<void> {
  const tasks = progress.tasks.map((task) =>
    task.ending?.outcome === "not-attempted" ? { ...task, ending: undefined } : task,
  );
  writeStored(progressPath(session), 1, { ...progress, tasks });
  const { root } = session.repository;
  const at = await resolveCommit(root, `refs/heads/${progress.branch}`);
  if (progress.tip === progress.base || at === progress.tip) return;
  if (at && !(await isAncestor(root, at, progress.tip)))
    throw new UsageError(
      `${progress.branch} has commits that this run did not make.`,
      "Rename that branch with `git branch -m`, then run `redhanded resume`.",
    );
  const checkout = await checkoutOf(root, progress.branch);
  if (checkout)
    throw new UsageError(
      `${progress.branch} is checked out in ${checkout}, and the repair would move it.`,
      "Switch that work tree to another branch, then run `redhanded resume`.",
    );
  await advanceBranch(root, progress.branch, progress.tip, at);
}

function progressPath({ folders }: Session): string {
  return join(folders.cache, "run", "repair.json");
}
