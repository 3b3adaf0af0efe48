import type { Session } from "./session.js";
import type { Gap, Message, Remark } from "./types.js";

/** Reads each match of a pattern with the groups `file`, `line`, `message` and optionally `code`. */
export function remarksIn(text: string, pattern: RegExp, kind: Remark["kind"], session: Session): Remark[] {
  return Array.from(text.matchAll(pattern), ({ groups: { file, line, code, message = "" } = {} }) => ({
    file: file ? session.place(file) : undefined,
    line: Number(line ?? 1),
    code,
    message,
    kind,
  }));
}

/** `path:line: message`, with or without a column. */
export const commonFormat = /^(?<file>[^\s:][^:\n]*):(?<line>\d+):(?:\d+:?)? (?<message>.+)$/gm;

/** Takes what a tool said as a sign of something missing. */
export function asGap({ file, message }: Pick<Remark, "file" | "message">): Gap {
  return { kind: "gap", file, message: file ? `${file}: ${message}` : message };
}

export function asLead(message: Message): Message {
  return message.kind === "error" ? { ...message, kind: "lead" } : message;
}

/** Compares as many parts as `wanted` has, up to the minor version. */
export function isOlder(version: string, wanted: string | undefined): boolean {
  if (!wanted) return false;
  const [major = 0, minor = 0] = version.split(".").map(Number);
  const [wantedMajor = 0, wantedMinor = 0] = wanted.split(".").map(Number);
  return major < wantedMajor || (major === wantedMajor && minor < wantedMinor);
}

/** Syntax, by the version that brought it. Matched against a rejected line followed by the tool's message. */
export type NewerSyntax = [version: string, pattern: RegExp][];

/** A parser that is older than the code rejects good lines, and most projects do not say which version they need. */
export function unlessNewer(remark: Remark, version: string, newer: NewerSyntax, { project }: Session): Message {
  const evidence = `${project.line(remark.file ?? "", remark.line).slice(0, 500)}\n${remark.message.slice(0, 500)}`;
  const needed = newer.find(([since, pattern]) => isOlder(version, since) && pattern.test(evidence))?.[0];
  return needed ? asGap({ ...remark, message: `it may need version ${needed}, and this is ${version}.` }) : remark;
}
