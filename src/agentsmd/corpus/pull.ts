import { z } from "zod";
import { groupBy } from "../../contract/lists.js";

/** Times are Unix milliseconds. */
export interface Pull {
  number: number;
  title: string;
  description: string;
  openedAt: number;
  mergedAt?: number;
  mergeCommit?: string;
  baseCommit?: string;
  headCommit?: string;
  /** Oldest first, without those of bots. */
  comments: Comment[];
  botComments: number;
}

export interface Comment {
  /** `<pull request>-<place in it>`. */
  id: string;
  thread: string;
  by: "author" | "maintainer" | "reviewer";
  path?: string;
  hunk?: string;
  commit?: string;
  /** When it was written, or last edited. */
  writtenAt: number;
  body: string;
}

/** A thread's first comment by someone other than the author. It is what gets labelled and scored. */
export interface Remark extends Comment {
  pull: Pull;
  /** What the author had said before it. */
  after?: Comment;
  replies: Comment[];
}

export interface Corpus {
  /** A file's path, or `owner/name`. */
  source: string;
  pulls: Pull[];
  /** How a pull request changed between its first review and its merge, where the source can say. */
  revisionOf?(pull: Pull): Promise<string | undefined>;
}

export function remarksOf(pull: Pull): Remark[] {
  return [...groupBy(pull.comments, ({ thread }) => thread).values()].flatMap((thread) => {
    const at = thread.findIndex(({ by }) => by !== "author");
    const comment = thread[at];
    return comment ? [{ ...comment, pull, after: thread[at - 1], replies: thread.slice(at + 1) }] : [];
  });
}

const isoTime = z.iso.datetime({ offset: true });
const time = z.string().transform((given, context) => {
  const [, day, clock = "00:00", seconds = ":00", zone = "Z"] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?(Z|UTC|[+-]\d\d:?\d\d)?)?$/.exec(given.trim()) ?? [];
  const iso = `${day}T${clock}${seconds}${zone.replace("UTC", "Z").replace(/(\d\d)(\d\d)$/, "$1:$2")}`;
  if (isoTime.safeParse(iso).success) return Date.parse(iso);
  context.addIssue({ code: "custom", message: `"${given.slice(0, 40)}" is not a time such as 2024-01-31T09:00:00Z` });
  return z.NEVER;
});

/** Absent, null and empty all mean "none". */
const optional = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (value === null || value === "" ? undefined : value), schema.optional()).optional();

const text = optional(z.string());
const id = optional(z.union([z.number(), z.string().trim()]).transform(String));
const user = optional(
  z.preprocess(
    (value) => (typeof value === "string" ? { login: value } : value),
    z.object({ login: text, type: text }),
  ),
);

const commentSchema = z.object({
  id,
  in_reply_to_id: id,
  user,
  author_association: text,
  path: text,
  diff_hunk: text,
  original_commit_id: text,
  created_at: time,
  updated_at: optional(time),
  body: z.string().nullable(),
});

const recordSchema = z.object({
  number: z.preprocess(
    (value) => (typeof value === "string" && /^\s*\d+\s*$/.test(value) ? Number(value) : value),
    z.int().min(0),
  ),
  title: text,
  body: text,
  user,
  created_at: time,
  merged_at: optional(time),
  merge_commit_sha: text,
  base_sha: text,
  head_sha: text,
  review_comments: z.array(commentSchema).nullable(),
});

/** A pull request with its `review_comments`, under GitHub's field names. */
export const pullSchema = recordSchema.transform((record): Pull => {
  const all = (record.review_comments ?? []).toSorted((a, b) => a.created_at - b.created_at);
  const threads = new Map<string | undefined, string>();
  const comments = all.flatMap((comment, index): Comment[] => {
    const id = `${record.number}-${index + 1}`;
    const parent = comment.in_reply_to_id;
    const thread = parent === undefined ? (comment.id ?? id) : (threads.get(parent) ?? parent);
    threads.set(comment.id, thread);
    const body = comment.body?.replaceAll("\r\n", "\n").trim();
    if (!body || isBot(comment.user)) return [];
    const { path, diff_hunk: hunk, original_commit_id: commit } = comment;
    const writtenAt = Math.max(comment.created_at, comment.updated_at ?? 0);
    return [{ id, thread, by: standingOf(comment, record.user?.login), path, hunk, commit, writtenAt, body }];
  });
  return {
    number: record.number,
    title: record.title ?? "",
    description: record.body ?? "",
    openedAt: record.created_at,
    mergedAt: record.merged_at,
    mergeCommit: record.merge_commit_sha,
    baseCommit: record.base_sha,
    headCommit: record.head_sha,
    comments,
    botComments: all.filter((comment) => isBot(comment.user)).length,
  };
});

function isBot(account: z.output<typeof user>): boolean {
  return /^\s*bot\s*$/i.test(account?.type ?? "") || /\[bot\]\s*$/i.test(account?.login ?? "");
}

function standingOf(comment: z.output<typeof commentSchema>, author: string | undefined): Comment["by"] {
  const folded = (login?: string): string | undefined => login?.trim().toLowerCase();
  if (author !== undefined && folded(comment.user?.login) === folded(author)) return "author";
  return /^\s*(owner|member|collaborator)\s*$/i.test(comment.author_association ?? "") ? "maintainer" : "reviewer";
}
