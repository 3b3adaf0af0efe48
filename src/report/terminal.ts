import type { Finding } from "../contract/finding.js";
import type { AuditResult } from "../contract/result.js";
import { caveatsOf, coverageOf, othersOf, spendOf, topPriority, verdictOf } from "./overview.js";
import { maskFinding, maskResult } from "./secrets.js";
import { capitalize, dedent, forTerminal, oneLine, placeOf, shorten } from "./text.js";
import { patchLabel, promisePlace, traitsOf } from "./wording.js";

/** The short summary after a run. No line holds a secret, a line break or a control character. */
export function summaryLines(unmasked: AuditResult): string[] {
  const result = maskResult(unmasked);
  const others = othersOf(result);
  const top = topPriority(result.findings).slice(0, 5);
  const idleChecks = result.checks.filter(({ outcome }) => outcome !== "passed" && outcome !== "found");
  const idleTools = [...new Set(idleChecks.map(({ tool }) => tool))].join(", ");
  return [
    ...caveatsOf(result).map(({ headline, detail }) => oneLine(`${headline} ${detail}`)),
    `${result.status === "complete" && !result.plan ? "Audit complete. " : ""}${verdictOf(result)}`,
    ...(others ? [`Also: ${others}.`] : []),
    ...(top.length > 0 ? ["", ...top.flatMap(summarize)] : []),
    "",
    `Files:  ${coverageOf(result.files)}`,
    ...(idleTools ? [`Checks: no result from ${oneLine(idleTools)}`] : []),
    `Spend:  ${spendOf(result)}`,
    ...(result.report ? [`Report: ${oneLine(result.report)}`] : []),
    ...(top[0] ? [`Next:   redhanded show ${oneLine(top[0].id)}`] : []),
  ];
}

/** All of one finding, as safe as `summaryLines`. */
export function findingLines(unmasked: Finding): string[] {
  const finding = maskFinding(unmasked);
  const { id, promise, example, proof, patch, alsoAt } = finding;
  const place = promise && promisePlace(promise);
  return [
    oneLine(`[${capitalize(finding.severity)}] ${finding.title}`),
    oneLine(placeOf(finding)),
    oneLine([id, finding.category, ...traitsOf(finding), `${finding.confidence} confidence`].join(" · ")),
    "",
    ...numbered(finding),
    ...section("What", finding.what),
    ...section("Why it's a bug", finding.why),
    ...section(`Promise broken${place ? ` (${place})` : ""}`, promise?.quote),
    ...section(
      "Example",
      example && values({ Input: example.input, Expected: example.expected, Actual: example.actual }),
    ),
    ...section("Evidence against", finding.against),
    ...section("The same fix cures", alsoAt?.map((other) => `${placeOf(other)}: ${other.title}`).join("\n")),
    ...section("Suggested fix", finding.fix),
    ...section(`Why ${finding.status}`, finding.reason),
    ...(proof
      ? [
          ...section(
            "Proof",
            values({
              Test: proof.test.failing,
              Expected: proof.expected,
              Actual: proof.actual,
              Source: proof.expectation,
              Rerun: `redhanded reproduce ${id}`,
            }),
          ),
          ...section(`Test (${proof.test.path}, ${proof.test.runner})`, proof.test.source),
          ...section("Before the patch", proof.red),
          ...section("After the patch", proof.green),
        ]
      : []),
    ...(patch ? section(`Patch (${patchLabel(patch, finding)})`, patch.diff) : []),
  ];
}

function summarize(finding: Finding): string[] {
  return [
    `  ${finding.severity.padEnd(8)}  ${shorten(oneLine(finding.title), 100)}`,
    `  ${"".padEnd(8)}  ${oneLine(`${placeOf(finding)} · ${finding.status} · ${finding.id}`)}`,
  ];
}

function numbered({ quote, startLine }: Finding): string[] {
  const lines = dedent(forTerminal(quote)).trimEnd().split("\n");
  const width = `${startLine + lines.length - 1}`.length;
  return lines.map((line, index) => `  ${`${startLine + index}`.padStart(width)} | ${line}`);
}

function values(named: Record<string, string | undefined>): string {
  const indented = (value: string): string =>
    forTerminal(value)
      .trim()
      .replaceAll("\n", `\n${" ".repeat(10)}`);
  return Object.entries(named)
    .flatMap(([name, value]) => (value === undefined ? [] : `${`${name}:`.padEnd(10)}${indented(value)}`))
    .join("\n");
}

function section(title: string, text: string | undefined): string[] {
  if (!text) return [];
  const lines = forTerminal(text).trimEnd().split("\n");
  return ["", oneLine(title), ...lines.map((line) => line && `  ${line}`)];
}
