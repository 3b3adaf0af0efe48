import { type Claim, isDesign, overlaps } from "../contract/finding.js";
import { groupBy, unique } from "../contract/lists.js";
import { pairUp, quoteLikeness, wordLikeness } from "./likeness.js";

/**
 * Merges claims with one root cause. Each inner list is what one job or tool reported; the earliest claim of a
 * group stands for it. Claims made together are distinct bugs, even in one line, unless one repeats the other.
 */
export function mergeClaims(reports: Claim[][]): Claim[] {
  const byFile = new Map<string, Claim[]>();
  for (const report of reports) {
    for (const [file, claims] of groupBy(withoutRepeats(report), (claim) => claim.file)) {
      const known = byFile.get(file) ?? [];
      const pairs = pairUp(known, claims, sameCause);
      const absorbed = new Set(pairs.values());
      const enriched = known.map((claim) => enrich(claim, pairs.get(claim)));
      byFile.set(file, [...enriched, ...claims.filter((claim) => !absorbed.has(claim))]);
    }
  }
  return [...byFile.values()].flat();
}

function withoutRepeats(claims: Claim[]): Claim[] {
  const keyOf = ({ file, startLine, quote, category, title }: Claim): string =>
    JSON.stringify([file, startLine, quote, category, title]);
  return [...groupBy(claims, keyOf).values()].flatMap((repeats) => repeats.slice(0, 1));
}

function sameCause(a: Claim, b: Claim): number {
  if (!overlaps(a, b)) return 0;
  const quotes = quoteLikeness(a, b);
  const words = wordLikeness(`${a.title} ${a.what}`, `${b.title} ${b.what}`);
  const isSame = a.category === b.category ? quotes > 0 || words >= 0.2 || a.category === "compile" : words >= 0.3;
  return isSame ? 1 + quotes + 2 * words : 0;
}

function enrich(claim: Claim, twin: Claim | undefined): Claim {
  if (!twin) return claim;
  return {
    ...claim,
    tags: unique([...claim.tags, ...twin.tags]).filter((tag) => tag !== "design" || [claim, twin].every(isDesign)),
    promise: claim.promise ?? twin.promise,
    example: claim.example ?? twin.example,
    against: claim.against ?? twin.against,
  };
}
