import { scopeOf } from "../audit/audit.js";
import { relevanceToIssue } from "../audit/hunt/priority.js";
import { auditSnapshot } from "../audit/pipeline.js";
import { Source } from "../audit/source.js";
import { type Finding, isDesign, isUpheld, overlaps } from "../contract/finding.js";
import { sortByWeights } from "../contract/lists.js";
import { count, listSome } from "../contract/words.js";
import { snapshotsDir } from "../jobs/run-record.js";
import type { Session } from "../jobs/session.js";
import { takeSnapshot } from "../repo/snapshot.js";
import type { Snapshot } from "../repo/types.js";
import { shorten } from "../report/text.js";
import { record, settledEndings } from "./history.js";
import type { Farm, Outcome, Pause, Target } from "./state.js";
import { sessionFor } from "./worktrees.js";

/** About two hunter jobs. The hunter may read the rest. */
const bytesReviewed = 120_000;
const longestIssue = 12_000;
/** More would not make one small commit. */
const mostBugsInAnIssue = 3;

/** A read-only audit, which leaves the bugs that are worth a pull request in `target.bugs`. */
export async function triage(farm: Farm, target: Target): Promise<Outcome | Pause | undefined> {
  if (farm.session.staff.agents.length === 0)
    return { outcome: "untriaged", reason: "no agent was chosen, so no model read the code" };
  const session = await sessionFor(farm, target);
  const { env, unsandboxed, sharedContext } = farm.settings;
  const settings = { env, unsandboxed, sharedContext };
  const history = { findings: [], known: [], coverage: new Map() };
  const issue = target.issue && shorten(`${target.issue.title}\n\n${target.issue.body}`.trim(), longestIssue);
  const { result } = issue
    ? await auditSnapshot(
        withoutStatics(session),
        await focused(session, issue),
        { ...settings, issue, depth: "quick" },
        history,
      )
    : await auditSnapshot(session, session.snapshot, settings, history);
  if (result.status === "waiting") return { waits: "host" };

  const upheld = result.findings.filter((finding) => isUpheld(finding) && !isDesign(finding));
  const fresh = upheld.filter(isNewTo(farm, target));
  const testedFirst = sortByWeights(fresh, ({ patch }) => [Number(!patch || patch.kind === "breaking")]);
  if (result.status === "partial" && !testedFirst[0]?.patch)
    return { waits: "retry", reason: result.run.stoppedBy ?? "its audit was cut short" };
  const most = issue ? mostBugsInAnIssue : 1;
  const tally = `${upheld.length} of ${count(result.findings.length, "finding")} upheld`;
  const passedOver = testedFirst.slice(most).map(({ title }) => title);
  const detail = passedOver.length > 0 ? `${tally}; not taken this time: ${listSome(passedOver)}` : tally;
  record({ event: "triaged", target: target.id, detail });
  if (upheld.length === 0) return { outcome: "not-upheld", reason: "the audit upheld no bug" };
  if (fresh.length === 0)
    return { outcome: "skipped", reason: "the farm has already worked on each bug that was upheld" };
  target.bugs = testedFirst.slice(0, most);
  return undefined;
}

/** Compilers and rules know nothing of the issue, and what they found would only cost verifying. */
function withoutStatics(session: Session): Session {
  const { config } = session;
  return { ...session, config: { ...config, stages: { ...config.stages, rules: false, toolchains: false } } };
}

/** The snapshot with only those source files in scope that share most with the issue's words. */
function focused({ repository, config, folders, snapshot }: Session, issue: string): Promise<Snapshot> {
  const files = snapshot.files.filter(({ kind, inScope }) => kind === "source" && inScope);
  const relevanceOf = relevanceToIssue({ settings: { issue }, files, source: new Source(snapshot) });
  const ranked = sortByWeights(files, (file) => [-relevanceOf(file)]);
  const paths = withinBudget(ranked).map(({ path }) => path);
  return takeSnapshot(repository, scopeOf(repository, config, { paths }), snapshotsDir(folders));
}

/** The first file whatever its size, and each later one that still fits. */
export function withinBudget<File extends { bytes: number }>(ranked: File[]): File[] {
  let left = bytesReviewed;
  return ranked.filter(({ bytes }, index) => {
    const fits = index === 0 || bytes <= left;
    if (fits) left -= bytes;
    return fits;
  });
}

/** Two issues, or an issue and an audit, may lead to one bug. It gets one pull request. */
function isNewTo({ settings, state }: Farm, { id, upstream }: Target): (finding: Finding) => boolean {
  const isHere = (other = ""): boolean => other.split("#")[0]?.toLowerCase() === upstream.full_name.toLowerCase();
  const earlier = settledEndings(settings).flatMap(({ target, findings = [] }) => (isHere(target) ? findings : []));
  const taken = state.targets.flatMap((other) => (other.id !== id && isHere(other.id) ? (other.bugs ?? []) : []));
  return (finding) => !earlier.includes(finding.id) && !taken.some((bug) => overlaps(bug, finding));
}
