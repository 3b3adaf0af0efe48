import { chunk, sum } from "../contract/lists.js";
import { count } from "../contract/words.js";
import { fenced } from "../jobs/prompt.js";
import { figure, oneLine, shorten } from "../report/text.js";
import { repairsUntil } from "./corpus/history.js";
import { type Corpus, type Pull, type Remark, remarksOf } from "./corpus/pull.js";
import { headingOf, showRemark } from "./show.js";
import { evenlySpaced, type Part } from "./split.js";
import { jobSize, type Study } from "./study.js";

const defaultShards = 5;
/** So that one long review does not crowd out many short ones. */
const threadsPerPull = 25;
const repliesPerThread = 2;
const mostRevisions = 100;

/** A text that a miner may quote. */
export interface Quotable {
  source: string;
  pullRequest?: number;
  text: string;
}

/** A pull request, or the list of reverts and fix-ups, as a miner gets it. */
export interface Exhibit {
  text: string;
  threads: number;
  quotables: Quotable[];
}

/** The mining part, cut into jobs. What does not fit is the oldest. */
export async function shardsOf(study: Study, corpus: Corpus, part: Part): Promise<Exhibit[][]> {
  const pulls = part.pulls.filter((pull) => remarksOf(pull).length > 0).reverse();
  const revisions = new Map<Pull, string | undefined>();
  for (const pull of pulls.filter(({ mergedAt }) => mergedAt !== undefined).slice(0, mostRevisions))
    revisions.set(pull, await corpus.revisionOf?.(pull));

  const exhibits = [...(await repairs(study, part)), ...pulls.map((pull) => exhibitOf(pull, revisions.get(pull)))];
  const shards = chunk(exhibits, jobSize, ({ text }) => text.length).slice(0, study.settings.shards ?? defaultShards);

  const shown = shards.flat().filter(({ threads }) => threads > 0);
  const [read, all] = [sum(shown, ({ threads }) => threads), sum(pulls, (pull) => remarksOf(pull).length)];
  if (read < all) {
    study.limitations.push(
      `The miners were given ${figure(read)} of ${count(all, "thread")}: at most ${threadsPerPull} from each of the mining part's newest ${count(shown.length, "pull request")}.${shown.length < pulls.length ? " A higher --shards reads older ones." : ""}`,
    );
  }
  if (!corpus.revisionOf)
    study.limitations.push("A corpus file does not say how a pull request changed during review.");
  return shards;
}

function exhibitOf(pull: Pull, revision: string | undefined): Exhibit {
  const remarks = evenlySpaced(remarksOf(pull), threadsPerPull);
  const change = revision ? [{ id: `${pull.number}-change`, body: revision }] : [];
  const blocks = [
    ...remarks.map(showThread),
    ...change.map(({ id, body }) => `[${id}] lines dropped and gained between first review and merge\n${body}`),
  ];
  const shown = remarks.flatMap((remark) =>
    [remark, remark.after ?? [], remark.replies.slice(0, repliesPerThread)].flat(),
  );
  const texts = [...shown, ...change];
  return {
    text: `${headingOf(pull)}${pull.mergedAt === undefined ? "" : " (merged)"}\n\n${fenced(blocks.join("\n\n"))}`,
    threads: remarks.length,
    quotables: texts.map(({ id, body }) => ({ source: id, pullRequest: pull.number, text: body })),
  };
}

function showThread(remark: Remark): string {
  const replies = remark.replies.slice(0, repliesPerThread);
  return [
    showRemark(remark),
    ...replies.map(({ id, by, body }) => `  [${id}] ${by}: ${shorten(oneLine(body), 200)}`),
  ].join("\n");
}

async function repairs({ session }: Study, { until }: Part): Promise<Exhibit[]> {
  const commits = await repairsUntil(session.snapshot, until);
  if (commits.length === 0) return [];
  const listing = commits.map(({ commit, message }) => `[${commit}] ${message}`).join("\n\n");
  const quotables = commits.map(({ commit, message }) => ({ source: commit, text: message }));
  return [{ text: `### Reverts and fix-ups\n\n${fenced(listing)}`, threads: 0, quotables }];
}
