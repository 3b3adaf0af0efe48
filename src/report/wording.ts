// How every format words the parts of one finding. All of it is plain, unescaped text.
import type { Finding, Patch } from "../contract/finding.js";

const patchKindNames: Record<Patch["kind"], string> = {
  code: "code fix",
  docs: "docs fix",
  breaking: "breaking change",
};

export const statusMeanings = {
  proven:
    "redhanded itself saw a test fail twice on the untouched code and pass with the patch, beside a control test that passed both ways. The patch may still break something else: `redhanded fix` checks that.",
  confirmed: "Upheld by the referee or reported by a compiler or rule, but not shown by a test.",
  possible: "Low confidence, a split vote, a missing ruling, or a test that did not fail.",
};

/** `common input`, `fails silently`. */
export function harmOf({ likelihood, silent }: Finding): string[] {
  return [...(likelihood ? [`${likelihood} input`] : []), ...(silent ? ["fails silently"] : [])];
}

/** The status, then whatever else helps to place a finding. */
export function traitsOf(finding: Finding): string[] {
  const { status, history, tags, source, fixBranch } = finding;
  return [
    status,
    ...(history ? [history === "new" ? "new" : "still open"] : []),
    ...harmOf(finding),
    ...tags,
    ...(source === "hunter" ? [] : [`from ${source}`]),
    ...(fixBranch ? [`fix waiting on ${fixBranch}`] : []),
  ];
}

/** `code fix, tested`. */
export function patchLabel(patch: Patch, { proof }: Finding): string {
  return `${patchKindNames[patch.kind]}, ${proof ? "tested" : "not tested"}`;
}

export function promisePlace({ file, line }: NonNullable<Finding["promise"]>): string | undefined {
  return file && `${file}${line ? `:${line}` : ""}`;
}

/** A file's extension, which is the name that Markdown viewers and highlighters know its language by. */
export function extensionOf(file: string): string {
  return /\.(\w+)$/.exec(file)?.[1]?.toLowerCase() ?? "";
}
