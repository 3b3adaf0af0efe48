import { z } from "zod";
import { caseOf, draftCases } from "../audit/dossier.js";
import { prompts } from "../audit/roles/prompts.js";
import { setScene } from "../audit/scene.js";
import type { Finding } from "../contract/finding.js";
import { hashOf } from "../contract/hash.js";
import { sum } from "../contract/lists.js";
import { linesChanged } from "../fix/attempt.js";
import { fenced, section } from "../jobs/prompt.js";
import { type Role, word } from "../jobs/role.js";
import { code, fence, inline } from "../report/markdown/escape.js";
import { maskFinding, maskSecrets } from "../report/secrets.js";
import { placeOf } from "../report/text.js";
import { findSandbox } from "../sandbox/index.js";
import { describeCitation } from "./policy.js";
import type { Farm, Pause, Repair, Target } from "./state.js";
import { isRefusal, unlessAbsent } from "./upstream.js";
import { sessionFor } from "./worktrees.js";

export const assessor = {
  name: "assessor",
  tier: "strong",
  instructions: [new URL("./assessor.md", import.meta.url), ...prompts("ground-rules")],
  answer: z.object({
    route: z.array(z.string()).min(1),
    harm: z.string(),
    gain: word(["little", "much", "unsure"]),
    routine: z.boolean(),
  }),
} satisfies Role;

export type Assessment = z.output<typeof assessor.answer>;

const mostRoutineLines = 20;
const securityWords =
  /\b(security|vulnerab\w+|exploit\w*|attackers?|CVE-\d+|CWE-\d+|GHSA-\w+|XSS|CSRF|SSRF|XXE|RCE|ReDoS|(?<!dependency[-_ ])injection|cross[-_ ]site|(path|directory)[-_ ]traversal|zip[-_ ]slip|prototype[-_ ]pollution|denial[-_ ]of[-_ ]service|privilege[-_ ]escalation|auth\w*[-_ ]bypass|open[-_ ]redirect|use[-_ ]after[-_ ]free|(buffer|heap)[-_ ]overflow|timing[-_ ]attack|code[-_ ]execution)(e?s)?\b/i;

/** Why a target looks like a security bug, if it does. One sign is enough, since a model may leave out the tag. */
export function securitySign({ issue, bugs = [] }: Target): string | undefined {
  const found = securityWords.exec(
    bugs.flatMap(({ tags, title, what, why }) => [...tags, title, what, why]).join("\n"),
  );
  if (found) return `a finding says "${found[0]}"`;
  const reported = issue && securityWords.exec([...issue.labels, issue.title, issue.body].join("\n"));
  return reported ? `the issue says "${reported[0]}"` : undefined;
}

/** Asks for the route from attacker to harm. A job that fails leaves a doubt, and so an advisory. */
export async function assess(farm: Farm, target: Target, repair: Repair | undefined): Promise<Pause | undefined> {
  const session = await sessionFor(farm, target);
  const { env, unsandboxed } = farm.settings;
  const history = { findings: [], known: [], coverage: new Map() };
  const scene = await setScene(session, session.snapshot, { env, unsandboxed }, history);
  const cases = (target.bugs ?? []).map((finding) => caseOf(scene, finding));
  const key = hashOf(
    cases.map((each) => each.key),
    repair?.diff,
  );
  const patch = section("The patch and its test", repair ? fenced(repair.diff, "diff") : "There is none.");
  const outcomes = await session.asker
    .ask({
      role: assessor,
      subjects: [{ key }],
      desk: scene.desk,
      draft: () => draftCases(scene, "assess", cases, patch),
    })
    .finally(() => scene.lab?.close());
  const outcome = outcomes.get(key);
  if (outcome?.kind === "waiting") return { waits: "host" };
  if (outcome?.kind === "not-asked") return { waits: "retry", reason: outcome.reason };
  target.takesPrivateReports = await takesPrivateReports(farm, target);
  target.assessment = outcome?.kind === "answered" ? outcome.answer : null;
  return undefined;
}

/** Every reason not to fix it in public. With none, a pull request is in order. */
export async function doubtsAbout(farm: Farm, target: Target, repair: Repair | undefined): Promise<string[]> {
  const { assessment, policy } = target;
  const changed = sum(repair?.fixed ?? [], ({ patch }) => linesChanged(patch?.diff ?? ""));
  const isConfined = farm.settings.env === "container" || (await findSandbox()).kind === "found";
  const doubts = [
    farm.settings.autoBypass && "no person is there to judge",
    !repair && "it has no verified patch",
    repair && repair.fixed.length < (target.bugs?.length ?? 0) && "the patch leaves one of its bugs unfixed",
    !(isConfined && repair?.fixed.every(({ proof }) => proof)) && "it has no proof that ran in the sandbox",
    !assessment && "no model assessed it",
    assessment && (!assessment.routine || changed > mostRoutineLines) && "the patch is not routine",
    assessment && assessment.gain !== "little" && "it may give an attacker something that they lacked",
    policy.privateReports && `the project asks for private reports (${describeCitation(policy.privateReports)})`,
    target.takesPrivateReports !== false && "the project has, or may have, private vulnerability reporting turned on",
  ];
  return doubts.filter((doubt) => typeof doubt === "string");
}

/** GitHub's own setting. Undefined when it would not say. Rejects when asking later may help. */
export async function takesPrivateReports({ github }: Farm, { upstream }: Target): Promise<boolean | undefined> {
  const request = github.request(`GET /repos/${upstream.full_name}/private-vulnerability-reporting`);
  return unlessAbsent(request).then(
    (reply) => reply && reply.data.enabled === true,
    (error) => {
      if (!isRefusal(error)) throw error;
      return undefined;
    },
  );
}

export function advisoryFor(target: Target, repair: Repair | undefined): string {
  const { upstream, issue, assessment, policy, base = "" } = target;
  const bugs = (target.bugs ?? []).map((bug) => maskFinding(repair?.fixed.find(({ id }) => id === bug.id) ?? bug));
  const steps = assessment?.route.map((step, index) => `${index + 1}. ${inline(step)}`).join("\n");
  const where = policy.privateReports
    ? `The project's policy: ${inline(describeCitation(policy.privateReports))}`
    : `The project names no private channel${target.takesPrivateReports ? " but GitHub's form, under its Security tab" : ""}.`;
  const parts = [
    `# ${inline(bugs[0]?.title ?? target.id)}`,
    `Affects ${code(upstream.full_name)} at ${code(base.slice(0, 12))}${issue ? `, and bears on its issue ${issue.number}` : ""}. Found and written with AI assistance. This has not been sent to anyone.`,
    section("Summary", ...bugs.map((bug) => `${code(placeOf(bug))} (${bug.severity}): ${inline(bug.what)}`)),
    section(
      "From attacker to harm",
      steps ?? "The route was not assessed.",
      inline(assessment?.harm ?? bugs[0]?.why ?? ""),
    ),
    section("Proof", ...bugs.map(describeProof)),
    section("Suggested patch", repair ? fence(repair.diff, "diff") : "No patch passed verification."),
    section("Where to report", where),
  ];
  return maskSecrets(`${parts.join("\n\n")}\n`);
}

function describeProof({ proof }: Finding): string {
  if (!proof) return "No test shows it.";
  const values =
    proof.expected && proof.actual ? ` It expected ${code(proof.expected)} and got ${code(proof.actual)}.` : "";
  return `The test ${code(proof.test.failing)} in ${code(proof.test.path)} failed twice on that commit, and passed with a patch.${values}`;
}
