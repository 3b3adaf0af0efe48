import type { Finding } from "../contract/finding.js";
import { patchBetween } from "../fix/git-reads.js";
import { clearLock } from "../fix/git-writes.js";
import { git } from "../repo/git.js";
import { maskFinding } from "../report/secrets.js";
import { oneLine, placeOf } from "../report/text.js";
import { build, clone } from "./build.js";
import { cloneOf } from "./clones.js";
import { describe } from "./description.js";
import { blockedAt, type FarmGate } from "./gates.js";
import { saveFile } from "./outbox.js";
import { whyAttended } from "./policy.js";
import { repair, writerOf } from "./repair.js";
import { advisoryFor, assess, doubtsAbout, securitySign } from "./security.js";
import type { Farm, Outcome, Pause, Repair, Target } from "./state.js";
import { branchOf, submit } from "./submit.js";
import { triage } from "./triage.js";

type Step = Outcome | Pause;

/** Takes one target as far as it can go. It asks nobody: a gate that needs a person comes back as a pause. */
export async function workOn(farm: Farm, target: Target): Promise<Step> {
  const uncloned = target.base ? undefined : await clone(farm, target);
  if (!target.base) return uncloned as Step;
  const unbuilt = target.baseline ? undefined : await build(farm, target, target.base);
  if (!target.baseline) return unbuilt as Step;
  const untriaged = target.bugs ? undefined : await triage(farm, target);
  if (!target.bugs) return untriaged as Step;

  const unapproved = gate(farm, target, "TRIAGE", target.bugs.flatMap(describeBug), "Fix what was upheld?");
  if (unapproved) return unapproved;
  const sign = securitySign(target);
  const question = "Move it to the security track? If not, it goes on as an ordinary bug, towards a public patch.";
  const unrouted = sign && gate(farm, target, "SECURITY-ROUTE", [`It may be a security bug: ${sign}.`], question);
  if (unrouted && "waits" in unrouted) return unrouted;

  const repaired = target.repair ?? (await repair(farm, target, target.base, target.baseline));
  if ("waits" in repaired) return repaired;
  target.repair = repaired;
  const isSecurity = sign && !unrouted;
  if (!("tip" in repaired)) return isSecurity ? dispatch(farm, target, undefined) : repaired;
  const step = await (isSecurity ? dispatch(farm, target, repaired) : propose(farm, target, repaired, false));
  return "outcome" in step && repaired.leftOver ? { ...step, reason: `${step.reason}. ${repaired.leftOver}` } : step;
}

/** The security track: a pull request where nothing speaks against one, and otherwise an advisory on disk. */
async function dispatch(farm: Farm, target: Target, repaired: Repair | undefined): Promise<Step> {
  const unassessed = target.assessment === undefined ? await assess(farm, target, repaired) : undefined;
  if (unassessed) return unassessed;
  const doubts = await doubtsAbout(farm, target, repaired);
  const isPublic = repaired !== undefined && doubts.length === 0;
  const { route = [], harm = "" } = target.assessment ?? {};
  const grounds = isPublic
    ? [
        "Channel: a short pull request. The patch is routine, an attacker gains little, and no private report is asked for.",
      ]
    : ["Channel: an advisory on disk, because:", ...doubts.map((doubt) => `  - ${doubt}`)];
  const question = isPublic ? "Prepare a pull request? If not, an advisory is written." : "Write the advisory?";
  const shown = [...[...route, harm].filter(Boolean).map((step) => `  ${oneLine(step)}`), ...grounds];
  const blocked = gate(farm, target, "DISPATCH-CHANNEL", shown, question);
  if (blocked && ("waits" in blocked || !isPublic)) return blocked;
  if (isPublic && !blocked) return propose(farm, target, repaired, true);

  const advisory = advisoryFor(target, repaired);
  return (
    gate(farm, target, "ADVISORY-REVIEW", [advisory], "Save this advisory? Sending it is left to you.") ?? {
      outcome: "advisory",
      reason: "an advisory was saved, and not sent",
      file: saveFile(target, "advisory", advisory),
    }
  );
}

async function propose(farm: Farm, target: Target, repaired: Repair, isDiscreet: boolean): Promise<Step> {
  const { upstream, policy, baseline, base = "" } = target;
  const root = cloneOf(farm, upstream);
  const unsent = async (step: Step): Promise<Step> =>
    "outcome" in step && step.outcome !== "draft"
      ? { ...step, file: saveFile(target, "patch", await patchBetween(root, base, repaired.tip)) }
      : step;
  const attended = whyAttended(policy);
  const isUnattended = farm.settings.autoBypass === true;
  if (attended && isUnattended)
    return unsent({ outcome: "held", reason: `${attended}, so run it again without --auto-bypass` });

  const notes = (baseline?.notes ?? []).map((note) => `Before the patch, ${note}`);
  if (repaired.leftOver) notes.push(oneLine(repaired.leftOver));
  const unapproved = gate(farm, target, "DIFF", [...notes, repaired.diff.trimEnd()], "Commit this patch, locally?");
  if (unapproved) return unsent(unapproved);

  const text = describe({
    fixed: repaired.fixed,
    policy,
    issue: target.issue?.number,
    tool: repaired.writer ?? writerOf(farm.session),
    hasTests: baseline?.hasTests === true,
    isConventional: await usesConventionalSubjects(root, base),
    isDiscreet,
    isUnattended,
    isPartial: repaired.fixed.length < (target.bugs?.length ?? 0),
  });
  const commit = await commitAsOne(root, base, repaired.tip, text.message, branchOf(target));
  const shown = [
    `Fork ${upstream.full_name}, push ${commit.slice(0, 12)} as ${branchOf(target)}, and open this draft against ${upstream.default_branch}:`,
    ...["", text.title, "", text.body, ""],
    ...(attended ? [`Take care: ${attended}.`] : []),
  ];
  const question = "Send it, under your name? Only a person at a terminal can approve this.";
  return unsent(gate(farm, target, "SUBMIT", shown, question) ?? (await submit(farm, target, commit, text)));
}

function gate(farm: Farm, target: Target, name: FarmGate["name"], lines: string[], question: string): Step | undefined {
  const heading = `${target.id}: ${oneLine(target.issue?.title ?? "an audit of the repository")}`;
  return blockedAt(farm, { name, target: target.id, shown: [heading, ...lines].join("\n"), question });
}

function describeBug(finding: Finding): string[] {
  const { severity, status, title, what } = maskFinding(finding);
  return [`  [${severity}, ${status}] ${oneLine(title)} (${placeOf(finding)})`, `    ${oneLine(what)}`];
}

async function usesConventionalSubjects(root: string, base: string): Promise<boolean> {
  const subjects = (await git(root, ["log", "--no-merges", "--max-count=30", "--format=%s", base])).trim().split("\n");
  const conventional = subjects.filter((subject) =>
    /^(fix|feat|chore|docs|test|ci|build|refactor|perf)[(!:]/.test(subject),
  );
  return conventional.length > subjects.length / 2;
}

/** Takes its author and date from the verified change, so that a replay makes the very same commit. */
async function commitAsOne(root: string, base: string, tip: string, message: string, branch: string): Promise<string> {
  const [name, email, date] = (await git(root, ["log", "-1", "--format=%an%n%ae%n%aI", tip])).split("\n");
  const env = Object.fromEntries(
    ["AUTHOR", "COMMITTER"].flatMap((who) => [
      [`GIT_${who}_NAME`, name],
      [`GIT_${who}_EMAIL`, email],
      [`GIT_${who}_DATE`, date],
    ]),
  );
  const commit = (await git(root, ["commit-tree", `${tip}^{tree}`, "-p", base], { input: message, env })).trim();
  clearLock(root, `refs/heads/${branch}`);
  await git(root, ["update-ref", `refs/heads/${branch}`, commit], { env });
  return commit;
}
