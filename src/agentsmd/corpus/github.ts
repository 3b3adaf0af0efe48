import { join } from "node:path";
import { UsageError } from "../../contract/errors.js";
import { hashOf } from "../../contract/hash.js";
import { groupBy } from "../../contract/lists.js";
import { validate } from "../../contract/options.js";
import { apiUrl, connectGitHub, type GitHub, gitHubHost } from "../../github/client.js";
import { tryGit } from "../../repo/git.js";
import { readStored, writeStored } from "../../repo/stored.js";
import type { Repository } from "../../repo/types.js";
import { figure } from "../../report/text.js";
import type { Study } from "../study.js";
import { type Corpus, pullSchema } from "./pull.js";
import { fetchRevision } from "./revision.js";

const version = 1;
const mostPulls = 2000;
const freshMs = 60 * 60 * 1000;

type Name = { owner: string; repo: string };
type Account = { login: string; type: string };

interface Pulls {
  fetchedAt: number;
  records: Awaited<ReturnType<typeof fetchPulls>>;
}

interface Comments {
  /** Set once the last page is in. */
  fetchedAt?: number;
  /** Where the next request starts. */
  since?: string;
  records: Record<string, { pull: number }>;
}

/** The newest pull requests with their review comments. What was fetched is kept, also when a request fails. */
export async function readGitHubCorpus(study: Study, source: string): Promise<Corpus> {
  const { folders, record, signal, emit } = study.session;
  const [owner = "", repo = ""] = source.split("/");
  const name = { owner, repo };
  const dir = join(folders.cache, "reviews", hashOf(apiUrl(), source.toLowerCase()));
  const github = await connectGitHub({ signal, onEvent: emit });
  // Measured from the run's start, so that the split cannot move between its rounds.
  const isFresh = (fetchedAt = 0): boolean => fetchedAt > Date.parse(record.startedAt) - freshMs;

  let pulls = readStored<Pulls>(join(dir, "pulls.json"), version);
  if (!pulls || !isFresh(pulls.fetchedAt)) {
    pulls = { records: await fetchPulls(github, name), fetchedAt: Date.now() };
    writeStored(join(dir, "pulls.json"), version, pulls);
  }
  if (pulls.records.length >= mostPulls)
    study.limitations.push(`Only the newest ${figure(mostPulls)} pull requests were read from GitHub.`);

  const oldest = pulls.records.map(({ created_at }) => created_at).sort()[0];
  const comments = readStored<Comments>(join(dir, "comments.json"), version) ?? { since: oldest, records: {} };
  if (oldest && !isFresh(comments.fetchedAt)) {
    await fetchComments(github, name, comments).finally(() =>
      writeStored(join(dir, "comments.json"), version, comments),
    );
  }

  const byPull = groupBy(Object.values(comments.records), ({ pull }) => pull);
  return {
    source,
    pulls: pulls.records.map((pull) => {
      const whole = { ...pull, review_comments: byPull.get(pull.number) ?? [] };
      return validate(pullSchema, whole, `GitHub's pull request ${pull.number}`, "Check GITHUB_API_URL.");
    }),
    async revisionOf(pull) {
      const path = join(dir, `revision-${pull.number}.json`);
      const stored = readStored<{ text?: string }>(path, version);
      if (stored) return stored.text;
      const text = await fetchRevision(github, name, pull);
      writeStored(path, version, { text });
      return text;
    },
  };
}

/** `owner/name` of the remote `upstream` or `origin`, or else of any remote on GitHub. */
export async function gitHubNameOf({ root, isGit }: Repository): Promise<string> {
  const listing = isGit ? await tryGit(root, ["config", "--get-regexp", String.raw`^remote\..*\.url$`]) : undefined;
  const hosts = ["github.com", "ssh.github.com", gitHubHost().replace(/:\d+$/, "")];
  const remote =
    /^remote\.(.*)\.url (?:\w+:\/\/)?(?:[^@/\s]+@)?([\w.-]+)(?::\d+\/|[:/])([\w-]+\/[\w.-]+?)(?:\.git)?\/?$/gm;
  const remotes = [...(listing ?? "").matchAll(remote)]
    .filter(([, , host = ""]) => hosts.includes(host.toLowerCase()))
    .map(([, remoteName, , name]) => ({ remoteName, name }));
  // Of a remote's several addresses, git fetches from the first.
  const named = (wanted: string) => remotes.find(({ remoteName }) => remoteName === wanted);
  const name = (named("upstream") ?? named("origin") ?? remotes[0])?.name;
  if (name) return name;
  throw new UsageError(
    `${root} has no remote on GitHub, so there are no reviews to read.`,
    "Name the repository with --repo <owner/name>, or give a file of reviews with --corpus <file>.",
  );
}

async function fetchPulls(github: GitHub, name: Name) {
  const query = { ...name, state: "all", sort: "created", direction: "desc", per_page: 100 } as const;
  let read = 0;
  const pulls = await github.paginate("GET /repos/{owner}/{repo}/pulls", query, ({ data }, done) => {
    read += data.length;
    if (read >= mostPulls) done();
    return data.map(({ number, title, body, user, created_at, merged_at, merge_commit_sha, base, head }) => {
      const commits = { merge_commit_sha, base_sha: base?.sha, head_sha: head?.sha };
      return { number, title, body, user: accountOf(user), created_at, merged_at, ...commits };
    });
  });
  // One that is opened meanwhile pushes another on to two pages.
  return [...new Map(pulls.map((pull) => [pull.number, pull])).values()];
}

/** Oldest change first, so that `since` marks how far it got. */
async function fetchComments(github: GitHub, name: Name, comments: Comments): Promise<void> {
  const query = { ...name, sort: "updated", direction: "asc", since: comments.since, per_page: 100 } as const;
  for await (const { data } of github.paginate.iterator("GET /repos/{owner}/{repo}/pulls/comments", query)) {
    for (const comment of data) {
      const { id, in_reply_to_id, author_association, path, original_commit_id, created_at, updated_at, body } =
        comment;
      const record = {
        id,
        in_reply_to_id,
        author_association,
        path,
        original_commit_id,
        created_at,
        updated_at,
        body,
        pull: Number(comment.pull_request_url?.split("/").at(-1)),
        user: accountOf(comment.user),
        diff_hunk: comment.diff_hunk?.slice(-1000),
      };
      comments.records[String(id)] = record;
      comments.since = updated_at;
    }
  }
  comments.fetchedAt = Date.now();
}

/** GitHub gives a deleted account now as null and now as `ghost`. As one name, an author's replies stay the author's. */
function accountOf(user: Account | null): Account {
  return { login: user?.login ?? "ghost", type: user?.type ?? "User" };
}
