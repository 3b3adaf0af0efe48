import { confidences, type Finding, isDesign, likelihoods, type Status, severities } from "../contract/finding.js";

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
  return findings
    .map((finding) => ({ finding, weights: weights(finding) }))
    .sort(
      (a, b) =>
        a.weights.map((weight, index) => weight - (b.weights[index] ?? 0)).find(Boolean) ??
        byPlace(a.finding, b.finding),
    )
    .map(({ finding }) => finding);
}

export function byPlace(a: Finding, b: Finding): number {
  return a.file.localeCompare(b.file, "en") || a.startLine - b.startLine || a.id.localeCompare(b.id, "en");
}
