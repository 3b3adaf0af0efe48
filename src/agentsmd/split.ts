import { z } from "zod";
import { sum } from "../contract/lists.js";
import { type Comment, type Pull, remarksOf } from "./corpus/pull.js";
import type { PartSize } from "./result.js";

export const fewestPulls = 30;
const heldOutShare = 0.2;

const startSchema = z.object({ openedAt: z.number(), number: z.int() });
type Start = z.infer<typeof startSchema>;

/** The first pull request of each later part. */
export const cutsSchema = z.object({ select: startSchema, score: startSchema });
export type Cuts = z.infer<typeof cutsSchema>;

/** Pull requests as they stood when the next part began. */
export interface Part {
  /** Oldest first. */
  pulls: Pull[];
  until: number;
  size: PartSize;
}

export type Parts = Record<"mine" | "select" | "score", Part>;

/** Those on which a person other than the author commented, oldest first. */
export function reviewedIn(pulls: Pull[]): Pull[] {
  return pulls.filter((pull) => remarksOf(pull).length > 0).sort(byOpening);
}

/** Undefined for a thin corpus. */
export function cutsFor(reviewed: Pull[]): Cuts | undefined {
  if (reviewed.length < fewestPulls) return undefined;
  const heldOut = Math.round(reviewed.length * heldOutShare);
  return cutsSchema.parse({ select: reviewed.at(-2 * heldOut), score: reviewed.at(-heldOut) });
}

export function split(reviewed: Pull[], { select, score }: Cuts): Parts {
  const between = (from: Start | undefined, to: Start | undefined): Part =>
    partOf(
      reviewed.filter((pull) => (!from || byOpening(pull, from) >= 0) && (!to || byOpening(pull, to) < 0)),
      to?.openedAt ?? Number.POSITIVE_INFINITY,
    );
  return { mine: between(undefined, select), select: between(select, score), score: between(score, undefined) };
}

/** `most` items at even steps, or all of them. */
export function evenlySpaced<Item>(items: Item[], most: number): Item[] {
  if (items.length <= most) return items;
  const picks = new Set(Array.from({ length: most }, (_, step) => Math.floor(((step + 0.5) * items.length) / most)));
  return items.filter((_, index) => picks.has(index));
}

function partOf(whole: Pull[], until: number): Part {
  const pulls = whole.map((pull) => ({
    ...pull,
    mergedAt: pull.mergedAt !== undefined && pull.mergedAt <= until ? pull.mergedAt : undefined,
    comments: commentsUntil(pull, until),
  }));
  const commentsIn = (some: Pull[]): number => sum(some, ({ comments }) => comments.length);
  const opened = (pull?: Pull): string | undefined => pull && new Date(pull.openedAt).toISOString();
  const size = {
    pullRequests: pulls.length,
    comments: commentsIn(pulls),
    withheld: commentsIn(whole) - commentsIn(pulls),
    from: opened(pulls[0]),
    to: opened(pulls.at(-1)),
  };
  return { pulls, until, size };
}

/** The replies to a remark that is withheld go with it, or the first of them would pass for the remark. */
function commentsUntil(pull: Pull, until: number): Comment[] {
  const orphans = new Set(remarksOf(pull).flatMap(({ writtenAt, replies }) => (writtenAt > until ? replies : [])));
  return pull.comments.filter((comment) => comment.writtenAt <= until && !orphans.has(comment));
}

function byOpening(a: Start, b: Start): number {
  return a.openedAt - b.openedAt || a.number - b.number;
}
