import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Finding, isUpheld } from "../contract/finding.js";
import { groupBy } from "../contract/lists.js";
import type { AuditResult, FileOutcome } from "../contract/result.js";
import { anchorQuote } from "../findings/anchor.js";
import { type Dismissal, underDismissal } from "../findings/dismissals.js";
import { isPatched, reopen, unmergedFixBranches } from "../findings/fixes.js";
import type { History } from "../findings/history.js";
import { toKnown } from "../findings/identity.js";
import { rank } from "../findings/rank.js";
import type { Coverage } from "./hunt/index.js";
import type { Scene } from "./scene.js";
import { type StaticResults, syntaxError } from "./static-checks.js";

export interface Reconciled {
  /** In scope: what this run found, and earlier findings whose files it did not review again. */
  findings: Finding[];
  gone: AuditResult["gone"];
  /** For the next run. Its findings include those outside this run's scope. */
  history: History;
}

/** Sets this run's findings against earlier ones: each is new, still open, or gone. */
export async function reconcile(
  scene: Scene,
  found: Finding[],
  files: FileOutcome[],
  statics: StaticResults,
  coverage: Coverage,
): Promise<Reconciled> {
  const { history, source, session } = scene;
  const run = session.record.number;
  const known = new Map(history.known.map((entry) => [entry.id, entry]));
  const earlierIds = new Set(history.findings.flatMap(idsOf));
  const firstRunOf = (id: string): number => (earlierIds.has(id) ? (known.get(id)?.firstRun ?? 0) : run);
  const withAge = (finding: Finding): Finding => ({
    ...finding,
    history: idsOf(finding).some((id) => firstRunOf(id) < run) ? "open" : "new",
  });

  const foundIds = new Set(found.flatMap(idsOf));
  const covered = coverageAfter(scene, coverage);
  const isReadAnew = ({ id, file }: Finding): boolean =>
    known.get(id)?.foundIn !== source.file(file)?.hash ||
    (scene.settings.refresh === true && covered.get(file)?.run === run);
  const wasLookedFor = lookedFor(scene, files, statics, coverage, isReadAnew);
  const absent = history.findings.filter(({ id }) => !foundIds.has(id));
  const kept = absent.filter((finding) => !wasLookedFor(finding));
  const dismissalOf = new Map(scene.dismissals.map((dismissal) => [dismissal.id, dismissal]));
  const carried = kept
    .filter(({ file }) => source.file(file)?.inScope)
    .map((finding) => carry(scene, finding, dismissalOf.get(finding.id)));
  const findings = rank([...found, ...carried].map(withAge).map(await withWaitingFix(scene)));

  for (const finding of [...findings, ...scene.absorbed]) {
    known.set(finding.id, {
      ...toKnown(finding),
      firstRun: firstRunOf(finding.id),
      lastRun: run,
      upheld: isUpheld(finding),
      foundIn: foundIds.has(finding.id) ? source.file(finding.file)?.hash : known.get(finding.id)?.foundIn,
    });
  }
  return {
    findings,
    gone: absent
      .filter((finding) => wasLookedFor(finding) && finding.status !== "dismissed")
      .map(({ id, file, startLine, endLine, title }) => ({ id, file, startLine, endLine, title })),
    history: {
      findings: [...findings, ...kept.filter(({ file }) => !source.file(file)?.inScope)],
      known: [...known.values()],
      coverage: covered,
    },
  };
}

/** A fix that waits on a branch is remembered, though its bug is still in this code. Deleting the branch forgets it. */
async function withWaitingFix({ history, snapshot }: Scene): Promise<(finding: Finding) => Finding> {
  const fixed = history.findings.filter(({ fixBranch }) => fixBranch);
  const unmerged = fixed.length > 0 ? await unmergedFixBranches(snapshot) : new Set();
  const branchOf = new Map(fixed.flatMap((finding) => idsOf(finding).map((id) => [id, finding.fixBranch])));
  return (finding) => {
    const fixBranch = branchOf.get(finding.id);
    const open = finding.status === "fixed" || finding.fixBranch ? reopen(finding) : finding;
    return unmerged.has(fixBranch) ? { ...open, fixBranch } : open;
  };
}

function idsOf({ id, alsoAt = [] }: Finding): string[] {
  return [id, ...alsoAt.flatMap((place) => place.id ?? [])];
}

/** Whether this run would have found an earlier finding again, had it still been there. */
function lookedFor(
  scene: Scene,
  files: FileOutcome[],
  { checks, failedByRules, unparsed }: StaticResults,
  { units }: Coverage,
  isReadAnew: (finding: Finding) => boolean,
): (finding: Finding) => boolean {
  const { source, session, stages, settings, record } = scene;
  const reviewed = new Set(files.filter(({ outcome }) => outcome === "reviewed").map(({ file }) => file));
  const checksByTool = groupBy(checks, ({ tool }) => `tool:${tool}`);
  const lastLineShown = new Map(units.map(({ file, endLine }) => [file, endLine]));
  return (finding) => {
    const file = source.file(finding.file);
    if (!file) return !existsSync(join(session.repository.root, finding.file));
    if (!file.inScope) return false;
    if ((finding.status === "fixed" || finding.fixBranch) && isMended(scene, finding)) return true;
    if (finding.source.startsWith("rule:"))
      return (
        stages.rules && !failedByRules.has(file.path) && (finding.source === syntaxError || !unparsed.has(file.path))
      );
    if (finding.source !== "hunter")
      return (
        checksByTool.get(finding.source)?.every(({ outcome }) => outcome === "passed" || outcome === "found") ?? false
      );
    if (!reviewed.has(file.path) || settings.issue) return false;
    const anchor = anchorQuote(source.text(file.path), finding.quote, finding.startLine);
    if (!anchor) return true;
    // Its code is still there. A skim that stops above it, or a pass that was cut short, may be all that hides it.
    return (
      anchor.startLine <= (lastLineShown.get(file.path) ?? 0) && record.shortfalls.size === 0 && isReadAnew(finding)
    );
  };
}

function isMended({ source }: Scene, finding: Finding): boolean {
  const textOf = (file: string): string => source.text(file);
  return isPatched(finding, textOf) || !anchorQuote(textOf(finding.file), finding.quote, finding.startLine);
}

function carry({ source }: Scene, earlier: Finding, dismissal: Dismissal | undefined): Finding {
  const finding = underDismissal(earlier, dismissal);
  const anchor = anchorQuote(source.text(finding.file), finding.quote, finding.startLine);
  if (anchor || finding.status === "dismissed") return { ...finding, ...anchor };
  const reason = "Its code has changed since it was found, and the file has not been reviewed again.";
  return { ...finding, status: "possible", reason, proof: undefined, patch: undefined };
}

function coverageAfter({ history, source, settings }: Scene, { units, outcomes }: Coverage): History["coverage"] {
  const coverage = new Map([...history.coverage].filter(([file]) => source.file(file)));
  for (const [file, parts] of settings.issue ? [] : groupBy(units, (unit) => unit.file)) {
    const runs = parts.flatMap(({ key }) =>
      [outcomes.get(key)].flatMap((outcome) => (outcome?.kind === "answered" ? outcome.run : [])),
    );
    if (runs.length === parts.length)
      coverage.set(file, { hash: source.file(file)?.hash ?? "", run: Math.min(...runs) });
  }
  return coverage;
}
