import { type Claim, type Finding, overlaps, type Place } from "../contract/finding.js";
import { hashOf } from "../contract/hash.js";
import { groupBy } from "../contract/lists.js";
import { anchorQuote, withoutSpace } from "./anchor.js";
import { pairUp, quoteLikeness, wordLikeness } from "./likeness.js";

/** Enough of a finding to recognise it again. */
export type Known = Pick<Finding, "id" | "file" | "startLine" | "quote" | "category" | "title">;

export function toKnown({ id, file, startLine, quote, category, title }: Known): Known {
  return { id, file, startLine, quote, category, title };
}

/** So many findings with one quote are compared with each other at a time. */
const mostRepeats = 50;

/**
 * Gives each claim the id of an earlier finding whose code it overlaps, in the same category, wherever that code
 * has moved in the file. Any other gets an id made from its quote, so a fresh clone arrives at the same one.
 * A `dismissed` id silences the claim that takes it, so that claim must also be alike in its quote or its title.
 */
export function assignIds(
  claims: Claim[],
  known: Known[],
  textOf: (file: string) => string,
  dismissed: { has(id: string): boolean } = new Set(),
): Finding[] {
  const knownByFile = groupBy(known, ({ file }) => file);
  const taken = new Set(known.map(({ id }) => id));
  return [...groupBy(claims, ({ file }) => file)].flatMap(([file, inFile]) => {
    const earlier = (knownByFile.get(file) ?? []).flatMap((finding) => {
      const anchor = anchorQuote(textOf(file), finding.quote, finding.startLine);
      // A quote with a masked secret is not in the file, but its claim arrives at the same id by itself.
      if (!anchor) taken.delete(finding.id);
      return anchor ? [{ ...finding, ...anchor }] : [];
    });
    const pairs = pairUp(inFile, earlier, (claim, old) => sameFinding(claim, old, dismissed));
    pairRepeats(inFile, earlier, pairs);
    const freshId = idMaker(taken);
    return inFile.map(
      (claim): Finding => ({ ...claim, id: pairs.get(claim)?.id ?? freshId(claim), status: "possible" }),
    );
  });
}

function sameFinding(claim: Claim, old: Known & Place, dismissed: { has(id: string): boolean }): number {
  if (!overlaps(claim, old) || claim.category !== old.category) return 0;
  const [quotes, titles] = [quoteLikeness(claim, old), wordLikeness(claim.title, old.title)];
  const isAlike = quotes === 1 || titles >= 0.2 || (quotes > 0 && titles > 0);
  return isAlike || !dismissed.has(old.id) ? 1 + quotes + 2 * titles : 0;
}

/** Where a quote occurs twice, the earlier finding may have been placed at the wrong one after a move. */
function pairRepeats(claims: Claim[], earlier: Known[], pairs: Map<Claim, Known>): void {
  const paired = new Set(pairs.values());
  const unpairedClaims = claims.filter((claim) => !pairs.has(claim));
  const unpairedEarlier = earlier.filter((old) => !paired.has(old));
  const earlierByQuote = groupBy(unpairedEarlier, quoteKey);
  const byTitle = (claim: Claim, old: Known): number => {
    const titles = wordLikeness(claim.title, old.title);
    return titles >= 0.5 ? titles : 0;
  };
  for (const [key, repeats] of groupBy(unpairedClaims, quoteKey)) {
    for (let start = 0; start < repeats.length; start += mostRepeats) {
      const olds = earlierByQuote.get(key)?.slice(start, start + mostRepeats) ?? [];
      for (const pair of pairUp(repeats.slice(start, start + mostRepeats), olds, byTitle)) pairs.set(...pair);
    }
  }
}

function quoteKey({ category, quote }: Pick<Claim, "category" | "quote">): string {
  return `${category} ${withoutSpace(quote)}`;
}

/** For the claims of one file. */
function idMaker(taken: Set<string>): (claim: Claim) => string {
  const nextOrdinal = new Map<string, number>();
  return (claim) => {
    for (let ordinal = nextOrdinal.get(quoteKey(claim)) ?? 0; ; ordinal += 1) {
      const id = hashOf(claim.file, claim.category, withoutSpace(claim.quote), ordinal).slice(0, 8);
      if (taken.has(id)) continue;
      taken.add(id);
      nextOrdinal.set(quoteKey(claim), ordinal + 1);
      return id;
    }
  };
}
