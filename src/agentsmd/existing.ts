import { readFileSync, realpathSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { decodeText } from "../repo/text.js";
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
  let isOpen = false;
  let inFence = false;
  for (const line of text.split("\n")) {
    const isFence = /^\s*(```|~~~)/.test(line);
    const isCode = inFence || isFence;
    if (isFence) inFence = !inFence;
    const title = isCode ? undefined : /^#{1,6}\s+(.*)/.exec(line)?.[1];
    if (title !== undefined) heading = `${title.trim()}: `;
    if (title !== undefined || line.trim() === "") isOpen = false;
    if (title !== undefined || line.trim() === "" || isFence) continue;

    const item = isCode ? undefined : /^ ?(?:[-*+]|\d+[.)])\s+(.*)/.exec(line)?.[1];
    const continues = item === undefined && (isOpen || isCode || /^\s/.test(line)) && rules.length > 0;
    rules.push(continues ? `${rules.pop()} ${line}` : `${heading}${item ?? line}`);
    isOpen = true;
  }
  return rules.map(squeezed);
}

function documentAt(root: string, file: string): string | undefined {
  try {
    const path = realpathSync.native(join(root, file));
    const isDocument = path.startsWith(root + sep) && /(\.(md|rst|txt)|CONTRIBUTING)$/.test(path);
    return isDocument && statSync(path).isFile() ? decodeText(readFileSync(path))?.text : undefined;
  } catch {
    return undefined;
  }
}
