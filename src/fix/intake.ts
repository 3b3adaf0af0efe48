import { tooSlight } from "../audit/judge.js";
import { type Finding, isAtLeast, isDesign } from "../contract/finding.js";
import { dismissalsFile, underDismissal } from "../findings/dismissals.js";
import { isPatched, reopen } from "../findings/fixes.js";
import { assignIds } from "../findings/identity.js";
import { findById } from "../findings/ledger.js";
import { mergeClaims } from "../findings/merge.js";
import { selfAndParents } from "../repo/paths.js";
import { type Baseline, staticsOf } from "./baseline.js";
import { waitingFixes } from "./commits.js";
import type { Ending, Run, Task } from "./progress.js";
import { breaking } from "./screen.js";
import { rejectedByPerson } from "./waves.js";

/** A task for each finding. Those that will not be fixed have their ending already. */
export async function tasksFor(run: Run, findings: Finding[]): Promise<Task[]> {
  const { session, settings, progress, worktree } = run;
  const { source, dismissals } = worktree.tip;
  const waitingOn = await waitingFixes(session.repository.root, progress.tip);
  const named = new Set(settings.ids?.map((id) => findById(findings, id).id));
  const paths = new Set(settings.paths);
  const uncommitted = new Set(progress.uncommitted);
  const dismissalOf = new Map(dismissals.map((dismissal) => [dismissal.id, dismissal]));
  const left = (reason: string): Ending => ({ kind: "left", reason });

  function passedOver(finding: Finding): Ending | undefined {
    if (finding.status === "dismissed") return left("it is dismissed");
    const branch = waitingOn(finding);
    if (branch) return { kind: "waiting", branch };
    if (finding.status === "possible") return left("it is only possible");
    if (isDesign(finding)) return left("it is a matter of design");
    const isNamed = named.has(finding.id) || selfAndParents(finding.file).some((part) => paths.has(part));
    if (named.size + paths.size > 0 && !isNamed) return left("it is not among those named");
    if (settings.severity && !isAtLeast(finding.severity, settings.severity))
      return left(`it is below --severity ${settings.severity}`);
    if (finding.reason?.startsWith(rejectedByPerson) && !named.has(finding.id))
      return { kind: "quarantined", reason: finding.reason };
    return undefined;
  }

  function obstacle(finding: Finding): Ending | undefined {
    if (uncommitted.has(finding.file)) return left("its file has uncommitted changes");
    if (!source.file(finding.file)) return left("its file is uncommitted, or is not in HEAD as text");
    if (!finding.proof && isPatched(finding, (file) => source.text(file)))
      return { kind: "gone", reason: "Already fixed: HEAD holds its patch." };
    return finding.patch?.kind === "breaking" ? breaking : undefined;
  }

  return [...new Map(findings.map((finding) => [finding.id, finding])).values()].map((given): Task => {
    const dismissal = dismissalOf.get(given.id);
    const isWanted = named.has(given.id) && given.status === "possible" && given.reason?.includes(tooSlight);
    const wanted: Finding = isWanted ? { ...given, status: "confirmed", reason: undefined } : given;
    // A ledger from elsewhere may hold dismissals that this checkout does not have yet.
    const current = settings.fromLedger && !dismissal ? wanted : underDismissal(dismissal ? given : wanted, dismissal);
    if (named.has(current.id) && current.status === "dismissed") {
      const remedy = dismissal
        ? `To undo that, delete its entry in ${dismissalsFile}.`
        : `\`redhanded show ${current.id}\` says why. If that is wrong, describe the bug to \`redhanded audit --issue\`.`;
      const message = `${current.id} is dismissed, so it is not fixed. ${remedy}`;
      session.emit({ type: "notice", level: "warning", message });
    }
    const ending = passedOver(current) ?? obstacle(current);
    const finding = ending?.kind === "left" ? current : reopen(current);
    const isDiagnostic = finding.source !== "hunter" && finding.category === "compile" && !finding.proof;
    const goal = isDiagnostic ? "diagnostic" : finding.patch?.kind === "docs" && !finding.proof ? "docs" : "test";
    const edits = goal === "test" && !finding.proof ? undefined : finding.patch?.edits;
    return { finding, goal, edits, tiersUsed: 0, failures: [], ending };
  });
}

/** The baseline's syntax, build and type errors that are not among the findings yet. */
export async function baselineFindings({ worktree }: Run, baseline: Baseline, known: Finding[]): Promise<Finding[]> {
  const { reports } = await staticsOf(worktree.tip, baseline);
  const errors = reports.map((claims) => claims.filter(({ category }) => category === "compile"));
  const ids = new Set(known.map(({ id }) => id));
  return assignIds(mergeClaims(errors), known, (file) => worktree.tip.source.text(file))
    .filter(({ id }) => !ids.has(id))
    .map((finding) => ({ ...finding, status: "confirmed" }));
}
