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

/**
 * Gives each claim the id of an earlier finding whose code it overlaps, in the same category, wherever that code
 * has moved in the file. Any other gets an id made from its quote, so a fresh clone arrives at the same one.
 */
export function assignIds(claims: Claim[], known: Known[], textOf: (file: string) => string): Finding[] {
  const knownByFile = groupBy(known, ({ file }) => file);
  const taken = new Set(known.map(({ id }) => id));
  return [...groupBy(claims, ({ file }) => file)].flatMap(([file, inFile]) => {
    const earlier = (knownByFile.get(file) ?? []).flatMap((finding) => {
      const anchor = anchorQuote(textOf(file), finding.quote, finding.startLine);
      // A quote with a masked secret is not in the file, but its claim arrives at the same id by itself.
      if (!anchor) taken.delete(finding.id);
      return anchor ? [{ ...finding, ...anchor }] : [];
    });
    const pairs = pairUp(inFile, earlier, sameFinding);
    return inFile.map(
      (claim): Finding => ({ ...claim, id: pairs.get(claim)?.id ?? freshId(claim, taken), status: "possible" }),
    );
  });
}

function sameFinding(claim: Claim, old: Known & Place): number {
  if (claim.category !== old.category) return 0;
  const [quotes, titles] = [quoteLikeness(claim, old), wordLikeness(claim.title, old.title)];
  if (overlaps(claim, old)) return 1 + quotes + 2 * titles;
  // Where a quote occurs twice, the earlier finding may have been placed at the wrong one after a move.
  return quotes === 1 && titles >= 0.5 ? titles : 0;
}

function freshId({ file, category, quote }: Claim, taken: Set<string>): string {
  for (let ordinal = 0; ; ordinal += 1) {
    const id = hashOf(file, category, withoutSpace(quote), ordinal).slice(0, 8);
    if (taken.has(id)) continue;
    taken.add(id);
    return id;
  }
}
