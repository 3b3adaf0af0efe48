import type { z } from "zod";
import type { editSchema, findingSchema, proofTestSchema } from "./finding-schema.js";

export const categories = ["logical", "typo", "formula", "inconsistency", "runtime", "compile"] as const;
/** Worst first. */
export const severities = ["critical", "high", "medium", "low"] as const;
export const confidences = ["high", "medium", "low"] as const;
export const statuses = ["proven", "confirmed", "possible", "dismissed", "fixed", "quarantined"] as const;
/** How often real use brings the input that triggers a bug. */
export const likelihoods = ["common", "occasional", "rare"] as const;
export const patchKinds = ["code", "docs", "breaking"] as const;

export type Category = (typeof categories)[number];
export type Severity = (typeof severities)[number];
export type Confidence = (typeof confidences)[number];
export type Status = (typeof statuses)[number];
export type Edit = z.infer<typeof editSchema>;
export type ProofTest = z.infer<typeof proofTestSchema>;
export type Finding = z.infer<typeof findingSchema>;
export type Proof = NonNullable<Finding["proof"]>;
export type Patch = NonNullable<Finding["patch"]>;
/** A finding that has no identity or status yet. */
export type Claim = Omit<Finding, "id" | "status">;
export type Place = Pick<Finding, "file" | "startLine" | "endLine">;

export function isAtLeast(severity: Severity, floor: Severity): boolean {
  return severities.indexOf(severity) <= severities.indexOf(floor);
}

/** Upheld, and still in the code. */
export function isUpheld({ status }: Pick<Finding, "status">): boolean {
  return status === "proven" || status === "confirmed" || status === "quarantined";
}

export function isDesign({ tags }: Pick<Finding, "tags">): boolean {
  return tags.includes("design");
}

export function overlaps(a: Place, b: Place): boolean {
  return a.file === b.file && a.startLine <= b.endLine && b.startLine <= a.endLine;
}
