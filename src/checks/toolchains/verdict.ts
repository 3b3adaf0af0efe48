import type { CheckRun, Diagnostic } from "../../contract/result.js";
import type { Session } from "./session.js";
import type { Message, Remark } from "./types.js";

/** A project that anyone works on does not have more; we are building it in a way that its authors do not. */
const mostErrors = 50;
const mostDiagnostics = 200;

/** Decides how much of what a tool said can be believed. `reported` holds the errors of earlier checks, and is added to. */
export async function verdictOn(
  messages: Message[],
  session: Session,
  reported: Set<string>,
): Promise<Pick<CheckRun, "outcome" | "reason" | "diagnostics">> {
  if (messages.length === 0 && session.exitCode !== 0) throw session.failure();
  const gaps = messages.filter((message) => message.kind === "gap");
  const tainted = new Set(gaps.map(({ file }) => file));
  const remarks = messages
    .filter((message) => message.kind !== "gap")
    .filter(({ file, cascades }) => !tainted.has(file) && !(cascades && gaps.length > 0));
  const found = inScope(remarks, session);
  const notes: string[] = [];

  for (const path of new Set(found.map(({ file }) => file))) {
    const file = session.project.subjects.get(path);
    if (!file || !(await session.hasRewritten(file))) continue;
    return { outcome: "failed", reason: `It rewrote ${path}, so its line numbers do not hold.`, diagnostics: [] };
  }

  const causes = [...new Set(gaps.map(({ message }) => tidy(message, session)))].sort();
  if (causes.length > 0) notes.push(`${causes[0]}${causes.length > 1 ? ` (and ${causes.length - 1} more)` : ""}`);
  const errors = found.filter(({ kind }) => kind === "error").length;
  if (errors > mostErrors) notes.push(`${errors} errors suggest that the project is not built this way.`);
  const doubted = notes.length > 0 && errors > 0;
  if (doubted) notes.push("Its errors are only leads.");

  const diagnostics = found
    .map((diagnostic): Diagnostic => (doubted ? { ...diagnostic, kind: "lead" } : diagnostic))
    .filter((diagnostic) => !reported.has(keyOf(diagnostic)))
    .sort(
      (a, b) => compare(a.kind, b.kind) || compare(a.file, b.file) || a.line - b.line || compare(keyOf(a), keyOf(b)),
    );
  for (const diagnostic of diagnostics) if (diagnostic.kind === "error") reported.add(keyOf(diagnostic));
  if (diagnostics.length > mostDiagnostics)
    notes.push(`Only ${mostDiagnostics} of its ${diagnostics.length} messages are kept.`);
  if (errors === 0 && gaps.length === 0 && remarks.some(({ kind }) => kind === "error")) {
    notes.push("It found errors outside the scope, and may have stopped at them.");
  }
  return {
    outcome: gaps.length > 0 ? "unavailable" : found.length > 0 ? "found" : "passed",
    ...(notes.length > 0 && { reason: notes.join(" ") }),
    diagnostics: diagnostics.slice(0, mostDiagnostics),
  };
}

/** Once each, on a line that exists: some tools report an unclosed block one line past the end. */
function inScope(remarks: Remark[], session: Session): Diagnostic[] {
  const distinct = new Map<string, Diagnostic>();
  for (const { file = "", line, code, message, kind } of remarks) {
    const subject = session.project.subjects.get(file);
    if (!subject) continue;
    const diagnostic = {
      file,
      line: Math.max(1, Math.min(line, subject.lines)),
      ...(code && { code }),
      message: tidy(message, session),
      kind,
    };
    distinct.set(keyOf(diagnostic), diagnostic);
  }
  return [...distinct.values()];
}

function tidy(message: string, session: Session): string {
  return session.portable(message).replace(/\s+/g, " ").trim().slice(0, 500);
}

function keyOf({ file, line, code, message }: Diagnostic): string {
  return JSON.stringify([file, line, code, message]);
}

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
