import type { Claim } from "../../contract/finding.js";
import type { Span } from "./facts.js";
import type { Project } from "./project.js";
import type { Hit, Rule } from "./rule.js";

const mostLines = 6;
const longestLine = 300;
/** Its author has already told a checker that the line is meant. */
const waiver =
  /@ts-(expect-error|ignore)|\$Flow(FixMe|Expected)|#.{0,200}\b((type|pyright): ?ignore\b|pylint: ?disable)|\/\/ ?nolint\b/;

/** Undefined when the line is waived. */
export function claimOf(rule: Rule, hit: Hit, file: string, project: Project): Claim | undefined {
  const text = project.text(file);
  const { start, end } = quotedSpan(text, hit.at);
  const lineAbove = text.slice(lineStart(text, lineStart(text, start) - 1), lineStart(text, start));
  if (waiver.test(text.slice(start, end)) || (/^\s*(\/[/*]|#|\{\/\*)/.test(lineAbove) && waiver.test(lineAbove))) {
    return undefined;
  }
  const { title, what, why, fix, category = rule.category, severity = rule.severity, silent = rule.silent } = hit;
  return {
    file,
    startLine: project.lineOf(file, start),
    endLine: project.lineOf(file, end - 1),
    quote: text.slice(start, end),
    category,
    tags: rule.tags ?? [],
    severity,
    confidence: "high",
    title,
    what,
    why,
    fix,
    ...(hit.promise && { promise: promiseOf(hit.promise.file ?? file, hit.promise.start, project) }),
    source: `rule:${rule.id}`,
    silent,
  };
}

function promiseOf(file: string, offset: number, project: Project): Claim["promise"] {
  const text = project.text(file);
  const { start, end } = quotedSpan(text, { start: offset, end: offset + 1 });
  return { file, line: project.lineOf(file, start), quote: text.slice(start, end) };
}

/** The whole lines of a span without their outer blanks, cut short when they are many or long. */
function quotedSpan(text: string, span: Span): Span {
  // An error at the end of a file is shown on its last line of code.
  const from = Math.min(span.start, Math.max(0, text.trimEnd().length - 1));
  const start = from - lineStart(text, from) > longestLine ? from : lineStart(text, from);
  let end = lineEnd(text, from);
  for (let lines = 1; lines < mostLines && end < span.end && end < text.length; lines++) end = lineEnd(text, end + 1);
  const quote = text.slice(start, Math.min(end, from + mostLines * longestLine));
  return { start: start + quote.length - quote.trimStart().length, end: start + quote.trimEnd().length };
}

function lineStart(text: string, offset: number): number {
  return offset <= 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

function lineEnd(text: string, offset: number): number {
  const end = text.indexOf("\n", offset);
  return end < 0 ? text.length : end;
}
