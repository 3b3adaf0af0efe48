import { UsageError } from "../contract/errors.js";
import { isLink, read, remove, write } from "./disk.js";
import { type Item, stateOf } from "./item.js";
import { canonicalFolder, type Site } from "./places.js";
import { fingerprintOf, type Receipt } from "./receipt.js";

const path = "AGENTS.md";

/** ASCII, so that it fits a file in any encoding that extends it. */
const section = `## Bug audit skill

When asked to find bugs, or to audit, scan or review this codebase for them, read \`${canonicalFolder}/find-bugs/SKILL.md\` and follow it. It writes \`BUG_REPORT.md\` and changes no source file.

When asked to fix the bugs that it found, read \`${canonicalFolder}/fix-bugs/SKILL.md\` and follow it.

The same folder has \`farm-bugs\`, to fix open bugs in other GitHub projects; \`mine-agents-md\`, to draft an AGENTS.md from review history; and \`triage-matrix\`, to triage a failing host by scenario test matrix.

<!-- End of the section written by \`redhanded install\`. -->
`;

/** From our heading to our closing comment, or else to the next heading of its rank or the end of the file. */
const sectionPattern =
  /(?<=^|\n|^\xef\xbb\xbf)## Bug audit skill[ \t]*(?=[\r\n]|$)[\s\S]*?(?:<!-- End of the section written by .{0,200}-->(?:\r?\n)?|(?=\r?\n##? )|$)/;

/** The section of AGENTS.md that points an agent with no skill support to the skills. */
export function agentsSection(site: Site, receipt: Receipt): Item {
  const existing = read(site, path);
  const text = existing ?? "";
  if (text.includes("\0")) throw new UsageError(`${path} is not UTF-8 text.`, "Save it as UTF-8, and run this again.");
  const match = sectionPattern.exec(text);
  const before = text.slice(0, match?.index);
  const after = match ? text.slice(match.index + match[0].length) : "";
  const lineBreak = /\r(\n|$)/.test(text) ? "\r\n" : "\n";
  const recorded = receipt.section;

  const adopt = (): void => {
    receipt.section = { gap: 0, madeFile: false, ...recorded, fingerprint: fingerprintOf(section) };
  };
  const put = (): void => {
    const gap = match || text === "" ? 0 : text.endsWith("\n") ? 1 : 2;
    write(site, path, before + lineBreak.repeat(gap) + section.replaceAll("\n", lineBreak) + after);
    if (match) adopt();
    else receipt.section = { gap, madeFile: existing === undefined, fingerprint: fingerprintOf(section) };
  };
  const take = (): void => {
    // Text that follows keeps a blank line before it.
    const spare = after === "" ? 2 : Number(/^\r?\n/.test(after));
    const rest = before.replace(new RegExp(`(\\r?\\n){${Math.min(recorded?.gap ?? 0, spare)}}$`), "") + after;
    if (match && rest === "" && recorded?.madeFile && !isLink(site, path)) remove(site, path);
    else if (match) write(site, path, rest);
    delete receipt.section;
  };
  // An editor may trim the file's last line break.
  const found = match?.[0].replace(/-->$/, "-->\n");
  return { path, state: stateOf(found, section, recorded?.fingerprint), adopt, put, take: recorded && take };
}
