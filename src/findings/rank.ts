import { confidences, type Finding, isDesign, likelihoods, type Status, severities } from "../contract/finding.js";
import { sortByWeights } from "../contract/lists.js";

const standing: Record<Status, number> = {
  proven: 0,
  confirmed: 0,
  quarantined: 0,
  fixed: 0,
  possible: 1,
  dismissed: 2,
};

/** Worst first: by severity, then proven ones, then by how likely the input is and how silent the harm. */
export function rank(findings: Finding[]): Finding[] {
  const weights = (finding: Finding): number[] => [
    standing[finding.status],
    Number(isDesign(finding)),
    severities.indexOf(finding.severity),
    Number(!finding.proof),
    likelihoods.indexOf(finding.likelihood ?? "occasional"),
    Number(!finding.silent),
    confidences.indexOf(finding.confidence),
  ];
  return sortByWeights(findings.toSorted(byPlace), weights);
}

export function byPlace(a: Finding, b: Finding): number {
  return a.file.localeCompare(b.file, "en") || a.startLine - b.startLine || a.id.localeCompare(b.id, "en");
}
