import { categories, severities } from "../../contract/finding.js";
import type { AuditResult } from "../../contract/result.js";
import type { ReportOptions } from "../index.js";
import { categoryNames, caveatsOf, coverageOf, onShelf, outcomeNames, topPriority, verdictOf } from "../overview.js";
import { capitalize, forTerminal } from "../text.js";
import { findingRow } from "./finding.js";
import { type Html, html, inline, pairs } from "./markup.js";
import { dataBlock, pageOf } from "./page.js";
import { runView } from "./run.js";

const shortcuts: [string, string][] = [
  ["j k", "Next and previous finding; in the list, also the arrows, Home and End"],
  ["Enter", "Move into the finding, to scroll it"],
  ["Esc", "Back to the list; again, clear the filters"],
  ["/", "Search"],
  ["x", "Pick this finding, to fix several at once"],
  ["f", "Copy the command that fixes the picked findings, or this one"],
  ["r", "Copy the command that reruns its proof"],
  ["d", "Copy the command that dismisses it"],
  ["1 2 3", "Findings, map, run"],
  ["t", "Light or dark"],
];

/** One file that loads nothing. */
export function renderHtml(result: AuditResult, { readSource }: ReportOptions): string {
  const { repository, branch, commit, date } = result.run;
  const styles = ["theme.css", "layout.css", "content.css", "map.css"];
  const body = html`<header id="masthead">
    <div><h1><span class="brand">redhanded</span> ${repository}
    <small>${[branch, commit?.slice(0, 7), date.slice(0, 10)].filter(Boolean).join(" · ")}</small></h1>
    <p><strong>${verdictOf(result)}</strong> <span>${coverageOf(result.files)}.</span></p></div>
    <nav aria-label="Views"><a href="#findings">Findings</a><a href="#map">Map</a><a href="#run">Run</a>
    <button type="button" data-action="theme" aria-label="Switch between light and dark">◐</button>
    <button type="button" data-action="help" aria-label="Keyboard shortcuts">?</button></nav></header>
    ${caveats(result)}
    <noscript><p class="caveat">This report needs JavaScript. The Markdown report does not.</p></noscript>
    <main><section data-view="findings">${findingsView(result, readSource)}</section>
    <section data-view="map" hidden>${mapView(result)}</section>
    <section data-view="run" tabindex="0" hidden><div class="page">${runView(result)}</div></section></main>
    ${dialogs()}<output id="toast"></output>`;
  return pageOf({ title: `Bug report: ${repository}`, styles, scripts: ["findings.js", "map.js"], body });
}

function caveats(result: AuditResult): Html | false {
  const all = caveatsOf(result).map(({ headline, detail }) => html`<strong>${headline}</strong> ${inline(detail)} `);
  return all.length > 0 && html`<p class="caveat" role="note">${all}</p>`;
}

function findingsView({ findings }: AuditResult, readSource: ReportOptions["readSource"]): Html {
  const shelves = ["bugs", "possible", "design", "fixed", "dismissed"] as const;
  const ordered = [...new Set([...topPriority(findings), ...shelves.flatMap((shelf) => onShelf(findings, shelf))])];
  const files = [...new Set(findings.map(({ file }) => file))];
  const sources = new Map(files.map((file) => [file, readSource?.(file)?.trimEnd().split("\n")]));
  const shown = ["proven", "confirmed", "possible", "quarantined", "new", "security", "design", "fixed", "dismissed"];
  const applies = (name: string) =>
    findings.some(({ status, history, tags }) => status === name || history === name || tags.includes(name));
  return html`<div id="sidebar"><form id="filters" role="search">
    <input type="search" name="search" placeholder="Search findings" aria-label="Search findings" autocomplete="off">
    <div class="chips" role="group" aria-label="Severity">${severities.map(
      (severity) => html`<label><input type="checkbox" name="severity" value="${severity}">
      <span class="severity ${severity}">${capitalize(severity)}</span> <small></small></label>`,
    )}</div>
    <div class="choices"><select name="show" aria-label="Show"><option value="">All open</option>
    ${shown.filter(applies).map((name) => html`<option value="${name}">${capitalize(name)}</option>`)}</select>
    <select name="category" aria-label="Category"><option value="">All categories</option>
    ${categories.map((category) => html`<option value="${category}">${categoryNames[category]}</option>`)}</select>
    <output id="tally"></output></div>
    <button type="button" id="only-file" data-action="clear" hidden></button></form>
    <ol id="list" role="listbox" aria-label="Findings" tabindex="0"></ol><ol id="offstage" hidden>
    ${ordered.map((finding, index) => findingRow(finding, index, sources.get(finding.file)))}</ol>
    <p id="empty" hidden>${findings.length > 0 ? "No open finding matches." : "No findings."}
    ${findings.length > 0 && html`<button type="button" data-action="clear">Clear the filters</button>`}</p>
    <button type="button" id="more" data-action="more" hidden></button>
    <button type="button" id="tray" data-action="fix" hidden></button></div>
    <div id="reader" tabindex="0"><button type="button" id="back" data-action="back">← All findings</button>
    <article id="detail" class="page"></article></div>`;
}

function mapView({ files }: AuditResult): Html {
  const rows = files.map(({ file, lines, outcome, reason }) => [forTerminal(file), lines ?? 0, outcome, reason ?? ""]);
  return html`<div class="map-bar"><nav id="trail" aria-label="Folder"></nav><ul class="legend">
    ${severities.map((severity) => html`<li><i data-fill="${severity}"></i>${severity}</li>`)}
    ${Object.entries(outcomeNames).map(([outcome, name]) => html`<li><i data-fill="${outcome}"></i>${name}</li>`)}</ul></div>
    <div id="treemap"></div>
    <p id="caption">Area is lines of code. Choose a folder to zoom in, or a file to list its bugs.</p>
    ${dataBlock("files", { outcomeNames, severities, files: rows })}`;
}

function dialogs(): Html {
  return html`<dialog id="help" aria-label="Keyboard shortcuts"><form method="dialog"><h2>Keyboard</h2>
    ${pairs(shortcuts)}<button>Close</button></form></dialog>
    <dialog id="dismiss" aria-label="Dismiss"><form method="dialog"><h2>Why is this not a bug?</h2>
    <input name="why" aria-label="Reason" required autocomplete="off">
    <p>This page changes nothing. Run the command in the repository.</p><button>Copy dismiss command</button></form></dialog>`;
}
