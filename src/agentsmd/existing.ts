import { readFileSync, realpathSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { bounds } from "../contract/bounds.js";
import { decodeText } from "../repo/text.js";
import { outlineOf } from "./outline.js";
import { squeezed } from "./rule.js";

const longest = 30_000;
const places = [
  "AGENTS.md",
  ...["", ".github/", "docs/", "doc/"].flatMap((folder) =>
    ["CONTRIBUTING.md", "CONTRIBUTING.rst", "CONTRIBUTING.txt", "CONTRIBUTING", "contributing.md"].map(
      (name) => folder + name,
    ),
  ),
  "CLAUDE.md",
];

/** What the repository already tells its contributors. */
export interface ExistingGuide {
  file: string;
  text: string;
  /** True when `text` is only its start. */
  isShortened: boolean;
}

/** From the work tree, since a snapshot has no AGENTS.md. A link is followed only to a document in the repository. */
export function findExistingGuide(root: string): ExistingGuide | undefined {
  for (const file of places) {
    const text = documentAt(root, file);
    if (text?.trim()) return { file, text: text.slice(0, longest), isShortened: text.length > longest };
  }
  return undefined;
}

/** Each paragraph or top-level list item, with what is nested in it, as `<heading>: <text>` like any other rule. */
export function rulesIn(text: string): string[] {
  const rules: string[] = [];
  let heading = "";
  /** `paused` is after a blank line, where only code and indented text go on with the last rule. */
  let last: "none" | "open" | "paused" = "none";
  let listIndent: number | undefined;
  for (const { kind, text: line } of outlineOf(text)) {
    if (kind === "heading") [heading, last, listIndent] = [`${line}: `, "none", undefined];
    if (kind === "blank" && last === "open") last = "paused";
    if (kind === "heading" || kind === "blank") continue;

    const [marker = "", indent = ""] = (kind === "text" && /^( {0,3})(?:[-*+]|\d+[.)])\s+/.exec(line)) || [];
    const isItem = marker !== "" && indent.length <= (listIndent ?? 3) + 1;
    if (!isItem && (last === "open" || (last === "paused" && (kind === "code" || /^\s/.test(line))))) {
      rules.push(`${rules.pop()} ${line}`);
    } else {
      rules.push(heading + line.slice(marker.length));
      listIndent = isItem ? Math.min(indent.length, listIndent ?? 3) : undefined;
    }
    last = "open";
  }
  return rules.map(squeezed);
}

function documentAt(root: string, file: string): string | undefined {
  try {
    const path = realpathSync.native(join(root, file));
    const isDocument = path.startsWith(root + sep) && /(\.(md|rst|txt)|CONTRIBUTING)$/.test(path);
    const stats = statSync(path);
    if (!isDocument || !stats.isFile() || stats.size > bounds.settingsBytes) return undefined;
    return decodeText(readFileSync(path))?.text;
  } catch {
    return undefined;
  }
}
