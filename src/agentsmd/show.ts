import { groupBy } from "../contract/lists.js";
import { fenced } from "../jobs/prompt.js";
import { oneLine, shorten } from "../report/text.js";
import type { Pull, Remark } from "./corpus/pull.js";

const hunkLines = 4;

export function headingOf({ number, title }: Pull): string {
  return `### Pull request ${number}: ${shorten(oneLine(title), 150)}`;
}

/** A reviewer's comment with what led to it. Replies are left out: they would tell a judge how it ended. */
export function showRemark({ id, by, path, hunk, after, body }: Remark): string {
  const code = hunk?.split("\n").slice(-hunkLines) ?? [];
  return [
    `[${id}] ${by}${path ? ` on ${shorten(oneLine(path), 200)}` : ""}`,
    ...code.map((line) => `| ${shorten(line, 120)}`),
    ...(after ? [`(after the author's: ${shorten(oneLine(after.body), 200)})`] : []),
    shorten(body, 900),
  ].join("\n");
}

export function showRemarks(remarks: Remark[]): string[] {
  return [...groupBy(remarks, ({ pull }) => pull)].map(
    ([pull, own]) => `${headingOf(pull)}\n\n${fenced(own.map(showRemark).join("\n\n"))}`,
  );
}

/** An id as we gave it, from one that a model may have wrapped. */
export function bareId(id: string): string {
  return id.replace(/[[\]#\s]/g, "").toLowerCase();
}
