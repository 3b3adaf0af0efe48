// All that the farm writes to GitHub: a fork, one branch on it, and a draft pull request.
import { setTimeout as sleep } from "node:timers/promises";
import { isDiskFull, messageOf } from "../contract/errors.js";
import type { GitHub } from "../github/client.js";
import { branchesOf, cloneOf, pushBranch } from "./clones.js";
import type { Description } from "./description.js";
import { recentPulls, whyClosed, whyTaken } from "./duplicates.js";
import { farmHistory, record } from "./history.js";
import { slugOf } from "./outbox.js";
import type { Farm, Outcome, Pause, Target } from "./state.js";
import {
  getIssue,
  getRepository,
  isRefusal,
  listPulls,
  type Pull,
  repositoryOf,
  toPull,
  toRepository,
  type Upstream,
  unlessAbsent,
} from "./upstream.js";
import { emitFor } from "./worktrees.js";

/** Seconds before each look at a new fork. GitHub says that one takes at most five minutes. */
const forkWaits = [0, 1, 2, 4, 8, 15, 30, 60, 60, 60, 60];

export function branchOf(target: Target): string {
  return `redhanded/${slugOf(target)}`;
}

/** Safe to repeat after a crash at any point: it looks for its own pull request before it sends anything. */
export async function submit(farm: Farm, target: Target, commit: string, text: Description): Promise<Outcome | Pause> {
  if (!farm.github.token)
    return { waits: "retry", reason: "there is no GitHub login. Set GITHUB_TOKEN, or run `gh auth login`" };
  emitFor(farm, target)({ type: "stage", stage: "submit" });
  try {
    return await send(farm, target, commit, text);
  } catch (error) {
    farm.session.signal.throwIfAborted();
    if (isDiskFull(error)) throw error;
    const reason = messageOf(error);
    return isRefusal(error) ? { outcome: "failed", reason } : { waits: "retry", reason };
  }
}

async function send(
  farm: Farm,
  target: Target,
  commit: string,
  { title, body }: Description,
): Promise<Outcome | Pause> {
  const { github } = farm;
  const { id, upstream } = target;
  const [repository, branch] = [upstream.full_name, branchOf(target)];
  const pulls = await recentPulls(github, repository);
  const pushed = farmHistory().filter(
    ({ event, target, detail }) => event === "pushing" && target === id && detail.endsWith(`:${branch}`),
  );
  const sent = pulls.find(({ head }) => pushed.some(({ detail }) => detail === head.label));
  if (sent) return asDraft(sent);
  const overtaken = await whyOvertaken(farm, target, pulls);
  if (overtaken) return { outcome: "skipped", reason: `nothing was sent, because ${overtaken}` };

  const fork = toRepository(
    (await github.request(`POST /repos/${repository}/forks`, { default_branch_only: true })).data,
  );
  record({ event: "forked", target: id, detail: fork.full_name });
  const head = `${fork.full_name.split("/")[0]}:${branch}`;
  const existing = async (): Promise<Pull | undefined> =>
    (await unlessAbsent(listPulls(github, repository, { head, state: "all" }, 1)))?.find(
      (pull) => pull.head.ref === branch || pull.head.label === head,
    );
  const earlier = await existing();
  if (earlier) return asDraft(earlier);

  const clone = cloneOf(farm, upstream);
  const branches = await whenReady(farm, clone, fork);
  if (!branches) return { waits: "retry", reason: `the fork ${fork.full_name} is not ready after five minutes` };
  const from = branches.get(branch) ?? "";
  if (from && from !== commit && !pushed.some((event) => event.commit === from))
    return { outcome: "failed", reason: `${fork.full_name} has a branch ${branch} with work that is not the farm's` };
  record({ event: "pushing", target: id, detail: head, commit });
  await pushBranch(farm, clone, fork, { branch, commit, from });

  try {
    return asDraft(await openDraft(github, repository, { title, body, head, base: upstream.default_branch }));
  } catch (error) {
    // The request may have taken effect all the same.
    const made = await existing();
    if (made) return asDraft(made);
    throw error;
  }
}

/** Some logins may not let maintainers edit the branch. Where drafts are not offered, nothing else is opened. */
async function openDraft(github: GitHub, repository: string, fields: Record<string, string>): Promise<Pull> {
  const open = (isEditable: boolean) =>
    github.request(`POST /repos/${repository}/pulls`, { ...fields, draft: true, maintainer_can_modify: isEditable });
  const { data } = await open(true).catch((error) => {
    if (isRefusal(error) && error.status === 422 && /fork.collab/i.test(error.problem)) return open(false);
    throw error;
  });
  return toPull(data);
}

/** Days may have passed since RECON. */
async function whyOvertaken({ github }: Farm, { upstream, issue }: Target, pulls: Pull[]): Promise<string | undefined> {
  if (!issue) return undefined;
  const now = await unlessAbsent(getIssue(github, upstream.full_name, issue.number));
  if (!now) return "the issue is gone";
  const home = repositoryOf(now) ?? upstream.full_name;
  if (home.toLowerCase() !== upstream.full_name.toLowerCase()) return `it has moved to ${home}`;
  return whyClosed(now) ?? whyTaken(github, upstream.full_name, now, pulls);
}

/** A fork is ready when the API knows it and git shows its branches. After some waits, it is enough that git answers. */
async function whenReady(farm: Farm, clone: string, fork: Upstream): Promise<Map<string, string> | undefined> {
  for (const [waits, seconds] of forkWaits.entries()) {
    await sleep(seconds * 1000, undefined, { signal: farm.session.signal });
    const isKnown = (await unlessAbsent(getRepository(farm.github, fork.full_name))) !== undefined;
    const branches = await branchesOf(farm, clone, fork).catch(() => undefined);
    if (branches && ((isKnown && branches.size > 0) || waits >= 4)) return branches;
  }
  return undefined;
}

function asDraft({ number, html_url }: Pull): Outcome {
  return { outcome: "draft", reason: `pull request #${number}`, url: html_url };
}
