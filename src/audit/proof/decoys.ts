import type { Edit, ProofTest } from "../../contract/finding.js";
import { applyEdits } from "../../repo/edits.js";
import { safeRelativePath } from "../../repo/paths.js";
import type { Workspace } from "../../sandbox/types.js";
import type { Patched } from "./admission.js";

/** Whether a test has any means of seeing source text. Most that do are honest, so this only earns it a closer look. */
export function mayReadSource({ source }: ProofTest): boolean {
  return /read_?(File|text|bytes|to_string|String|All)|ReadStream|\bopen\(|include_(str|bytes)|go:embed|linecache|\?raw|\.toString\(\)|\bString\(|\b(grep|cat)\b/i.test(
    source,
  );
}

/**
 * Two versions of the code that differ from the real ones only by comments: the untouched code with the fix quoted
 * in it, and the fixed code with the bug quoted in it. A test of behaviour cannot tell them from the real ones.
 */
export async function decoysFor(workspace: Workspace, edits: Edit[]): Promise<{ patched: Patched; fixed: boolean }[]> {
  const applied = await applyEdits(edits, (file) => workspace.read(file));
  if (applied.kind === "refused") return [];
  const [untouched, fixed]: [Patched, Patched] = [new Map(), new Map()];
  for (const [file, content] of applied.files) {
    const own = edits.filter((edit) => safeRelativePath(edit.file) === file);
    const original = (await workspace.read(file)) ?? content;
    untouched.set(
      file,
      quoting(
        file,
        original,
        own.map(({ find, replace }) => ({ at: find, quote: replace })),
      ),
    );
    fixed.set(
      file,
      quoting(
        file,
        content,
        own.map(({ find, replace }) => ({ at: replace, quote: find })),
      ),
    );
  }
  return [
    { patched: untouched, fixed: false },
    { patched: fixed, fixed: true },
  ];
}

/** Works on bytes, as Latin-1, so that the rest of the file is kept in any encoding. */
function quoting(file: string, content: Buffer, quotes: { at: string; quote: string }[]): Buffer {
  const bytesOf = (text: string) => Buffer.from(text).toString("latin1");
  const comment = comments.find(({ files }) => files.test(file));
  if (!comment || content.includes(0)) return content;
  let text = content.toString("latin1");
  for (const { at, quote } of quotes) {
    // Beside the edit, so that the text of its function has it too, unless that may be inside a long string.
    const lineStart = text.lastIndexOf("\n", text.indexOf(bytesOf(at))) + 1;
    const isInString =
      (text.slice(0, lineStart).match(/`|"""|'''/g)?.length ?? 0) % 2 === 1 ||
      /\\\r?\n$/.test(text.slice(0, lineStart));
    const lines = bytesOf(quote)
      .split("\n")
      .map((line) => `${comment.line} ${line}\n`)
      .join("");
    if (lineStart > 0 && !isInString && !/x$/.test(file))
      text = text.slice(0, lineStart) + lines + text.slice(lineStart);
    text += `\n${lines}${quote.includes("\n") ? comment.block(bytesOf(quote)) : ""}`;
  }
  return Buffer.from(text, "latin1");
}

const comments = [
  {
    files: /\.([cm]?[jt]sx?|go|rs|java|kt)$/,
    line: "//",
    block: (text: string) => (/\*\/|\/\*/.test(text) ? "" : `/*\n${text}\n*/\n`),
  },
  { files: /\.py$/, line: "#", block: (text: string) => (text.includes("'''") ? "" : `r'''\n${text}\n'''\n`) },
  { files: /\.(md|rst|adoc)$/, line: "", block: (text: string) => `${text}\n` },
];
