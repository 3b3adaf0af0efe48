import type { AuditResult, CheckRun } from "../../contract/result.js";
import { count } from "../../contract/words.js";
import { checkOutcomeNames, conditionsOf, factsOf, leftOut } from "../overview.js";
import { capitalize, placeOf } from "../text.js";
import { statusMeanings } from "../wording.js";
import { type Html, html, inline, pairs } from "./markup.js";

const longestList = 200;

/** What ran, and what was left out. */
export function runView(result: AuditResult): Html {
  const { run, checks, gone, rejected } = result;
  const reasons = leftOut(result.files);
  const groups = reasons.slice(0, longestList).map(
    ({ outcome, reason, files }) =>
      html`<details><summary>${capitalize(outcome)}, ${count(files.length, "file")} <small>${reason}</small></summary>
      ${list(files, (file) => html`<code>${file}</code>`)}</details>`,
  );
  return html`<h2>This run</h2>${pairs([...factsOf(result), ...conditionsOf(result)])}
    ${run.method.length > 0 && html`<h3>What ran</h3>${list(run.method, inline)}`}
    ${run.limitations.length > 0 && html`<h3>Limitations</h3>${list(run.limitations, inline)}`}
    ${groups.length > 0 && html`<h3>Files that no model read</h3>${groups}`}
    ${reasons.length > longestList && html`<p>The map shows the files of ${count(reasons.length - longestList, "other reason")}.</p>`}
    <h3>Static analysis</h3>${checks.length > 0 ? checks.map(check) : html`<p>No static checks ran.</p>`}
    ${
      gone.length > 0 &&
      html`<h3>Gone since the last audit</h3>
      ${list(gone, (finding) => html`${inline(finding.title)} <small>${placeOf(finding)}</small>`)}`
    }
    ${
      rejected.length > 0 &&
      html`<h3>Model claims that redhanded rejected</h3>
      ${list(rejected, ({ title, file, reason }) => html`${inline(title ?? "An answer")}: ${inline(reason)} <small>${file}</small>`)}`
    }
    <h3>What a status means</h3>
    ${pairs(Object.entries(statusMeanings).map(([status, meaning]) => [capitalize(status), inline(meaning)]))}`;
}

function check({ tool, dir, command, outcome, reason, diagnostics, output }: CheckRun): Html {
  return html`<details><summary>${tool}${dir !== "." && ` in ${dir}`}: ${checkOutcomeNames[outcome]}
    <small>${reason}</small></summary>${command && html`<p><code>${command}</code></p>`}
    ${list(diagnostics, ({ file, line, code, message }) => html`<code>${file}:${line}</code> ${code} ${inline(message)}`)}
    ${output && html`<pre class="output" tabindex="0">${output}</pre>`}</details>`;
}

function list<T>(items: T[], render: (item: T) => Html): Html {
  return html`<ul>${items.slice(0, longestList).map((item) => html`<li>${render(item)}</li>`)}
    ${items.length > longestList && html`<li>and ${count(items.length - longestList, "other")}</li>`}</ul>`;
}
