// The pages kept in `.bugaudit/`.

import type { CheckRun, Diagnostic, FileOutcome } from "../../contract/result.js";
import { count } from "../../contract/words.js";
import { checkOutcomeNames, coverageOf, outcomeNames } from "../overview.js";
import { maskSecrets } from "../secrets.js";
import { shorten } from "../text.js";
import { cell, code, fence, inline, literal } from "./escape.js";
import { bullets, collapsed, firstOf, paragraphs, table } from "./layout.js";

interface Room {
  /** For each check. */
  diagnostics: number;
  /** Characters, for each check. */
  output: number;
  checks: number;
}

export function renderInventory(files: FileOutcome[]): string {
  const rows = files.map(({ file, language, tier, lines, outcome, reason }) => [
    cell(code(file)),
    cell(language ?? ""),
    `${tier ?? ""}`,
    `${lines ?? ""}`,
    outcomeNames[outcome],
    cell(maskSecrets(reason ?? "")),
  ]);
  return `${paragraphs(
    "# Inventory",
    `${coverageOf(files)}. Tier 1 is always read closely, tier 2 as the budget allows, and tier 3 is only skimmed.`,
    table(["File", "Language", "Tier", "Lines", "Outcome", "Reason"], rows),
  )}\n`;
}

export function renderStaticAnalysis(checks: CheckRun[]): string {
  const body = staticAnalysis(checks, { diagnostics: Infinity, output: Infinity, checks: Infinity });
  return `# Static Analysis\n\n${maskSecrets(body)}\n`;
}

export function staticAnalysis(checks: CheckRun[], room: Room): string {
  if (checks.length === 0) return "No static checks ran.";
  const passedLast = checks.toSorted((a, b) => Number(a.outcome === "passed") - Number(b.outcome === "passed"));
  const shown = passedLast.slice(0, room.checks);
  const rows = shown.map(({ tool, dir, outcome, reason, diagnostics }) => {
    const errors = diagnostics.filter(({ kind }) => kind === "error").length;
    const counts = [`${errors}`, `${diagnostics.length - errors}`];
    const ran = outcome === "passed" || outcome === "found";
    return [cell(tool), cell(code(dir)), checkOutcomeNames[outcome], ...(ran ? counts : ["", ""]), cell(reason ?? "")];
  });
  return paragraphs(
    table(["Tool", "Folder", "Outcome", "Errors", "Leads", "Note"], rows),
    checks.length > shown.length && `All ${count(checks.length, "check")} are in \`.bugaudit/static-analysis.md\`.`,
    ...shown.filter(({ outcome }) => outcome !== "passed").map((check) => details(check, room)),
  );
}

function details({ tool, dir, command, diagnostics, output }: CheckRun, room: Room): string | false {
  if (diagnostics.length === 0 && output.trim() === "") return false;
  return paragraphs(
    `${literal(tool)} in ${code(dir)}${command && `: ${code(command)}`}`,
    collapsed(
      diagnostics.length > 0 ? count(diagnostics.length, "message") : "Output",
      bullets(firstOf(diagnostics, room.diagnostics, message)),
      output.trim() !== "" && fence(shorten(output, room.output), "text"),
    ),
  );
}

function message(diagnostic: Diagnostic): string {
  const name = diagnostic.code ? ` ${literal(diagnostic.code)}` : "";
  return `${code(`${diagnostic.file}:${diagnostic.line}`)} ${diagnostic.kind}${name}: ${inline(diagnostic.message)}`;
}
