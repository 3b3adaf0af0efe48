import type { Edit } from "../../contract/finding.js";
import { decodeText } from "../../repo/text.js";
import type { Source } from "../source.js";

const quoted = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
/** Each matches a string in group 1, so that a comment marker inside one is left alone, or else a comment. */
const comments = {
  slashes: new RegExp(String.raw`(${quoted}|\`(?:\\.|[^\`\\])*\`|\\.)|\/\/.*|\/\*[^]*?\*\/`, "g"),
  hash: new RegExp(
    String.raw`(?:^[ \t]*r?(?:"""[^]*?"""|'''[^]*?'''))|("""[^]*?"""|'''[^]*?'''|${quoted})|(?<=^|\s)#.*`,
    "gm",
  ),
};
const hashLanguages = new Set(["python", "ruby", "shell", "yaml", "toml", "perl", "r", "elixir"]);

/** The diff of edits that change nothing but docs and comments; undefined for any others. */
export async function docsOnlyDiff(source: Source, edits: Edit[]): Promise<string | undefined> {
  const applied = await source.withEdits(edits);
  if (applied.kind === "refused" || applied.files.size === 0) return undefined;
  const isDocsOnly = [...applied.files].every(([path, bytes]) => {
    const file = source.file(path);
    if (!file) return false;
    return (
      file.kind === "docs" ||
      codeOf(source.text(path), file.language) === codeOf(decodeText(bytes)?.text ?? "", file.language)
    );
  });
  return isDocsOnly ? applied.diff : undefined;
}

function codeOf(text: string, language: string): string {
  const bare = text.replace(comments[hashLanguages.has(language) ? "hash" : "slashes"], (_, string) => string ?? "");
  return bare
    .split("\n")
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .join("\n");
}
