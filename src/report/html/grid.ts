import { groupBy } from "../../contract/lists.js";
import { count } from "../../contract/words.js";
import { figure } from "../text.js";
import { html } from "./markup.js";
import { dataBlock, pageOf } from "./page.js";

export interface GridCell {
  host: string;
  scenario: string;
  status: "pass" | "fail" | "partial" | "skipped" | "notrun";
  cluster?: string;
  reason?: string;
  retry?: string;
  failures?: { test: string; error: string }[];
  /** Names of files in `images/`, beside the page. */
  shots?: { before: string; after: string; diff?: string; change?: { changed: number; concentration: number } }[];
}

export interface Grid {
  name: string;
  date: string;
  /** Why the red cells have no clusters. */
  stop?: string;
  limitations: string[];
  clusters: { id: string; class: string; signature: string; reason: string; leads?: string[] }[];
  cells: GridCell[];
}

/** Each has a mark as well as a colour. */
const kinds = {
  regression: ["✕", "regression"],
  drift: ["≈", "drift"],
  "under-dev": ["…", "under-dev"],
  flake: ["↻", "flake"],
  red: ["✕", "red, not triaged"],
  notrun: ["?", "not run"],
  skipped: ["–", "skipped"],
  pass: ["", "green"],
};

/** A host by scenario grid, with its clusters and each red cell's errors and images. */
export function renderGrid({ name, date, stop, limitations, clusters, cells }: Grid): string {
  const classOf = new Map(clusters.map((cluster) => [cluster.id, cluster.class]));
  const isRed = ({ status }: GridCell): boolean => status === "fail" || status === "partial";
  const kindOf = (cell: GridCell): string => (isRed(cell) ? (classOf.get(cell.cluster ?? "") ?? "red") : cell.status);
  const byKind = groupBy(cells, kindOf);
  const data = {
    kinds,
    clusters: clusters.map(({ id, class: kind, signature, reason, leads }) => ({ id, kind, signature, reason, leads })),
    cells,
    cellKinds: cells.map(kindOf),
  };
  const verdict = `${figure(cells.filter(isRed).length)} of ${count(cells.length, "cell")} red`;
  const body = html`<header id="masthead"><div><h1><span class="brand">redhanded</span> ${name} <small>${date.slice(0, 10)}</small></h1>
    <p><strong>${verdict}${clusters.length > 0 && `, in ${count(clusters.length, "cluster")}`}.</strong></p></div>
    <ul id="legend">${Object.entries(kinds).map(
      ([kind, [mark, label]]) =>
        byKind.has(kind) &&
        html`<li><i data-kind="${kind}">${mark}</i>${label} <small>${figure(byKind.get(kind)?.length ?? 0)}</small></li>`,
    )}</ul></header>
    ${stop && html`<p class="stop" role="alert"><strong>Stopped.</strong> ${stop}</p>`}
    <noscript><p class="stop">This page needs JavaScript. The ledger beside it holds the same facts.</p></noscript>
    <main><nav aria-label="Clusters"><div id="clusters"></div>
    ${limitations.length > 0 && html`<h2>Limits of this triage</h2><ul>${limitations.map((text) => html`<li>${text}</li>`)}</ul>`}</nav>
    <section aria-label="Matrix"><form id="filters" role="search">
    <input type="search" name="search" placeholder="Filter hosts or scenarios" aria-label="Filter hosts or scenarios" autocomplete="off">
    <label><input type="checkbox" name="trouble"> Hide all-green rows and columns</label>
    <label><input type="checkbox" name="compact"> Overview</label><output id="tally"></output></form>
    <div id="grid" tabindex="0" aria-label="Cells. The arrow keys move, and n goes to the next red one."></div></section>
    <aside id="detail" aria-live="polite"></aside></main>
    <dialog id="zoom" aria-label="Image"><form method="dialog"><span></span><button>Close</button></form><img alt=""></dialog>
    ${dataBlock("data", data)}`;
  return pageOf({
    title: `Matrix: ${name}`,
    styles: ["theme.css", "grid.css"],
    scripts: ["grid.js"],
    body,
    hasImages: true,
  });
}
