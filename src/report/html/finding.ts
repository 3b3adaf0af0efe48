import { type Finding, isDesign, isUpheld, type Proof } from "../../contract/finding.js";
import { shelfOf } from "../overview.js";
import { capitalize, placeOf, unquoted } from "../text.js";
import { patchLabel, promisePlace, traitsOf } from "../wording.js";
import { diffListing, excerpt, sourceListing } from "./code.js";
import { type Html, html, inline, pairs, prose } from "./markup.js";

/** A line of the list. Its detail waits in a `noscript`, which a browser keeps as raw text, so one is parsed at a time. */
export function findingRow(finding: Finding, index: number, source: string[] | undefined): Html {
  const { id, file, severity, category, status, history, tags } = finding;
  return html`<li role="option" id="row-${index}" aria-selected="false" data-id="${id}" data-file="${file}"
    data-severity="${severity}" data-category="${category}" data-status="${status}" data-shelf="${shelfOf(finding)}"
    data-traits="${[history, ...tags].join(" ")}" data-text="${searchText(finding)}">
    <span class="title">${inline(finding.title)}</span>
    <span class="meta"><span class="severity ${severity}">${capitalize(severity)}</span>
    <span class="place"><bdi>${placeOf(finding)}</bdi></span>
    <span class="status ${status}">${isDesign(finding) && isUpheld(finding) ? "design" : status}</span></span>
    <noscript>${detail(finding, source)}</noscript></li>`;
}

function searchText(finding: Finding): string {
  const { id, severity, category, confidence, title, quote, what, why, against, fix, reason, example, promise } =
    finding;
  const others = (finding.alsoAt ?? []).flatMap((other) => [placeOf(other), other.title]);
  const traits = [id, severity, category, `${confidence} confidence`, placeOf(finding), ...traitsOf(finding)];
  const story = [title, quote, what, why, against, fix, reason, promise?.quote, promise && promisePlace(promise)];
  return [...traits, ...story, ...Object.values(example ?? {}), ...others].join(" ").replaceAll("`", "").toLowerCase();
}

function detail(finding: Finding, source: string[] | undefined): Html {
  const { severity, status, promise, example, against, alsoAt = [], proof, patch, reason } = finding;
  const traits = [finding.category, `${finding.confidence} confidence`, ...traitsOf(finding).slice(1)];
  return html`<header>
    <p class="traits"><span class="severity ${severity}">${capitalize(severity)}</span>
    <span class="status ${status}">${status}</span> <span>${traits.join(" · ")}</span></p>
    <h2>${inline(finding.title)}</h2></header>
    <figure><figcaption><span>${placeOf(finding)}</span><span class="id">${finding.id}</span></figcaption>
    ${excerpt(finding, source)}</figure>
    <div class="story">${pairs([
      ["What", prose(finding.what)],
      ["Why it's a bug", prose(finding.why)],
      [
        "Promise broken",
        promise &&
          html`<blockquote>${promise.file ? html`<samp>${promise.quote.trim()}</samp>` : inline(promise.quote)}
          <cite>${promisePlace(promise) ?? "not from a file"}</cite></blockquote>`,
      ],
      [
        "Example",
        example &&
          pairs([
            ["Input", html`<samp>${unquoted(example.input)}</samp>`],
            ["Expected", inline(example.expected)],
            ["Actual", inline(example.actual)],
          ]),
      ],
      ["Evidence against", against && prose(against)],
      [
        "The same fix cures",
        alsoAt.length > 0 && alsoAt.map((other) => html`<p><code>${placeOf(other)}</code> ${inline(other.title)}</p>`),
      ],
      ["Suggested fix", prose(finding.fix)],
      [`Why ${status}`, reason && prose(reason)],
    ])}</div>
    ${proof && proofOf(proof)}
    ${patch && html`<h3>Patch <small>${patchLabel(patch, finding)}</small></h3><figure>${diffListing(patch.diff)}</figure>`}
    ${actions(finding)}`;
}

function proofOf({ test, expectation, expected, actual, red, green, reached }: Proof): Html {
  return html`<h3>Proof <small>${test.failing}</small></h3>
    ${pairs([
      ["Expected", expected !== undefined && html`<code>${expected}</code>`],
      ["Actual", actual !== undefined && html`<code>${actual}</code>`],
      ["Promised by", inline(expectation)],
      ["Coverage", reached === "yes" && "The test ran the quoted code."],
    ])}
    <div class="runs">
    <figure class="red"><figcaption>✕ Before the patch</figcaption><pre class="output" tabindex="0">${red}</pre></figure>
    <figure class="green"><figcaption>✓ After the patch</figcaption><pre class="output" tabindex="0">${green}</pre></figure>
    </div>
    <details><summary>The test <small>${test.path}, run with ${test.runner}</small></summary>
    <figure>${sourceListing(test.source, test.path)}</figure></details>`;
}

function actions(finding: Finding): Html | false {
  const shelf = shelfOf(finding);
  if (shelf === "dismissed" || shelf === "fixed") return false;
  const button = (action: string, label: string, key: string) =>
    html`<button type="button" data-action="${action}">${label} <kbd>${key}</kbd></button>`;
  return html`<footer>
    ${shelf === "bugs" && [button("fix", "Copy fix command", "f"), button("pick", "Pick", "x")]}
    ${finding.proof && button("reproduce", "Copy reproduce command", "r")}
    ${button("dismiss", "Dismiss…", "d")}</footer>`;
}
