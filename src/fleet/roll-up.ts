import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { type Finding, severities } from "../contract/finding.js";
import { groupBy, sortByWeights } from "../contract/lists.js";
import { html, inline } from "../report/html/markup.js";
import { cell, code, literal } from "../report/markdown/escape.js";
import { paragraphs, table } from "../report/markdown/layout.js";
import { onShelf, spendOf, topPriority } from "../report/overview.js";
import { capitalize, placeOf } from "../report/text.js";
import { nameOf } from "./repos.js";
import { fleetVerdict } from "./summary.js";
import type { FleetResult, RepoResult } from "./types.js";

const worstShown = 25;
const repoHead = ["Repository", "Status", ...severities.map(capitalize), "Notes"];
const bugHead = ["Severity", "Bug", "Repository", "Where", "Status"];
const partialCaveat = "This audit is partial: what was not checked is not the same as clean.";

export interface Row {
  result: RepoResult;
  /** Of its reports, beside the roll-up. */
  folder?: string;
  notes: string[];
}

export function renderRollUpMarkdown(result: FleetResult, rows: Row[]): string {
  const link = ({ result: { repo }, folder }: Row): string =>
    folder ? `[${cell(code(repo))}](${encodeURIComponent(folder)}/BUG_REPORT.md)` : cell(code(repo));
  const bugs = worstBugs(rows).map(({ row, bug }) => [
    capitalize(bug.severity),
    cell(bug.title),
    link(row),
    cell(code(placeOf(bug))),
    bug.status,
  ]);
  const repos = worstFirst(rows).map((row) => [link(row), row.result.status, ...countsOf(row), cell(notesOf(row))]);
  return `${paragraphs(
    "# Fleet Report",
    result.status === "partial" && `> ${partialCaveat}`,
    `**${fleetVerdict(result)}** ${literal(spendOf(result))}.`,
    bugs.length > 0 && paragraphs("## Fix first", table(bugHead, bugs)),
    "## Repositories",
    table(repoHead, repos),
  )}\n`;
}

/** One file that loads nothing and runs no script. */
export function renderRollUpHtml(result: FleetResult, rows: Row[]): string {
  const style = ["../report/html/page/theme.css", "./roll-up.css"]
    .map((path) => readFileSync(new URL(path, import.meta.url), "utf8").replaceAll("\r\n", "\n"))
    .join("\n");
  const policy = `default-src 'none'; style-src 'sha256-${createHash("sha256").update(style).digest("base64")}'`;
  const pageOf = ({ folder = "" }: Row): string => `${encodeURIComponent(folder)}/BUG_REPORT.html`;
  const head = (names: string[]) =>
    html`<thead><tr>${names.map((name) => html`<th scope="col">${name}</th>`)}</tr></thead>`;
  const bugs = worstBugs(rows).map(
    ({ row, bug }) => html`<tr><td><span class="severity ${bug.severity}">${capitalize(bug.severity)}</span></td>
    <td><a href="${pageOf(row)}#${encodeURIComponent(bug.id)}">${inline(bug.title)}</a></td><td>${row.folder}</td>
    <td><code>${placeOf(bug)}</code></td><td><span class="status ${bug.status}">${bug.status}</span></td></tr>`,
  );
  const repos = worstFirst(rows).map((row) => {
    const { repo, status } = row.result;
    const name = row.folder ? html`<a href="${pageOf(row)}">${row.folder}</a>` : nameOf(repo);
    const counts = severities.map((level, index) => {
      const amount = countsOf(row)[index];
      return html`<td class="count ${Number(amount) > 0 ? level : "none"}" data-of="${level}">${amount}</td>`;
    });
    return html`<tr><td>${name} <small>${repo}</small></td><td><span class="status ${status}">${status}</span></td>
    ${counts}<td>${inline(notesOf(row))}</td></tr>`;
  });
  return html`<!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Fleet report</title><style>${{ markup: style }}</style></head>
    <body><main><h1>Fleet report</h1>
    <p><strong>${fleetVerdict(result)}</strong> <small>${spendOf(result)}.</small></p>
    ${result.status === "partial" && html`<p role="note">${partialCaveat}</p>`}
    ${bugs.length > 0 && html`<h2>Fix first</h2><table id="bugs">${head(bugHead)}${bugs}</table>`}
    <h2>Repositories</h2><table id="repos">${head(repoHead)}${repos}</table></main></body></html>
    `.markup;
}

/** By severity; within one, each repository's first before any repository's second. */
function worstBugs(rows: Row[]): { row: Row; bug: Finding }[] {
  const all = rows.flatMap((row) => {
    const levels = groupBy(topPriority(row.result.findings), ({ severity }) => severity).values();
    return [...levels].flatMap((bugs) => bugs.map((bug, place) => ({ row, bug, place })));
  });
  return sortByWeights(all, ({ bug, place }) => [severities.indexOf(bug.severity), place]).slice(0, worstShown);
}

/** Repositories with no report come first, so that they are not overlooked. */
function worstFirst(rows: Row[]): Row[] {
  return sortByWeights(rows, (row) => [Number(row.folder !== undefined), ...bySeverity(row).map((amount) => -amount)]);
}

function bySeverity({ result }: Row): number[] {
  const bugs = onShelf(result.findings, "bugs");
  return severities.map((level) => bugs.filter(({ severity }) => severity === level).length);
}

function countsOf(row: Row): string[] {
  return bySeverity(row).map((amount) => (row.folder ? String(amount) : "–"));
}

function notesOf({ result, notes }: Row): string {
  return [...notes, result.reason].filter(Boolean).join(" ");
}
