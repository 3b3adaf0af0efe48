import { quoteForShell } from "../audit/desk.js";
import type { Finding } from "../contract/finding.js";
import { count } from "../contract/words.js";
import { branchCommands, type Fact, factLines } from "../report/facts.js";
import { code, fence, inline } from "../report/markdown/escape.js";
import { bullets, paragraphs } from "../report/markdown/layout.js";
import { spendOf } from "../report/overview.js";
import { maskResult } from "../report/secrets.js";
import { oneLine, placeOf, shorten } from "../report/text.js";
import type { FixResult } from "./result.js";

const shownInTerminal = 8;

/** Fixed, quarantined and untouched bugs, worst first, and what to do with the branch. */
export function renderFixReport(unmasked: FixResult): string {
  const result: FixResult = maskResult(unmasked);
  const { run, fix } = result;
  const commands = commandsOf(unmasked).map(([purpose, command]) => `${command}  # ${purpose.toLowerCase()}`);
  const part = (heading: string, items: string[]): string | false =>
    items.length > 0 && paragraphs(`## ${heading}`, bullets(items));
  const entry = (finding: Finding): string =>
    `**${finding.severity}** ${inline(finding.title)} (${code(placeOf(finding))}, ${code(finding.id)})  \n  ${inline(finding.reason ?? finding.status)}`;
  const text = paragraphs(
    `# Fix report: ${inline(run.repository)}`,
    `${run.date}, from commit ${code(fix?.base.slice(0, 7) ?? "")}. ${inline(verdictOf(result))}`,
    commands.length > 0 && fence(commands.join("\n"), "sh"),
    ...Object.entries(groupsOf(result)).map(([heading, findings]) => part(heading, findings.map(entry))),
    part("Baseline", (fix?.baseline.length ? fix.baseline : ["No tests or checks were found."]).map(inline)),
    part("Not checked", run.limitations.map(inline)),
    part(
      "Method",
      [...run.method, `Sandbox: ${run.sandbox}.`, `Agent: ${run.agent.name}; ${spendOf(result)}.`].map(inline),
    ),
  );
  return `${text}\n`;
}

export function fixSummaryLines(unmasked: FixResult): string[] {
  const result: FixResult = maskResult(unmasked);
  const groups = Object.entries(groupsOf(result)).flatMap(([heading, findings]) => {
    const lines = findings
      .slice(0, shownInTerminal)
      .flatMap((finding) => [
        `  ${finding.severity.padEnd(8)}  ${shorten(oneLine(finding.title), 80)} (${oneLine(placeOf(finding))})`,
        ...(heading === "Fixed" ? [] : [`  ${"".padEnd(8)}  ${shorten(oneLine(finding.reason ?? ""), 160)}`]),
      ]);
    const more = findings.length > shownInTerminal ? [`  and ${findings.length - shownInTerminal} more`] : [];
    return findings.length > 0 ? ["", `${heading}:`, ...lines, ...more] : [];
  });
  return [
    oneLine(verdictOf(result)),
    ...result.run.limitations.slice(0, 1).map(oneLine),
    ...groups,
    "",
    ...factLines([["Spend", spendOf(result)], ["Report", result.report ?? ""], ...commandsOf(unmasked)]),
  ];
}

function groupsOf({ findings }: FixResult): Record<"Fixed" | "Quarantined" | "Untouched", Finding[]> {
  const having = (...wanted: Finding["status"][]): Finding[] =>
    findings.filter(({ status }) => wanted.includes(status));
  return {
    Fixed: having("fixed"),
    Quarantined: having("quarantined"),
    Untouched: having("proven", "confirmed", "possible"),
  };
}

function verdictOf(result: FixResult): string {
  const { Fixed, Quarantined, Untouched } = groupsOf(result);
  const { branch, fix, run } = result;
  const made = branch
    ? `${count(fix?.commits ?? 0, "commit")} on ${branch}.`
    : fix?.patchFile
      ? "Nothing was committed."
      : "No branch was made.";
  const stop = run.stoppedBy ? ` Stopped early: ${run.stoppedBy}.` : "";
  return `${Fixed.length} fixed, ${Quarantined.length} quarantined, ${Untouched.length} untouched. ${made}${stop}`;
}

function commandsOf({ branch, fix }: FixResult): Fact[] {
  if (fix?.patchFile) return [["Apply", `git apply ${quoteForShell(fix.patchFile)}`]];
  return branch && fix ? branchCommands(branch, fix.base.slice(0, 12)) : [];
}
