import { categories, type Finding, severities } from "../../contract/finding.js";
import { groupBy } from "../../contract/lists.js";
import type { AuditResult } from "../../contract/result.js";
import { count } from "../../contract/words.js";
import { categoryNames, caveatsOf, factsOf, onShelf, othersOf, topPriority, verdictOf } from "../overview.js";
import { capitalize, figure, placeOf } from "../text.js";
import { harmOf } from "../wording.js";
import { cell, code, inline, literal } from "./escape.js";
import { fullEntry, headline, shortEntry } from "./finding.js";
import { bullets, collapsed, paragraphs, table } from "./layout.js";
import { methodology } from "./methodology.js";
import { staticAnalysis } from "./state.js";

/** Past this many, an entry loses its code, test and patch, so that the file still opens in a viewer. */
const fullEntries = 150;
/** From this many bugs, a reader needs to know where they cluster. */
const crowded = 20;

export function renderMarkdown(result: AuditResult): string {
  const { findings } = result;
  const bugs = onShelf(findings, "bugs");
  const design = onShelf(findings, "design");
  const possible = onShelf(findings, "possible");
  const top = topPriority(findings);
  const listed = [...new Set([...top, ...bugs, ...possible, ...design])];
  const inFull = new Set(listed.slice(0, fullEntries));
  const entries = (section: string | number, list: Finding[]) =>
    list
      .map((finding, index) => (inFull.has(finding) ? fullEntry : shortEntry)(`${section}.${index + 1}`, finding))
      .join("\n\n");
  const others = othersOf(result);

  return `${paragraphs(
    "# Bug Report",
    ...caveatsOf(result).map(({ headline, detail }) => `> **${headline}** ${inline(detail)}`),
    bullets(factsOf(result).map(([label, value]) => `**${label}:** ${literal(value)}`)),
    "## Summary",
    `**${verdictOf(result)}**${others && ` Listed apart: ${others}.`}`,
    severityTable(bugs),
    bugs.length >= crowded && hotSpots(bugs),
    listed.length > fullEntries &&
      `The worst ${fullEntries} findings are given in full. For the code, test and patch of another, run \`redhanded show <id>\`, or browse them all with \`--format html\`.`,
    "## Top Priority Issues",
    top.map((finding, index) => priority(finding, index, bugs)).join("\n") || "None.",
    ...categories.flatMap((category, index) => [
      `## ${index + 1}. ${categoryNames[category]}`,
      entries(index + 1, inCategory(bugs, category)) || "No issues found in this category.",
    ]),
    design.length > 0 &&
      paragraphs("## Design Findings", "These are for a person to weigh, and are never fixed.", entries("D", design)),
    "## Possible Issues / Needs Verification",
    entries("P", possible) || "None.",
    fixed(onShelf(findings, "fixed")),
    gone(result.gone),
    "## Dismissed Findings",
    dismissed(onShelf(findings, "dismissed")),
    "## Static Analysis Output",
    staticAnalysis(result.checks, { diagnostics: 20, output: 2000, checks: 40 }),
    "## Methodology & Limitations",
    methodology(result),
  )}\n`;
}

function inCategory(bugs: Finding[], category: Finding["category"]): Finding[] {
  return bugs.filter((bug) => bug.category === category);
}

function severityRow(name: string, bugs: Finding[]): string[] {
  const counts = severities.map((severity) => bugs.filter((bug) => bug.severity === severity).length);
  return [name, ...[...counts, bugs.length].map(figure)];
}

function severityTable(bugs: Finding[]): string {
  const rows = categories.map((category) => severityRow(categoryNames[category], inCategory(bugs, category)));
  return table(["Category", ...severities.map(capitalize), "Total"], [...rows, severityRow("**Total**", bugs)]);
}

function hotSpots(bugs: Finding[]): string {
  const files = [...groupBy(bugs, (bug) => bug.file)].sort(([, a], [, b]) => b.length - a.length).slice(0, 10);
  const rows = files.map(([file, found]) => severityRow(cell(code(file)), found));
  return table(["Files with the most bugs", ...severities.map(capitalize), "Total"], rows);
}

function priority(finding: Finding, index: number, bugs: Finding[]): string {
  const entry = `${categories.indexOf(finding.category) + 1}.${inCategory(bugs, finding.category).indexOf(finding) + 1}`;
  return `${index + 1}. ${headline(finding)} (${[finding.status, ...harmOf(finding)].join(", ")}; see ${entry})`;
}

function mention(finding: AuditResult["gone"][number]): string {
  return `${code(finding.id)} ${inline(finding.title)} - ${literal(placeOf(finding))}`;
}

function fixed(findings: Finding[]): string | false {
  const line = (finding: Finding) => mention(finding) + (finding.fixBranch ? `, on ${code(finding.fixBranch)}` : "");
  return findings.length > 0 && paragraphs("## Fixed", bullets(findings.map(line)));
}

function gone(findings: AuditResult["gone"]): string | false {
  return (
    findings.length > 0 &&
    paragraphs(
      "## Gone Since the Last Audit",
      "Their files were reviewed again, and these were no longer found.",
      collapsed(count(findings.length, "finding"), bullets(findings.map(mention))),
    )
  );
}

function dismissed(findings: Finding[]): string {
  if (findings.length === 0) return "None.";
  const line = (finding: Finding) => `${mention(finding)}. **Reason:** ${inline(finding.reason ?? "none recorded")}`;
  return collapsed(`${count(findings.length, "finding")}, with reasons`, bullets(findings.map(line)));
}
