import pLimit from "p-limit";
import { UsageError } from "../contract/errors.js";
import type { GitHub } from "../github/client.js";
import { cached } from "../graph/collections.js";
import { oneLine } from "../report/text.js";
import { recentPulls, whyClosed, whyTaken } from "./duplicates.js";
import { describeEnding, settledEndings } from "./history.js";
import { type FarmSettings, mostUnattended, type Origin, originOf } from "./options.js";
import { policyOf, whyRefused } from "./policy.js";
import { fetchOwnerDefaults, fetchPolicyFiles, withDefaults } from "./policy-files.js";
import { scoreOf } from "./rank.js";
import type { Candidate, Dropped, FarmState, Target } from "./state.js";
import {
  getIssue,
  getRepository,
  type Issue,
  isPassing,
  isRefusal,
  mostOpenIssues,
  openIssues,
  type Pull,
  repositoryOf,
  searchCap,
  searchIssues,
  type Upstream,
  unlessAbsent,
} from "./upstream.js";

const wanted = 30;
/** Few, because GitHub counts concurrent requests against its secondary limit. */
const examinedAtOnce = 3;

type Project = Pick<Target, "upstream" | "policy" | "ownerDefaults"> & { pulls: Pull[] };
type Verdict = Dropped | { candidate: Candidate; target: Target };
export type Recon = Pick<FarmState, "candidates" | "dropped" | "notes" | "targets">;

/** Finds, sifts and ranks open bugs. It only reads, and clones nothing. */
export async function recon(github: GitHub, settings: FarmSettings): Promise<Recon> {
  const origin = originOf(settings);
  const scout = new Scout(github, settings);
  const named = origin.kind === "search" ? undefined : await scout.require(origin.repository);
  if (named && "reason" in named) {
    const id = origin.kind === "issue" ? `${named.id}#${origin.number}` : named.id;
    return { candidates: [], dropped: [{ ...named, id }], notes: [], targets: [] };
  }

  const notes = new Set<string>();
  const verdicts: Verdict[] = [];
  const kept = () => verdicts.filter((verdict) => "candidate" in verdict);
  try {
    for await (const issues of issuesOf(github, origin, notes)) {
      const limit = pLimit(examinedAtOnce);
      // A page is taken in turns of what is still wanted, so that the same candidates come out every time.
      while (issues.length > 0 && kept().length < wanted) {
        const turn = issues.splice(0, wanted - kept().length);
        const examined = await Promise.allSettled(turn.map((issue) => limit(() => scout.examine(issue, named))));
        verdicts.push(...examined.flatMap((each) => (each.status === "fulfilled" ? (each.value ?? []) : [])));
        for (const each of examined) if (each.status === "rejected") throw each.reason;
      }
      if (kept().length >= wanted) break;
    }
  } catch (error) {
    if (!isPassing(error) || kept().length === 0) throw error;
    notes.add(`The search was cut short. ${error.problem}`);
  }

  const ranked = kept().sort((a, b) => b.candidate.score - a.candidate.score);
  const targets = ranked.slice(0, settings.top ?? mostUnattended).map(({ target }) => target);
  const hasRoom = !settings.autoBypass || targets.length < mostUnattended;
  if (named && origin.kind === "repository" && hasRoom) targets.push(targetIn(named, named.upstream.full_name));
  return {
    candidates: ranked.map(({ candidate }) => candidate),
    dropped: verdicts.filter((verdict) => "reason" in verdict),
    notes: [...notes],
    targets,
  };
}

async function* issuesOf(github: GitHub, origin: Origin, notes: Set<string>): AsyncIterable<Issue[]> {
  if (origin.kind === "issue") {
    const issue = await getIssue(github, origin.repository, origin.number);
    if (issue.pull_request)
      throw new UsageError(`${origin.repository}#${origin.number} is a pull request.`, "Name an issue.");
    yield [issue];
  } else if (origin.kind === "repository") {
    let seen = 0;
    for await (const issues of openIssues(github, origin.repository)) {
      seen += issues.length;
      yield issues.filter(isBug);
    }
    if (seen >= mostOpenIssues)
      notes.add(`Only the ${mostOpenIssues} issues and pull requests that were last updated were looked at.`);
  } else {
    const filters = `is:issue is:open label:bug no:assignee -linked:pr archived:false updated:>=${aYearAgo().slice(0, 10)}`;
    const query = { q: `${origin.words} ${filters}`.trim(), ...(!origin.words && { sort: "reactions" }) };
    let seen = 0;
    for await (const { issues, total, isIncomplete } of searchIssues(github, query)) {
      if (isIncomplete) notes.add("GitHub's search timed out, so its results are incomplete.");
      seen += issues.length;
      if (seen >= searchCap && total > searchCap)
        notes.add(`GitHub gives only the first ${searchCap} of ${total} results. Add words to narrow the search.`);
      yield issues;
    }
  }
}

/** Projects name their labels as they like, and small ones use none. */
function isBug({ labels, type, title, pull_request }: Issue): boolean {
  const marks = [...labels, type].join("\n").trim();
  if (pull_request || /not[- ]a[- ]bug|won['’]?t[- ]?fix|\b(invalid|duplicate)\W{0,9}$/im.test(marks)) return false;
  if (marks) return /(?<!de)bug|defect|regression|crash|security/i.test(marks);
  return /\b(bug|crash|error|fail|wrong|incorrect|broken|throw|panic|regress|does ?n[o'’]t)/i.test(title);
}

/** Looks at each repository and each issue once. */
class Scout {
  readonly #projects = new Map<string, Promise<Project | Dropped>>();
  readonly #defaults = new Map<string, Promise<Target["ownerDefaults"]>>();
  readonly #examined = new Set<string>();
  readonly #settled: Map<string | undefined, string>;

  constructor(
    private readonly github: GitHub,
    settings: FarmSettings,
  ) {
    this.#settled = new Map(
      settledEndings(settings).map((event) => [event.target?.toLowerCase(), describeEnding(event)]),
    );
  }

  /** A repository that the user named must exist. */
  async require(name: string): Promise<Project | Dropped> {
    return this.#survey(await getRepository(this.github, name));
  }

  async examine(issue: Issue, named: Project | undefined): Promise<Verdict | undefined> {
    const repository = named?.upstream.full_name ?? repositoryOf(issue);
    const id = `${repository}#${issue.number}`;
    if (!repository || this.#examined.has(id)) return undefined;
    this.#examined.add(id);
    const plain = this.#settled.get(id.toLowerCase()) ?? whyClosed(issue);
    if (plain) return { id, reason: plain };
    if ((repositoryOf(issue) ?? repository).toLowerCase() !== repository.toLowerCase())
      return { id, reason: `it has moved to ${repositoryOf(issue)}` };
    return this.#weigh(id, repository, issue, named).catch((error) => {
      if (isRefusal(error)) return { id, reason: error.problem };
      throw error;
    });
  }

  async #weigh(id: string, repository: string, issue: Issue, named: Project | undefined): Promise<Verdict> {
    const project = named ?? (await cached(this.#projects, repository, () => this.#find(repository)));
    if ("reason" in project) return { ...project, id };
    const taken = await whyTaken(this.github, repository, issue, project.pulls);
    if (taken) return { id, reason: taken };
    const { ai, citation } = project.policy;
    const candidate = {
      id,
      repository,
      number: issue.number,
      title: oneLine(issue.title),
      url: issue.html_url,
      ...scoreOf(project.upstream, issue, project.pulls),
      policy: { ai, citation },
    };
    return { candidate, target: targetIn(project, id, issue) };
  }

  async #find(name: string): Promise<Project | Dropped> {
    const upstream = await unlessAbsent(getRepository(this.github, name));
    return upstream ? this.#survey(upstream) : { id: name, reason: "the repository is gone" };
  }

  async #survey(upstream: Upstream): Promise<Project | Dropped> {
    const id = upstream.full_name;
    const shut = whyShut(upstream);
    if (shut) return { id, reason: shut };
    const [owner = ""] = id.split("/");
    const ownerDefaults = await cached(this.#defaults, owner, () => fetchOwnerDefaults(this.github, owner));
    const policy = policyOf(withDefaults(await fetchPolicyFiles(this.github, id), ownerDefaults));
    const refused = whyRefused(policy);
    return refused
      ? { id, reason: refused }
      : { upstream, policy, ownerDefaults, pulls: await recentPulls(this.github, id) };
  }
}

function whyShut(upstream: Upstream): string | undefined {
  if (upstream.archived || upstream.disabled) return `the repository is ${upstream.archived ? "archived" : "disabled"}`;
  if (upstream.pushed_at && upstream.pushed_at < aYearAgo())
    return `the repository has been idle for 12 months (last push ${upstream.pushed_at.slice(0, 10)})`;
  const isClosed =
    upstream.has_pull_requests === false ||
    upstream.allow_forking === false ||
    upstream.pull_request_creation_policy === "collaborators_only";
  return isClosed ? "the repository takes no pull requests from forks" : undefined;
}

function targetIn({ upstream, policy, ownerDefaults }: Project, id: string, issue?: Issue): Target {
  return { id, upstream, issue, policy, ownerDefaults, tiersAllowed: 1 };
}

function aYearAgo(): string {
  return new Date(Date.now() - 365 * 86_400_000).toISOString();
}
