import hljs from "highlight.js/lib/common";
import type { Finding } from "../../contract/finding.js";
import { count } from "../../contract/words.js";
import { dedent, forTerminal, shorten } from "../text.js";
import { extensionOf } from "../wording.js";
import { type Html, html } from "./markup.js";

const contextLines = 4;
/** Highlighted and thrown away, so that an excerpt that starts inside a comment or a string is coloured as one. */
const runUpLines = 30;
const longestLine = 500;
/** Of one excerpt or test. The rest are counted. */
const mostLines = 300;

/** The finding's lines among their neighbours, or its quote alone when `source` no longer holds it there. */
export function excerpt({ file, startLine, endLine, quote }: Finding, source: string[] | undefined): Html {
  const opening = quote.trim().split("\n")[0]?.trim() ?? "";
  if (!source?.slice(startLine - 1, endLine).some((line) => line.includes(opening))) {
    return listing(dedent(quote).trimEnd().split("\n"), file, startLine, () => "cited");
  }
  const first = Math.max(1, startLine - contextLines);
  const runUp = Math.min(first - 1, runUpLines);
  const lines = source.slice(first - 1 - runUp, endLine + contextLines);
  return listing(lines, file, first, (line) => (line >= startLine && line <= endLine ? "cited" : ""), runUp);
}

export function sourceListing(source: string, file: string): Html {
  return listing(source.trimEnd().split("\n"), file, 1, () => "");
}

export function diffListing(diff: string): Html {
  let inHunk = false;
  const lines = diff.trimEnd().split("\n");
  const rows = lines.map((line, index) => {
    const opensFile =
      line.startsWith("--- ") && lines[index + 1]?.startsWith("+++ ") && lines[index + 2]?.startsWith("@@");
    if (opensFile || /^(?:diff |Index: )/.test(line)) inHunk = false;
    if (line.startsWith("@@")) inHunk = true;
    const kind = !inHunk || line.startsWith("@@") ? "meta" : { "+": "added", "-": "removed" }[line.charAt(0)];
    return html`<span class="line ${kind}">${line}</span>`;
  });
  return html`<pre class="code" tabindex="0"><code>${rows}</code></pre>`;
}

function listing(lines: string[], file: string, first: number, classOf: (line: number) => string, runUp = 0): Html {
  const more = lines.length - runUp - mostLines;
  const rows = highlight(lines.slice(0, runUp + mostLines), file)
    .slice(runUp)
    .map(
      (line, index) => html`<span class="line ${classOf(first + index)}" data-line="${first + index}">${line}</span>`,
    );
  if (more > 0) rows.push(html`<span class="line meta">and ${count(more, "more line")}</span>`);
  return html`<pre class="code" tabindex="0"><code>${rows}</code></pre>`;
}

/** Each line comes back whole: a span that crosses lines is closed and opened again. */
function highlight(lines: string[], file: string): Html[] {
  const text = lines.map((line) => shorten(forTerminal(line.replace(/\r$/, "")), longestLine)).join("\n");
  const language = hljs.getLanguage(extensionOf(file)) ? extensionOf(file) : "plaintext";
  const open: string[] = [];
  return hljs
    .highlight(text, { language, ignoreIllegals: true })
    .value.split("\n")
    .map((line) => {
      const reopened = open.join("");
      for (const [tag] of line.matchAll(/<\/?span[^>]*>/g)) {
        if (tag === "</span>") open.pop();
        else open.push(tag);
      }
      return { markup: reopened + line + "</span>".repeat(open.length) };
    });
}
