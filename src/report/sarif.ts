import { gzipSync } from "node:zlib";
import { type Category, categories, type Finding, type Place, type Severity, severities } from "../contract/finding.js";
import type { AuditResult } from "../contract/result.js";
import { count } from "../contract/words.js";
import { fence, field, inline } from "./markdown/escape.js";
import { paragraphs } from "./markdown/layout.js";
import { caveatsOf, coverageOf, onShelf, shelfOf } from "./overview.js";
import { capitalize, forTerminal, oneLine, shorten } from "./text.js";
import { patchLabel } from "./wording.js";

/** GitHub keeps 5,000 results of a run and 100 locations of a result, and refuses a file of over 10 MB gzipped. */
const limits = { results: 5000, related: 100, field: 1500, gzipped: 10_000_000 };

const levels: Record<Severity, string> = { critical: "error", high: "error", medium: "warning", low: "note" };
/** The middle of each of GitHub's bands. */
const securityScores: Record<Severity, string> = { critical: "9.5", high: "8.0", medium: "5.5", low: "2.0" };

const descriptions: Record<Category, [short: string, full: string]> = {
  logical: ["Logical bug", "The code branches or loops in a way that its names, comments or neighbours contradict."],
  typo: ["Typo", "A string, key or name is spelled differently from the one that it must match."],
  formula: ["Formula error", "The code runs, and calculates the wrong number."],
  inconsistency: ["Inconsistency", "The code disagrees with another place that should say or do the same."],
  runtime: ["Runtime error", "The code can throw, hang or act unsafely on input that it will really get."],
  compile: ["Compile error", "The code would not parse or pass its type checker."],
};

/** GitHub reads a security score from the rule, never the result, so each severity needs a rule of its own. */
const rules = [
  ...categories.map((category) => rule(category, ...descriptions[category], { tags: ["correctness"] })),
  rule("design", "Design finding", "The design invites bugs, for a person to weigh.", { tags: ["maintainability"] }),
  ...severities.map((severity) =>
    rule(`security-${severity}`, `${capitalize(severity)} security bug`, "The code can be made to act unsafely.", {
      tags: ["security"],
      "security-severity": securityScores[severity],
    }),
  ),
];

/** Dismissed and fixed findings are left out: GitHub ignores `suppressions`, and would open an alert for each. */
export function renderSarif(result: AuditResult): string {
  const open = (["bugs", "possible", "design"] as const).flatMap((shelf) => onShelf(result.findings, shelf));
  let results = open.slice(0, limits.results).map(resultOf);
  for (;;) {
    const log = logOf(result, results, open.length - results.length);
    const size = log.length > limits.gzipped / 4 ? gzipSync(log).length : 0;
    if (size <= limits.gzipped || results.length === 0) return log;
    results = results.slice(0, Math.floor((0.95 * results.length * limits.gzipped) / size));
  }
}

function logOf(result: AuditResult, results: object[], leftOut: number): string {
  const warnings = caveatsOf(result).map(({ headline, detail }) => `${headline} ${detail}`);
  if (leftOut > 0) warnings.push(`${count(leftOut, "lesser finding")} left out.`);
  const run = {
    tool: { driver: { name: "redhanded", semanticVersion: result.run.version, rules } },
    invocations: [
      {
        executionSuccessful: result.status === "complete",
        toolExecutionNotifications: [
          ...warnings.map((text) => ({ level: "warning", message: message(text) })),
          ...result.run.limitations.map((text) => ({ level: "note", message: message(text) })),
        ],
      },
    ],
    results,
    properties: { status: result.status, scope: oneLine(result.run.scope), coverage: coverageOf(result.files) },
  };
  const log = { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
  return `${JSON.stringify(log, null, 2)}\n`;
}

function rule(id: string, short: string, full: string, properties: object) {
  const help = `${full} Run \`redhanded show <id>\` for the evidence, or \`redhanded dismiss <id> --why <reason>\` if it is not a bug.`;
  return {
    id,
    shortDescription: { text: short },
    fullDescription: { text: full },
    help: { text: help, markdown: help },
    properties,
  };
}

function ruleIdOf(finding: Finding): string {
  if (shelfOf(finding) === "design") return "design";
  // A security score overrides the level, and an unverified finding should not block a merge.
  const scored = finding.tags.includes("security") && shelfOf(finding) === "bugs";
  return scored ? `security-${finding.severity}` : finding.category;
}

function resultOf(finding: Finding) {
  const { id, status, severity, confidence, category, promise, history } = finding;
  const ruleId = ruleIdOf(finding);
  const related = (finding.alsoAt ?? []).map((other) => ({ ...location(other), message: message(other.title) }));
  if (promise?.file) {
    const place = { file: promise.file, startLine: promise.line ?? 1, endLine: promise.line ?? 1 };
    related.unshift({ ...location(place), message: message(`The promise that it breaks: ${promise.quote}`) });
  }
  return {
    ruleId,
    ruleIndex: rules.findIndex((candidate) => candidate.id === ruleId),
    level: shelfOf(finding) === "bugs" ? levels[severity] : "note",
    message: explain(finding),
    locations: [location(finding, finding.quote)],
    relatedLocations: related.slice(0, limits.related).map((place, index) => ({ id: index + 1, ...place })),
    // GitHub matches alerts by the first. The id outlives edits nearby, which a hash of the lines would not.
    partialFingerprints: { primaryLocationLineHash: `${id}:1`, "redhanded/v1": id },
    baselineState: history && (history === "new" ? "new" : "unchanged"),
    properties: { id, status, severity, confidence, category, tags: [...new Set(finding.tags.map(oneLine))] },
  };
}

function explain(finding: Finding) {
  const { id, title, status, severity, confidence, proof, patch } = finding;
  const parts = Object.entries({
    What: finding.what,
    "Why it's a bug": finding.why,
    "Evidence against": finding.against,
    "Suggested fix": finding.fix,
    Proof: proof && `A test fails on this code and passes with the patch. Run \`redhanded reproduce ${id}\`.`,
    Finding: `\`${id}\`, ${status}, ${severity} severity, ${confidence} confidence`,
  }).flatMap(([label, text]) => (text ? [{ label, text: shorten(text, limits.field) }] : []));
  const heading = shorten(oneLine(title), limits.field) || "Untitled finding";
  const diff = patch && patch.diff.length <= limits.field && patch;
  return {
    text: [heading, ...parts.map(({ label, text }) => `${label}: ${forTerminal(text)}`)].map(plain).join("\n\n"),
    markdown: withoutPlaceholders(
      paragraphs(
        inline(heading),
        ...parts.map(({ label, text }) => field(label, text)),
        diff && `**Patch** (${patchLabel(diff, finding)}):\n\n${fence(diff.diff, "diff")}`,
      ),
    ),
  };
}

function message(text: string) {
  return { text: plain(shorten(oneLine(text), limits.field)) || "No description" };
}

/** Even SARIF's plain text has links, written `[text](target)`. */
function plain(text: string): string {
  return withoutPlaceholders(text.includes("](") ? text.replace(/[\\[\]]/g, "\\$&") : text);
}

/** In any message `{0}` stands for an argument, so a brace is written twice. */
function withoutPlaceholders(text: string): string {
  return text.replace(/[{}]/g, "$&$&");
}

function location({ file, startLine, endLine }: Place, quote?: string) {
  // The round trip through UTF-8 mends a lone surrogate, on which `encodeURIComponent` would throw.
  const uri = Buffer.from(file).toString().split("/").map(encodeURIComponent).join("/");
  const region = {
    startLine: Math.max(1, startLine),
    endLine: Math.max(1, startLine, endLine),
    snippet: quote ? { text: shorten(forTerminal(quote), limits.field) } : undefined,
  };
  return { physicalLocation: { artifactLocation: { uri, uriBaseId: "%SRCROOT%" }, region } };
}
