import type { Claim } from "../contract/finding.js";
import { type Anchor, anchorQuote } from "./anchor.js";

/** The audited content. */
export interface Evidence {
  /** The repository's own name for a path as a model wrote it, or undefined if it has no such file. */
  resolve(path: string): string | undefined;
  text(file: string): string;
}

export type Checked = { kind: "grounded"; claim: Claim } | { kind: "rejected"; reason: string };

/** Holds a claim against the files. A right quote with wrong lines is moved; a promise that is not there is dropped. */
export function checkEvidence(claim: Claim, evidence: Evidence): Checked {
  const file = evidence.resolve(claim.file);
  if (!file) return { kind: "rejected", reason: "its path is not a file of the repository" };
  const anchor = anchorQuote(evidence.text(file), claim.quote, claim.startLine);
  if (!anchor) return { kind: "rejected", reason: "its quote is not in the file" };
  return { kind: "grounded", claim: { ...claim, file, ...anchor, promise: checkPromise(claim.promise, evidence) } };
}

function checkPromise(promise: Claim["promise"], evidence: Evidence): Claim["promise"] {
  if (!promise?.quote.trim()) return undefined;
  if (!promise.file) return { quote: promise.quote };
  const file = evidence.resolve(promise.file);
  if (!file) return undefined;
  const text = evidence.text(file);
  const find = (within: string): Anchor | undefined => anchorQuote(within, promise.quote, promise.line ?? 1);
  // A sentence that runs over several comment lines is quoted without their markers.
  const anchor = find(text) ?? find(text.replace(/^[ \t]*(?:\*(?!\*)|\/\/+|#|>)/gm, ""));
  return anchor && { file, line: anchor.startLine, quote: anchor.quote };
}
