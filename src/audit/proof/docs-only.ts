import { posix } from "node:path";
import type { Edit } from "../../contract/finding.js";
import { decodeText } from "../../repo/text.js";
import type { SnapshotFile } from "../../repo/types.js";
import type { Source } from "../source.js";
import { withoutComments } from "./comments.js";

/** The diff of edits that change nothing but docs and comments; undefined for any others. */
export async function docsOnlyDiff(source: Source, edits: Edit[]): Promise<string | undefined> {
  const applied = await source.withEdits(edits);
  if (applied.kind === "refused" || applied.files.size === 0) return undefined;
  const isDocsOnly = [...applied.files].every(([path, bytes]) => {
    const file = source.file(path);
    if (!file) return false;
    const codeOf = (text = ""): string => withoutComments(text, file.language);
    return isProse(file) || codeOf(source.text(path)) === codeOf(decodeText(bytes)?.text);
  });
  return isDocsOnly ? applied.diff : undefined;
}

const proseName =
  /^(readme|licen[cs]e|copying|notice|authors|contribut|change|history|news|install|usage|faq|todo)|\.(rdoc|org|tex|1)$/i;

/** Plain text is as often read by a program: `constraints.txt`, `VERSION`. */
function isProse({ kind, language, path }: SnapshotFile): boolean {
  if (kind !== "docs") return false;
  const name = posix.basename(path);
  if (language !== "text" || proseName.test(name)) return true;
  return /(^|\/)(docs?|documentation|man)\//i.test(path) && !/requirements|constraints|robots|version/i.test(name);
}
